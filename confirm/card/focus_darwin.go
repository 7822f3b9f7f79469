//go:build cgo

package card

import (
	"context"
	"os/exec"
)

// borrowedFocus remembers the application that was in front before the prompt.
// When a process ends, macOS itself activates the one that was in front last.
type borrowedFocus struct{ owner string }

func borrowFocus(string) (*borrowedFocus, error) { return &borrowedFocus{frontApplication()}, nil }

func (*borrowedFocus) watch(int) {}

// giveBack is for when the presenting process has ended.
func (f *borrowedFocus) giveBack() {
	within(focusPatience, func() bool { return frontApplication() == f.owner })
}

// frontApplication needs no permission. It is empty on a failure, which only cuts the wait short.
func frontApplication() string {
	ctx, cancel := context.WithTimeout(context.Background(), focusPatience)
	defer cancel()
	serialNumber, _ := exec.CommandContext(ctx, "/usr/bin/lsappinfo", "front").Output()
	return string(serialNumber)
}
