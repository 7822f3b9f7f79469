//go:build !linux

package kept

import "os"

func clone(_, _ *os.File) bool { return false }
