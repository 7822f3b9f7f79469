package command

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
)

const (
	// maxDirectories bounds the places that a command's cds may have led to.
	maxDirectories = 64
	// maxHashed is the size of program beyond which its size and time stand in for its content.
	maxHashed = 4 << 20
)

var systemDirectories = []string{"/usr/bin", "/bin", "/run/current-system/sw/bin"}

// resolver follows a command's words through the file system.
type resolver struct {
	// directories lists wherever the command may be, since any cd may fail or be passed over.
	directories []string
	blind       string
	env         variables
}

func (r *resolver) expandHome(name string) string {
	if !strings.HasPrefix(name, "~") {
		return name
	}
	if home := r.env.get("HOME"); filepath.IsAbs(home) && (name == "~" || name[1] == '/') {
		return home + name[1:]
	}
	r.blind = "which folder a ~ stands for cannot be told"
	return name
}

// candidates does not clean its paths, since a .. after a link is for the system to follow.
func (r *resolver) candidates(name string) []string {
	if name = r.expandHome(name); filepath.IsAbs(name) {
		return []string{name}
	}
	paths := make([]string, len(r.directories))
	for i, dir := range r.directories {
		paths[i] = dir + "/" + name
	}
	return paths
}

// enter notes where a cd may lead, and returns the real paths.
func (r *resolver) enter(target string) (reached []string) {
	for _, path := range r.candidates(target) {
		// Bash takes a .. by the letter first, and failing that as the system does.
		for _, dir := range []string{filepath.Clean(path), path} {
			actual := realPath(dir)
			reached = append(reached, actual)
			if dir != filepath.Clean(path) {
				dir = actual
			}
			if len(r.directories) == maxDirectories {
				r.blind = "it changes directory too often to follow"
			} else if dir != "" && !slices.Contains(r.directories, dir) {
				r.directories = append(r.directories, dir)
			}
		}
	}
	return reached
}

// realPath is empty for what does not exist.
func realPath(path string) string {
	resolved, _ := filepath.EvalSymlinks(path)
	return resolved
}

// identify tells apart the programs that a name may run, and says whether it is the system's own.
func (r *resolver) identify(name string) (identity string, own bool) {
	var paths []string
	if strings.Contains(name, "/") {
		paths = r.candidates(name)
	} else if found := r.search(name); found != "" {
		paths = []string{found}
	}
	// Any other path, such as one through /proc/self, may lead elsewhere for the command than for guard.
	dir, _ := filepath.Split(name)
	plain := dir == "" || slices.Contains(systemDirectories, strings.TrimSuffix(dir, "/"))
	if plain && len(paths) == 1 {
		if actual := realPath(paths[0]); actual != "" && actual == systemProgram(filepath.Base(name)) {
			return actual, true
		}
	}
	for _, path := range paths {
		identity += fmt.Sprintf("%q %s\n", realPath(path), fingerprint(path))
	}
	return identity, false
}

func (r *resolver) search(name string) string {
	for _, dir := range filepath.SplitList(r.env.searchPath()) {
		paths := r.candidates(cmp.Or(dir, ".") + "/" + name)
		if len(paths) > 1 {
			r.blind = "PATH holds a relative folder, and the command changes directory"
		}
		if executable(paths[0]) {
			return paths[0]
		}
	}
	return ""
}

func permits(path string, access uint32) bool { return unix.Access(path, access) == nil }

func executable(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular() && permits(path, unix.X_OK)
}

// systemProgram is the real path of the program that the system keeps under a name, or empty.
func systemProgram(name string) string {
	for _, dir := range systemDirectories {
		if path := realPath(filepath.Join(dir, name)); executable(path) && protected(path) {
			return path
		}
	}
	return ""
}

// protected reports whether the file is root's or, as a sandbox hides that, beyond this user to change.
func protected(path string) bool {
	info, err := os.Stat(path)
	if err != nil || info.Mode()&0o022 != 0 {
		return false
	}
	stat, ok := info.Sys().(*syscall.Stat_t)
	return ok && (stat.Uid == 0 || !permits(path, unix.W_OK))
}

// fingerprint makes an edited script another program.
func fingerprint(path string) string {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() {
		return "missing"
	}
	if info.Size() <= maxHashed {
		if file, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0); err == nil {
			defer file.Close()
			sum := sha256.New()
			if _, err := io.Copy(sum, io.LimitReader(file, maxHashed)); err == nil {
				return fmt.Sprintf("%x", sum.Sum(nil))
			}
		}
	}
	return fmt.Sprint(info.Size(), info.ModTime().UnixNano())
}

// Bash finds the shell whose dialect was judged, without regard to PATH.
func Bash() (string, error) {
	if path := systemProgram("bash"); path != "" {
		return path, nil
	}
	return "", errors.New("cannot run a command: there is no bash in /usr/bin or /bin")
}
