//go:build !linux

package proc

import (
	"errors"
	"net"

	"golang.org/x/sys/unix"
)

// getModes is the request for a terminal's modes.
const getModes = unix.TIOCGETA

// PeerOf fails, since it is written only for Linux.
func PeerOf(*net.UnixConn) (Peer, error) { return Peer{}, errors.New("a host runs only on Linux") }
