package places

import (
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
	resolved = "/"
	for rest := strings.Split(path, "/"); len(rest) > 0; {
		next := filepath.Join(resolved, rest[0])
		rest = rest[1:]
		target, err := os.Readlink(next)
		if err != nil || len(links) == maxLinks {
			resolved = next
			continue
		}
		links = append(links, Link{next, target})
		if filepath.IsAbs(target) {
			resolved = "/"
		}
		rest = append(strings.Split(target, "/"), rest...)
	}
	return resolved, links
}

// Resolve is Trace without the links.
func Resolve(path string) string {
	resolved, _ := Trace(path)
	return resolved
}

// Within reports whether path is folder or lies under it.
func Within(path, folder string) bool {
	return folder == "/" || path == folder || strings.HasPrefix(path, folder+"/")
}
