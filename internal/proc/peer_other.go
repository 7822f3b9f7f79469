//go:build !linux

package proc

import (
	"errors"
	"net"
)

// PeerOf fails, since it is written only for Linux.
func PeerOf(*net.UnixConn) (Peer, error) { return Peer{}, errors.New("a host runs only on Linux") }
