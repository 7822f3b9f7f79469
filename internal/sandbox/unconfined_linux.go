package sandbox

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"syscall"
	"time"

	"guard/internal/proc"
)

const orphanPatience = 500 * time.Millisecond

// StartUnconfined runs the command with guard's whole environment and Set, less
// any name that Set gives without "=". Only Command, Dir and the streams count
// besides. The context bounds the start alone.
func StartUnconfined(ctx context.Context, spec Spec) (*Process, error) {
	dir, program, err := spec.locate()
	if err != nil {
		return nil, err
	}
	null, err := os.OpenFile(os.DevNull, os.O_RDWR, 0)
	if err != nil {
		return nil, err
	}
	defer null.Close()
	channel, theirs, err := proc.SocketPair()
	if err != nil {
		return nil, err
	}
	reaper := exec.Command("/proc/self/exe", append([]string{reaperStage, program}, spec.Command...)...)
	reaper.Args[0], reaper.Dir, reaper.ExtraFiles = "guard", dir, []*os.File{theirs}
	reaper.Stdin, reaper.Stdout, reaper.Stderr = cmp.Or(spec.Stdin, null), cmp.Or(spec.Stdout, null), cmp.Or(spec.Stderr, null)
	p, err := launch(reaper, 0)
	_ = theirs.Close()
	if err != nil {
		_ = channel.Close()
		return nil, fmt.Errorf("cannot start %s: %w", spec.Command[0], err)
	}
	p.kill = func() { _ = reaper.Process.Signal(syscall.SIGTERM) }
	started, err := instruct(ctx, channel, order{}, override(os.Environ(), spec.Set))
	go func() { <-p.done; _ = channel.Close() }()
	if err != nil {
		p.Stop()
		return nil, err
	}
	p.group = started.PID
	return p, nil
}

// reap stands in for a process namespace. It adopts the command's orphans, and
// kills them all when the command ends, on SIGTERM, or when guard hangs up.
func reap(channel *os.File, program string, argv []string) int {
	_, env, err := awaitOrder(channel)
	if err == nil {
		err = proc.AdoptOrphans()
	}
	ended, stop := make(chan os.Signal, 1), make(chan os.Signal, 1)
	signal.Notify(ended, syscall.SIGCHLD)
	signal.Notify(stop, syscall.SIGTERM, syscall.SIGINT, syscall.SIGHUP)
	var command int
	if err == nil {
		command, err = syscall.ForkExec(program, argv, &syscall.ProcAttr{
			Env: env, Files: []uintptr{0, 1, 2}, Sys: &syscall.SysProcAttr{Setpgid: true},
		})
	}
	if err != nil {
		answer(channel, 0, fmt.Errorf("cannot start %s: %w", program, err))
		return 1
	}
	answer(channel, command, nil)
	_ = syscall.Shutdown(channelFD, syscall.SHUT_WR)
	go func() {
		_, _ = io.Copy(io.Discard, channel)
		// Guard is gone. A server that is killed outright leaves its socket behind.
		_ = syscall.Kill(-command, syscall.SIGTERM)
		time.Sleep(orphanPatience)
		stop <- syscall.SIGHUP
	}()
	defer proc.KillDescendants()
	for {
		var status syscall.WaitStatus
		switch pid, _ := syscall.Wait4(-1, &status, syscall.WNOHANG, nil); {
		case pid == command:
			return proc.ExitStatus(status)
		case pid > 0:
			continue
		}
		select {
		case <-ended:
		case <-stop:
			return 128 + int(syscall.SIGKILL)
		}
	}
}
