//go:build !linux

package browser

import (
	"errors"
	"os/exec"
)

func startBound(*exec.Cmd, func(error)) error { return errors.New("guard browser runs only on Linux") }
