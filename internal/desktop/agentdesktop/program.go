package agentdesktop

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"time"

	"guard/action"
	"guard/internal/safetext"
)

const (
	// callPatience outlasts the program's own default waits of 30 s.
	callPatience = 45 * time.Second
	// maxDeclaredWait bounds what a command's own timeouts add to callPatience.
	maxDeclaredWait = 10 * time.Minute
	maxOutputBytes  = 64 << 20
	// nestedVariable marks the program's environment, so that a copy of guard, or a script round it, is noticed too.
	nestedVariable = "GUARD_IN_FRONT"
)

var errIsGuard = errors.New("the real agent-desktop is guard itself; name the real program with --real")

// Failure is a failure that the real program reported. Its text leaves out the
// program's message, which may quote typed text and must not reach the log.
type Failure struct {
	Reply Reply
	// Acting is set for the failure of the judged command, rather than of one of guard's own reads.
	Acting bool
}

func (f *Failure) Error() string {
	return fmt.Sprintf("agent-desktop %s answered %s", safetext.Line(f.Reply.Command, 40), safetext.Line(f.Reply.Error.Code, 40))
}

// program runs the real agent-desktop.
type program struct {
	path      string
	patience  time.Duration
	maxOutput int
}

func findProgram(binary string) (program, error) {
	if os.Getenv(nestedVariable) != "" {
		return program{}, errIsGuard
	}
	path, err := exec.LookPath(binary)
	if err != nil {
		return program{}, fmt.Errorf("cannot run the real agent-desktop: %w", err)
	}
	self, err := os.Executable()
	if err != nil {
		return program{}, err
	}
	own, ownErr := os.Stat(self)
	named, namedErr := os.Stat(path)
	if ownErr == nil && namedErr == nil && os.SameFile(own, named) {
		return program{}, errIsGuard
	}
	return program{path, callPatience, maxOutputBytes}, nil
}

// call returns an error only if there is no reply.
func (p program) call(ctx context.Context, c Command) (Reply, error) {
	limit := p.patience + declaredWait(c)
	ctx, cancel := context.WithTimeoutCause(ctx, limit, fmt.Errorf("agent-desktop %s did not answer within %v: %w", c.Name, limit, context.DeadlineExceeded))
	defer cancel()
	ctx, abort := context.WithCancelCause(ctx)
	defer abort(nil)
	output := &cappedOutput{room: p.maxOutput, abort: abort}
	child := exec.CommandContext(ctx, p.path, c.Argv()...)
	child.Env, child.Stdout = append(os.Environ(), nestedVariable+"=1"), output
	child.WaitDelay = time.Second // a helper that it starts may keep the pipe open
	if err := child.Run(); child.ProcessState == nil && ctx.Err() == nil {
		return Reply{}, fmt.Errorf("cannot run the real agent-desktop: %w", err)
	}
	reply, err := Relay(output.kept.Bytes())
	if err != nil && ctx.Err() != nil {
		err = context.Cause(ctx)
	}
	return reply, err
}

// query runs a command and decodes the data of its success; a failure is a *Failure.
func (p program) query(ctx context.Context, c Command, data any) error {
	reply, err := p.call(ctx, c)
	switch {
	case err != nil:
		return err
	case !reply.OK:
		return &Failure{Reply: reply}
	case Decode(reply, data) != nil:
		return fmt.Errorf("the reply of agent-desktop %s is not in the form that guard knows", c.Name)
	}
	return nil
}

// Decode reads the data of one of the real program's replies.
func Decode(reply Reply, data any) error {
	raw, _ := reply.Data.(json.RawMessage)
	return json.Unmarshal(raw, data)
}

func declaredWait(c Command) time.Duration {
	waits := []string{c.Flags["timeout"], c.Flags["wait-timeout"], c.Flags["duration"], c.Flags["drop-delay"]}
	if c.Name == "wait" {
		waits = append(waits, c.Arg(0))
	}
	var total time.Duration
	for _, wait := range waits {
		if milliseconds, err := strconv.ParseUint(wait, 10, 32); err == nil {
			total += time.Duration(milliseconds) * time.Millisecond
		}
	}
	return min(total, maxDeclaredWait)
}

// deliveryOf takes whatever the reply does not vouch for as the weaker case.
func deliveryOf(reply Reply) action.Delivery {
	var data struct{ Disposition Disposition }
	assumed := action.DeliveredUnverified
	if reply.OK {
		_ = Decode(reply, &data) // many commands have no disposition
	} else {
		data.Disposition, assumed = reply.Error.Disposition, action.DeliveryUncertain
	}
	switch said := data.Disposition.Delivery; said {
	case action.NotDelivered, action.DeliveredUnverified, action.DeliveredVerified, action.DeliveryUncertain:
		return said
	default:
		return assumed
	}
}

// cappedOutput ends a program that prints too much.
type cappedOutput struct {
	kept  bytes.Buffer
	room  int
	abort context.CancelCauseFunc
}

func (o *cappedOutput) Write(p []byte) (int, error) {
	if o.kept.Len()+len(p) > o.room {
		err := fmt.Errorf("the real agent-desktop printed more than %d bytes", o.room)
		o.abort(err)
		return 0, err
	}
	return o.kept.Write(p)
}
