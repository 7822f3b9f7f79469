package proc

import (
	"fmt"
	"iter"
	"os"
	"path/filepath"
	"strings"
	"syscall"
)

// descriptors yields the number of each descriptor that a process has open, and what it leads to.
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

// Watches holds the inodes that a process watches with inotify, as a window does the folder that it lists.
// Their devices are left out, since on btrfs and overlays stat gives another than inotify does.
type Watches map[uint64]bool

// WatchesOf is empty for a process that has gone, or is another user's.
func WatchesOf(pid int) Watches {
	watches := Watches{}
	for number, target := range descriptors(pid) {
		if target != "anon_inode:inotify" {
			continue
		}
		for line := range strings.Lines(string(read(pid, "fdinfo/"+number))) {
			var inode uint64
			if _, err := fmt.Sscanf(line, "inotify wd:%x ino:%x", new(uint64), &inode); err == nil {
				watches[inode] = true
			}
		}
	}
	return watches
}

// Has reports whether a path leads to something that is watched.
func (w Watches) Has(path string) bool {
	var info syscall.Stat_t
	return syscall.Stat(path, &info) == nil && w[info.Ino]
}
