package proc

import (
	"os"
	"syscall"
)

// Peer is the process at the other end of a socket.
type Peer struct {
	UID int
	// PID is 0 if the process is in a namespace that this one cannot see.
	PID int
}

// SocketPair gives a line to a process that is yet to be started. Closing our end ends a read from it.
func SocketPair() (ours, theirs *os.File, err error) {
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	ends, err := syscall.Socketpair(syscall.AF_UNIX, syscall.SOCK_STREAM, 0)
	if err != nil {
		return nil, nil, err
	}
	syscall.CloseOnExec(ends[0])
	syscall.CloseOnExec(ends[1])
	_ = syscall.SetNonblock(ends[0], true) // it fails only for a bad descriptor
	return os.NewFile(uintptr(ends[0]), "child"), os.NewFile(uintptr(ends[1]), "parent"), nil
}
