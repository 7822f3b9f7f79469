//go:build !unix

package kept

import (
	"errors"
	"os"
)

// No file is kept here, since nothing yet tells whether one has changed.

const cautiously = 0

func stat(string) (Version, error)     { return Version{}, errors.ErrUnsupported }
func diskHas(string, int64) bool       { return false }
func (Version) applyTo(*os.File) error { return errors.ErrUnsupported }
