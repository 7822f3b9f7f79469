package browser

import (
	"os/exec"
	"runtime"
	"syscall"
)

// startBound starts a process that is killed when this one ends, however that happens.
func startBound(command *exec.Cmd, ended func(error)) error {
	// In a group of its own it does not hear a terminal's Ctrl+C before guard has stopped what is held.
	command.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL, Setpgid: true}
	started := make(chan error)
	go func() {
		runtime.LockOSThread() // the signal comes when this thread ends
		err := command.Start()
		if started <- err; err == nil {
			ended(command.Wait())
		}
	}()
	return <-started
}
