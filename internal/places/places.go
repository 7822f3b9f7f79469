// Package places says what a path is to guard: a credential, a place that runs later, or one of guard's own files.
// Every answer follows links, both from the path and to it.
package places

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"guard/internal/store"
)

// Map knows one user's files. It keeps nothing between questions.
type Map struct{ paths store.Paths }

// New takes the usual folders for guard's too, since paths may be for this run alone.
func New(paths store.Paths) *Map { return &Map{paths} }

// Own reports whether path is guard's policy, state or copies, or a folder that holds nothing else.
func (m *Map) Own(path string) bool { return m.Survey().Own(path) }

// AboveOwn reports whether renaming, moving or deleting path would take guard's files with it.
func (m *Map) AboveOwn(path string) bool { return m.Survey().AboveOwn(path) }

// Secret reports whether path is a credential, or a folder of them.
func (m *Map) Secret(path string) bool { return m.Survey().Secret(path) }

// RunsLater reports whether what is written at path would run later, or steer a program.
func (m *Map) RunsLater(path string) bool { return m.Survey().RunsLater(path) }

// Survey answers as Map does for many paths at one moment: it looks for links to them only once.
// It is for one goroutine.
type Survey struct {
	// home is resolved. Without one, files are known by their names alone.
	home string
	// targets holds what each path that was passed is a link to.
	targets map[string]string
	// indexes holds git's index of each project that was asked about.
	indexes map[string][]byte
	last    struct {
		path string
		info fs.FileInfo
	}
	own func() ownFiles
	// moved holds the places that a variable puts elsewhere.
	moved            func() []alias
	secrets, runners func() *aliases
}

// Survey begins a survey, which looks at nothing until it is asked.
func (m *Map) Survey() *Survey {
	s := &Survey{home: "/nonexistent", targets: map[string]string{}, indexes: map[string][]byte{}}
	if home, err := os.UserHomeDir(); err == nil {
		s.home = Resolve(home)
	}
	s.own = sync.OnceValue(func() ownFiles { return s.findOwn(m.paths) })
	s.moved, s.secrets, s.runners = sync.OnceValue(s.findMoved), sync.OnceValue(s.findSecrets), sync.OnceValue(s.findRunners)
	return s
}

func (s *Survey) findMoved() (moved []alias) {
	for _, line := range linesOf("moved") {
		for _, place := range filepath.SplitList(os.Getenv(line[0])) {
			if filepath.IsAbs(place) {
				moved = append(moved, alias{Resolve(place), filepath.Join(s.home, line[1])})
			}
		}
	}
	return slices.DeleteFunc(moved, func(a alias) bool { return a.real == a.path || Within(s.home, a.real) })
}

// namesOf gives every name that a file goes by, and its resolved path.
func (s *Survey) namesOf(path string, known *aliases) (names []name, resolved string) {
	var paths []string
	resolved = s.follow(path, func(link Link, rest []string) {
		// After a link, .. leads out of its target, and /proc's links lead out of /proc.
		if !slices.Contains(rest, "..") && !Within(link.Path, "/proc") {
			paths = append(paths, filepath.Join(link.Path, filepath.Join(rest...)))
		}
	})
	for _, path := range append(paths, known.of(resolved, s.stat(resolved))...) {
		names = append(names, s.name(path))
		for _, a := range s.moved() {
			if Within(path, a.real) {
				names = append(names, s.name(a.path+path[len(a.real):]))
			}
		}
	}
	return names, resolved
}

// name spells a path for the lists. A Flatpak's folders get the names that they stand for.
func (s *Survey) name(path string) name {
	if Within(path, s.home) {
		path = filepath.Join("~", path[len(s.home):])
	}
	n := strings.Split(path, "/")
	if len(n) > 4 && n[1] == ".var" && n[2] == "app" {
		if usual := map[string][]string{"config": {".config"}, "data": {".local", "share"}}[n[4]]; usual != nil {
			return slices.Concat(n[:1], usual, n[5:])
		}
	}
	return n
}
