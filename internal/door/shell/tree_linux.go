package shell

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"runtime"
	"slices"
	"strconv"
	"syscall"
	"time"

	"guard/internal/desktop/command"
	"guard/internal/proc"
)

const (
	// killPatience bounds the wait for a process that is another user's, or stuck in the kernel.
	killPatience = 5 * time.Second
	killInterval = 5 * time.Millisecond
)

// supported fails unless /proc numbers processes as this one does, since they are ended by those numbers.
func supported() error {
	if self, _ := os.Readlink("/proc/self"); self != strconv.Itoa(os.Getpid()) {
		return errors.New("guard shell needs /proc, mounted for this process namespace")
	}
	return nil
}

// tree is bash and all that descends from it. This process adopts the orphans,
// so the tree is gone exactly when this process has no children.
type tree struct {
	bash int
	// grace is how long an interrupted command has between SIGTERM and SIGKILL.
	grace        time.Duration
	deaths       chan os.Signal
	status       int
	exited, gone bool
}

func startTree(bash string, p command.Proposal, streams []*os.File, group int, env ...string) (*tree, error) {
	if err := proc.AdoptOrphans(); err != nil {
		return nil, err
	}
	t := &tree{grace: time.Second, deaths: make(chan os.Signal, 1)}
	signal.Notify(t.deaths, syscall.SIGCHLD)
	runtime.LockOSThread() // Pdeathsig follows the thread
	process, err := os.StartProcess(bash, []string{"bash", "--noprofile", "--norc", "-c", "--", p.Command}, &os.ProcAttr{
		Dir: p.Directory, Env: p.Environment(env...), Files: streams,
		Sys: &syscall.SysProcAttr{Setpgid: true, Pgid: group, Pdeathsig: syscall.SIGKILL},
	})
	if err != nil {
		return nil, err
	}
	t.bash = process.Pid
	_ = process.Release() // collect waits for it among the others
	return t, nil
}

// collect waits for the dead, and reports whether nobody is left.
func (t *tree) collect() bool {
	for {
		var status syscall.WaitStatus
		pid, err := syscall.Wait4(-1, &status, syscall.WNOHANG|syscall.WALL, nil)
		switch {
		case errors.Is(err, syscall.EINTR):
		case pid <= 0:
			t.gone = errors.Is(err, syscall.ECHILD)
			return t.gone
		case pid == t.bash && !t.exited:
			t.exited, t.status = true, proc.ExitStatus(status)
		}
	}
}

// await is true if the tree ends before ctx does. It calls outlived if bash ends before the rest.
func (t *tree) await(ctx context.Context, outlived func(status int)) bool {
	for !t.collect() {
		if ctx.Err() != nil {
			return false
		}
		if t.exited {
			outlived(t.status)
		}
		select {
		case <-t.deaths:
		case <-ctx.Done():
		}
	}
	return true
}

// end ends the tree, and reports whether it is gone. There is no grace once authority has ended.
func (t *tree) end(authority context.Context) bool {
	waitAtMost := func(ctx context.Context, limit time.Duration) {
		ctx, cancel := context.WithTimeout(ctx, limit)
		defer cancel()
		t.await(ctx, func(int) {})
	}
	if authority.Err() == nil {
		proc.SignalDescendants(syscall.SIGTERM)
		waitAtMost(authority, t.grace)
	}
	// Again and again, since a process may fork between being listed and being killed.
	for giveUp := time.Now().Add(killPatience); !t.gone && time.Now().Before(giveUp); {
		proc.SignalDescendants(syscall.SIGKILL)
		waitAtMost(context.Background(), killInterval)
	}
	return t.gone
}

// depth counts the keepers above this process. No variable says it, so none can
// reset it, and a command that detaches itself is still below its keeper.
func depth() (keepers int) {
	for pid := os.Getppid(); pid > 0; pid = proc.Parent(pid) {
		if slices.Equal(proc.Arguments(pid), helperArguments(asKeeper)) {
			keepers++
		}
	}
	return keepers
}
