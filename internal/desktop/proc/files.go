package proc

import (
	"fmt"
	"os"
	"path/filepath"
)

// OpenFiles lists the paths of what a process has open; none if that cannot be read.
func OpenFiles(pid int) (paths []string) {
	handles, _ := filepath.Glob(fmt.Sprintf("/proc/%d/fd/*", pid)) // the pattern is sound
	for _, handle := range handles {
		if path, err := os.Readlink(handle); err == nil && filepath.IsAbs(path) {
			paths = append(paths, path)
		}
	}
	return paths
}
