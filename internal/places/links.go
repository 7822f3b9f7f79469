package places

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// maxLinks is the kernel's own limit for one path.
const maxLinks = 40

// Link is a symbolic link and what it holds.
type Link struct{ Path, Target string }

// Trace resolves an absolute path as far as it exists, and lists the links on the way.
func Trace(path string) (resolved string, links []Link) {
	return new(Survey).Trace(path)
}

// Trace is the function of that name, for a survey's moment.
func (s *Survey) Trace(path string) (resolved string, links []Link) {
	resolved = s.follow(path, func(link Link, _ []string) { links = append(links, link) })
	return resolved, links
}

// Resolve is Trace without the links.
func Resolve(path string) string { return new(Survey).Resolve(path) }

// Resolve is the function of that name, for a survey's moment.
func (s *Survey) Resolve(path string) string { return s.follow(path, func(Link, []string) {}) }

// target is empty for what is no link.
func (s *Survey) target(path string) string {
	target, known := s.targets[path]
	if known {
		return target
	}
	if info := s.stat(path); info != nil && info.Mode().Type() == fs.ModeSymlink {
		target, _ = os.Readlink(path) // it has just gone
	}
	if s.targets != nil {
		s.targets[path] = target
	}
	return target
}

// stat is nil for what is not there. A search asks several things of each file in turn, so the last answer is kept.
func (s *Survey) stat(path string) fs.FileInfo {
	if s.last.path != path {
		s.last.path = path
		s.last.info, _ = os.Lstat(path)
	}
	return s.last.info
}

// follow resolves path, and tells of each link with the names that come after it.
func (s *Survey) follow(path string, met func(link Link, rest []string)) (resolved string) {
	resolved = "/"
	for rest, links := strings.Split(path, "/"), 0; len(rest) > 0; {
		next := filepath.Join(resolved, rest[0])
		rest = rest[1:]
		target := s.target(next)
		if target == "" || links == maxLinks {
			resolved = next
			continue
		}
		links++
		met(Link{next, target}, rest)
		if filepath.IsAbs(target) {
			resolved = "/"
		}
		rest = append(strings.Split(target, "/"), rest...)
	}
	return resolved
}

// Within reports whether path is folder or lies under it.
func Within(path, folder string) bool {
	rest, under := strings.CutPrefix(path, folder)
	return folder == "/" || under && (rest == "" || rest[0] == '/')
}

// Exists is true of a broken link too.
func Exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// IsFolder reports whether path leads to a folder.
func IsFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}
