package sandbox

import (
	"fmt"
	"os"
	"syscall"
	"time"
)

// Process is a command and all that it starts. They end with the command, and with guard.
type Process struct {
	// group is the command's process group.
	group int
	kill  func()
	// resize, if not nil, gives the command's terminal the size of the real one.
	resize func()
	// done is closed once status is set.
	done   chan struct{}
	status int
}

// Wait gives the command's exit status, or 128 plus the signal that ended it.
// It may be called any number of times.
func (p *Process) Wait() int {
	<-p.done
	return p.status
}

// Done is closed when Wait would return.
func (p *Process) Done() <-chan struct{} { return p.done }

// Signal reaches the command's process group, as a terminal's would. The
// command has a session of its own, so no signal reaches it otherwise.
func (p *Process) Signal(signal os.Signal) error {
	number, ok := signal.(syscall.Signal)
	if !ok {
		return fmt.Errorf("cannot send %v", signal)
	}
	select {
	case <-p.done:
		return os.ErrProcessDone
	default:
		if number == syscall.SIGWINCH && p.resize != nil {
			p.resize()
		}
		return syscall.Kill(-p.group, number)
	}
}

// Stop kills the whole process tree, and returns when it is gone.
func (p *Process) Stop() {
	p.kill()
	<-p.done
}

// Terminate is Stop, after SIGTERM and a moment to tidy up.
func (p *Process) Terminate() {
	const patience = 2 * time.Second
	_ = p.Signal(syscall.SIGTERM) // it may have ended
	select {
	case <-p.done:
	case <-time.After(patience):
		p.Stop()
	}
}
