package sandbox

import (
	"bytes"
	"cmp"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"guard/action"
	"guard/internal/places"
)

// locate gives the absolute working directory and program.
func (spec Spec) locate() (dir, program string, err error) {
	if len(spec.Command) == 0 || spec.Command[0] == "" {
		return "", "", action.Invalid("no command to run")
	}
	if dir, err = filepath.Abs(spec.Dir); err != nil {
		return "", "", err
	}
	if !places.IsFolder(dir) {
		return "", "", action.Invalid("the working directory %s is not a folder", dir)
	}
	if program, err = findProgram(spec.Command[0], dir); err != nil {
		return "", "", action.Invalid("cannot run the command: %v", err)
	}
	return dir, program, nil
}

func findProgram(name, dir string) (string, error) {
	if strings.Contains(name, "/") {
		name = absolute(name, dir)
	}
	return exec.LookPath(name)
}

// installation lists what a program needs in order to run: itself, its
// libraries, its interpreter and theirs, and the script that it is told to run.
func installation(program string, args []string, dir string, homes []string) []string {
	in := &installed{dir: dir, homes: homes, seen: map[string]bool{}}
	in.program(program)
	if slices.Contains(interpreters, strings.TrimRight(filepath.Base(program), "0123456789.")) {
		if script := absolute(firstOperand(args), dir); isFile(script) {
			in.program(script)
			in.project(places.Resolve(script))
		}
	}
	return in.paths
}

var interpreters = []string{"python", "node", "nodejs", "bun", "tsx", "ruby", "perl", "sh", "bash", "dash", "zsh"}

// firstOperand skips options, and env's assignments.
func firstOperand(args []string) string {
	for _, arg := range args {
		if !strings.HasPrefix(arg, "-") && !strings.Contains(arg, "=") {
			return arg
		}
	}
	return ""
}

// installed gathers the paths of an installation.
type installed struct {
	dir          string
	homes, paths []string
	seen         map[string]bool
}

func (in *installed) program(path string) {
	if in.seen[path] || !isFile(path) {
		return
	}
	in.seen[path] = true
	in.paths = append(in.paths, path)
	resolved, links := places.Trace(path)
	for _, link := range links {
		// A virtual environment's python is a link, and finds its packages by where that is.
		if prefix := filepath.Dir(filepath.Dir(link.Path)); isFile(filepath.Join(prefix, "pyvenv.cfg")) {
			in.prefix(prefix)
		}
	}
	folder := filepath.Dir(resolved)
	before, _, packaged := strings.Cut(resolved, "/node_modules/")
	switch {
	case packaged: // its dependencies may be anywhere in the outermost one
		in.paths = append(in.paths, before+"/node_modules")
	case filepath.Base(folder) == "shims": // pyenv and its like
		in.paths = append(in.paths, filepath.Dir(folder))
	case filepath.Base(folder) == "bin":
		in.prefix(filepath.Dir(folder))
	}
	if interpreter := in.interpreter(resolved); interpreter != "" {
		in.program(interpreter)
		if !packaged && !isFile(filepath.Join(filepath.Dir(folder), "pyvenv.cfg")) {
			in.project(resolved)
		}
	}
}

// prefix adds the parts of a folder that hold programs. The rest of one such
// as ~/.cargo or ~/.local holds credentials.
func (in *installed) prefix(prefix string) {
	parts := []string{"bin", "lib", "lib64", "libexec", "share", "ssl", "pyvenv.cfg"}
	switch {
	case slices.Contains(in.homes, prefix):
		return
	case filepath.Base(prefix) == ".local":
		parts = []string{"lib"}
	}
	for _, part := range parts {
		// A link out of it may be one that an agent left for its next run.
		if path := filepath.Join(prefix, part); places.Within(places.Resolve(path), prefix) {
			in.paths = append(in.paths, path)
		}
	}
	config, _ := os.ReadFile(filepath.Join(prefix, "pyvenv.cfg"))
	for line := range strings.Lines(string(config)) {
		if key, value, _ := strings.Cut(line, "="); strings.TrimSpace(key) == "home" {
			in.program(filepath.Join(strings.TrimSpace(value), "python3"))
		}
	}
}

// project adds the nearest package that a script is part of.
func (in *installed) project(script string) {
	for folder := filepath.Dir(script); folder != "/" && !slices.Contains(in.homes, folder); folder = filepath.Dir(folder) {
		if isFile(filepath.Join(folder, "package.json")) || isFile(filepath.Join(folder, "pyproject.toml")) {
			in.paths = append(in.paths, folder)
			return
		}
	}
}

// interpreter reads a script's first line, as the kernel and env would.
func (in *installed) interpreter(script string) string {
	const kernelReads = 256
	file, err := os.Open(script)
	if err != nil {
		return ""
	}
	defer file.Close()
	head, _ := io.ReadAll(io.LimitReader(file, kernelReads))
	first, _, _ := bytes.Cut(head, []byte("\n"))
	line, isScript := strings.CutPrefix(string(first), "#!")
	words := strings.Fields(line)
	if !isScript || len(words) == 0 {
		return ""
	}
	name := words[0]
	if filepath.Base(name) == "env" {
		name = cmp.Or(firstOperand(words[1:]), name)
	}
	path, _ := findProgram(name, in.dir) // running it will say what is missing
	return path
}
