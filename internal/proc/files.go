package proc

import (
	"fmt"
	"iter"
	"os"
	"path/filepath"
)

// descriptors yields the number of each that a process has open, and what it leads to.
func descriptors(pid int) iter.Seq2[string, string] {
	return func(yield func(number, target string) bool) {
		folder := fmt.Sprintf("/proc/%d/fd/", pid)
		entries, _ := os.ReadDir(folder) // a process that has gone, or is another user's, has none
		for _, entry := range entries {
			if target, err := os.Readlink(folder + entry.Name()); err == nil && !yield(entry.Name(), target) {
				return
			}
		}
	}
}

// OpenFiles lists the paths of what a process has open; none if that cannot be read.
func OpenFiles(pid int) (paths []string) {
	for _, target := range descriptors(pid) {
		if filepath.IsAbs(target) {
			paths = append(paths, target)
		}
	}
	return paths
}
