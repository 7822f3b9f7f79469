package testdesk

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
)

// WithGuard builds guard with the given flags for go build, and returns the
// exit status of run, to which it gives the program's path.
func WithGuard(flags []string, run func(binary string) int) int {
	dir, err := os.MkdirTemp("", "guard-build-")
	binary := filepath.Join(dir, "guard")
	if err == nil {
		defer func() { _ = os.RemoveAll(dir) }()
		build := exec.Command("go", append(append([]string{"build", "-o", binary}, flags...), "guard/cmd/guard")...)
		build.Stderr = os.Stderr
		err = build.Run()
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "cannot build guard:", err)
		return 1
	}
	return run(binary)
}
