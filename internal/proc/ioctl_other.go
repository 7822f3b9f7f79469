//go:build !linux

package proc

import "golang.org/x/sys/unix"

const getModes = unix.TIOCGETA
