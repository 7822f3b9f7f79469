// Package places says what a path is to guard: a credential, a place that runs later, or one of guard's own files.
// Every answer follows links.
package places

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/adrg/xdg"

	"guard/internal/store"
)

// Map knows one user's files.
type Map struct {
	home string
	// own holds guard's folders.
	own []string
}

// New takes the usual folders for guard's too, since paths may be for this run alone.
func New(paths store.Paths) *Map {
	home, _ := os.UserHomeDir() // without one, files are known by their names alone
	return &Map{home: home, own: []string{
		paths.Policy, filepath.Dir(paths.Policy), paths.StateDir,
		filepath.Join(xdg.ConfigHome, "guard"), filepath.Join(xdg.StateHome, "guard"), "/etc/guard",
	}}
}

// Own reports whether path is guard's policy, state or copies, or a folder that holds nothing else.
func (m *Map) Own(path string) bool {
	return slices.ContainsFunc(m.own, func(own string) bool { return Within(Resolve(path), Resolve(own)) })
}

// AboveOwn reports whether renaming, moving or deleting path would take guard's files with it.
func (m *Map) AboveOwn(path string) bool {
	return slices.ContainsFunc(m.own, func(own string) bool { return Within(Resolve(own), Resolve(path)) })
}

// Secret reports whether path is a credential, or a folder of them.
func (m *Map) Secret(path string) bool {
	path = Resolve(path)
	return filepath.Base(path) == ".env" || slices.ContainsFunc(strings.Split(path, "/"), func(name string) bool {
		return name == ".ssh" || name == ".gnupg" || name == ".aws"
	})
}

// RunsLater reports whether what is written at path would run later, or steer a program.
func (m *Map) RunsLater(path string) bool {
	path = Resolve(path)
	if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() && info.Mode()&0o111 != 0 {
		return true
	}
	home := Resolve(m.home)
	return strings.HasPrefix(path, home+"/.") || Within(path, home+"/bin")
}
