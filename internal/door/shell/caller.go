package shell

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"slices"
	"syscall"
	"time"

	"guard/action"
	"guard/gate"
	"guard/internal/desktop/command"
	"guard/internal/proc"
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

var faultKinds = []error{gate.ErrRefused, action.ErrInvalid, policy.ErrInvalid}

func reportOf(status int, err error) report {
	if err == nil {
		return report{Status: status}
	}
	kind := slices.IndexFunc(faultKinds, func(kind error) bool { return errors.Is(err, kind) })
	return report{Status: status, Fault: err.Error(), Kind: kind}
}

// fault is a keeper's error, of the same kind.
type fault struct{ report }

func (f fault) Error() string { return f.Fault }

func (f fault) Is(kind error) bool { return f.Kind >= 0 && slices.Index(faultKinds, kind) == f.Kind }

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

// startKeeper starts one below its reaper.
func startKeeper(streams [3]*os.File) (*net.UnixConn, error) {
	ours, theirs, err := proc.SocketPair()
	if err != nil {
		return nil, err
	}
	defer ours.Close()
	defer theirs.Close()
	reaper, err := startHelper(asReaper, theirs, streams[:])
	if err != nil {
		return nil, err
	}
	go func() { _ = reaper.Wait() }() // the keeper's report says how it went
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

// MaxOutput is how many bytes of a command's output Capture keeps.
const MaxOutput = 64 << 10

// Output is what a command wrote to both its streams, and how it ended.
type Output struct {
	Text string
	// Truncated is set if there was more than MaxOutput.
	Truncated bool
	Status    int
}

// Capture is Run for a server: the command has no input, and a process group of its own.
func Capture(ctx context.Context, job Job) (Output, error) {
	nothing, err := os.Open(os.DevNull)
	if err != nil {
		return Output{}, err
	}
	defer nothing.Close()
	reader, writer, err := os.Pipe()
	if err != nil {
		return Output{}, err
	}
	kept := make(chan []byte, 1)
	go func() {
		defer reader.Close()
		text, _ := io.ReadAll(io.LimitReader(reader, MaxOutput+1))
		kept <- text
		// Whatever is still writing must neither block nor die of a closed pipe.
		for {
			if _, err := io.Copy(io.Discard, reader); !os.IsTimeout(err) || reader.SetReadDeadline(time.Time{}) != nil {
				return
			}
		}
	}()
	status, err := delegate(ctx, order{Job: job}, [3]*os.File{nothing, writer, writer})
	writer.Close()
	// A background child may hold the pipe open for hours.
	const lastWords = 250 * time.Millisecond
	_ = reader.SetReadDeadline(time.Now().Add(lastWords)) // it fails if the pipe has ended already
	text := <-kept
	return Output{string(text[:min(len(text), MaxOutput)]), len(text) > MaxOutput, status}, err
}
