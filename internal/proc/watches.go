package proc

import (
	"fmt"
	"os"
	"strings"
	"syscall"
)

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
		info, _ := os.ReadFile(fmt.Sprintf("/proc/%d/fdinfo/%s", pid, number)) // it may have been closed
		for line := range strings.Lines(string(info)) {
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
