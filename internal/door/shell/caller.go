package shell

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"slices"
	"syscall"

	"guard/action"
	"guard/gate"
	"guard/internal/desktop/command"
	"guard/internal/session"
	"guard/policy"
)

// order is what a keeper is told.
type order struct {
	Job
	// Group is the process group for the command; 0 for one of its own.
	Group int
}

// report is a line from a keeper: news of a prompt, or else its last.
type report struct {
	Prompting *bool
	Status    int
	// Fault is an error's text, and Kind its place in faultKinds, or -1.
	Fault string
	Kind  int
}

// receipt tells a keeper that its caller has the status and leaves in peace.
// Without it the caller has given up or died, and background processes are ended.
type receipt struct{}

func faultKinds() []error { return []error{gate.ErrRefused, action.ErrInvalid, policy.ErrInvalid} }

func reportOf(status int, err error) report {
	if err == nil {
		return report{Status: status}
	}
	return report{Status: status, Fault: err.Error(), Kind: slices.IndexFunc(faultKinds(), func(kind error) bool { return errors.Is(err, kind) })}
}

// fault is a keeper's error, of the same kind.
type fault struct{ report }

func (f fault) Error() string { return f.Fault }

func (f fault) Is(kind error) bool { return f.Kind >= 0 && slices.Index(faultKinds(), kind) == f.Kind }

// Run runs a command on this process's streams, if the gate lets it, and
// returns its exit status. When ctx ends, so does all that the command started.
func Run(ctx context.Context, job Job) (int, error) {
	// In the caller's group the command can read the terminal, and hears Ctrl+C.
	return delegate(ctx, order{job, syscall.Getpgrp()}, [3]*os.File{os.Stdin, os.Stdout, os.Stderr})
}

func delegate(ctx context.Context, o order, streams [3]*os.File) (int, error) {
	// JSON would mend bad UTF-8, and so change the command.
	if err := errors.Join(supported(), command.Proposal{Command: o.Command}.Action().Validate()); err != nil {
		return 0, err
	}
	line, err := startKeeper(streams)
	if err != nil {
		return 0, fmt.Errorf("cannot start the command's keeper: %w", err)
	}
	defer line.Close()
	if err := json.NewEncoder(line).Encode(o); err != nil {
		return 0, fmt.Errorf("cannot reach the command's keeper: %w", err)
	}
	defer context.AfterFunc(ctx, func() { _ = line.CloseWrite() })()
	for reports := json.NewDecoder(line); ; {
		var r report
		switch err := reports.Decode(&r); {
		case err != nil:
			return 0, fmt.Errorf("the command's keeper ended without a word, so what became of the command is not known: %w", err)
		case r.Prompting != nil:
			session.TellWatcher(ctx, *r.Prompting)
		case r.Fault != "":
			return r.Status, fault{r}
		default:
			if ctx.Err() == nil {
				_ = json.NewEncoder(line).Encode(receipt{}) // a keeper with nothing left to keep has gone
			}
			return r.Status, nil
		}
	}
}

// startKeeper starts one below its warden.
func startKeeper(streams [3]*os.File) (*net.UnixConn, error) {
	ours, theirs, err := socketPair()
	if err != nil {
		return nil, err
	}
	defer ours.Close()
	defer theirs.Close()
	warden, err := startHelper(asWarden, theirs, streams[:])
	if err != nil {
		return nil, err
	}
	go func() { _ = warden.Wait() }() // the keeper's report says how it went
	line, err := net.FileConn(ours)
	if err != nil {
		return nil, err
	}
	return line.(*net.UnixConn), nil
}

func helperArguments(role string) []string { return []string{"shell", "--" + KeeperFlag, role} }

// startHelper gives the streams as extra files, so that the helper can let go of them.
func startHelper(role string, line *os.File, streams []*os.File) (*exec.Cmd, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	helper := exec.Command(self, helperArguments(role)...)
	helper.ExtraFiles = append([]*os.File{line}, streams...)
	// It must outlive a SIGKILL to the caller's group, to end what has left that group.
	helper.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	return helper, helper.Start()
}

func socketPair() (ours, theirs *os.File, err error) {
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	ends, err := syscall.Socketpair(syscall.AF_UNIX, syscall.SOCK_STREAM, 0)
	if err != nil {
		return nil, nil, err
	}
	syscall.CloseOnExec(ends[0])
	syscall.CloseOnExec(ends[1])
	return os.NewFile(uintptr(ends[0]), "keeper"), os.NewFile(uintptr(ends[1]), "caller"), nil
}
