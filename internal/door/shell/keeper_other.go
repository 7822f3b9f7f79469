//go:build !linux

package shell

import (
	"context"
	"errors"
)

func supported() error {
	return errors.New("guard shell needs Linux, where it can end all that a command starts")
}

// Keep is the keeper's side of Run.
func Keep(context.Context, []string) error { return supported() }

// depth is 0, since no keeper runs here.
func depth() int { return 0 }
