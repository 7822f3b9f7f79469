package proc

import (
	"errors"
	"net"

	"golang.org/x/sys/unix"
)

// getModes is the request for a terminal's modes.
const getModes = unix.TCGETS

// PeerOf asks who connected.
func PeerOf(conn *net.UnixConn) (Peer, error) {
	raw, err := conn.SyscallConn()
	if err != nil {
		return Peer{}, err
	}
	var credentials *unix.Ucred
	failed := raw.Control(func(fd uintptr) {
		credentials, err = unix.GetsockoptUcred(int(fd), unix.SOL_SOCKET, unix.SO_PEERCRED)
	})
	if err := errors.Join(failed, err); err != nil {
		return Peer{}, err
	}
	return Peer{UID: int(credentials.Uid), PID: int(credentials.Pid)}, nil
}
