// Package session is how a door reaches the gate: in this process or, under
// guard run and guard serve, at the host.
package session

import (
	"cmp"
	"context"
	"errors"
	"image"
	"os"
	"time"

	"guard/action"
	"guard/internal/desktop"
	"guard/policy"
)

// SocketVariable names the host's socket in the environment.
const SocketVariable = "GUARD_SOCKET"

// Actor takes actions through a gate.
type Actor interface {
	// Check returns the error that Do would give for malformed actions.
	Check(...action.Action) error
	// Do is gate.Gate's. Cancelling ctx withdraws a prompt.
	Do(context.Context, ...action.Action) ([]action.Outcome, error)
}

// Session is a gate and the desktop behind it. Goroutines may share it.
type Session interface {
	Actor
	// Skip logs actions that will not be attempted, since an earlier step did not go through.
	Skip(context.Context, ...action.Action) error
	// Screenshot and Controls count as viewer's latest view, unless that is empty.
	Screenshot(ctx context.Context, viewer string) (*image.RGBA, error)
	// Preview is a screenshot that becomes viewer's view only at Show, when the agent is given it.
	Preview(ctx context.Context, viewer string) (*image.RGBA, error)
	Show(ctx context.Context, viewer string) error
	// Controls lists the topmost window of app or, if that is empty, the focused window.
	Controls(ctx context.Context, viewer, app string) (desktop.Listing, error)
	Pointer(context.Context) (image.Point, error)
	Bounds(context.Context) (image.Rectangle, error)
	Mode(context.Context) (policy.Mode, error)
	Halted(context.Context) (bool, error)
	Close() error
}

// Caller is who a session acts for, and on what terms.
type Caller struct {
	// A host ignores these four, and uses its own. Display and Home default to the environment's.
	Agent, Run, Display, Home string
	// The rest are those of local.Terms.
	Execute, MCP               bool
	PromptTimeout, CallTimeout time.Duration
}

func (c Caller) terms() Terms {
	return Terms{Execute: c.Execute, MCP: c.MCP, PromptTimeout: c.PromptTimeout, CallTimeout: c.CallTimeout}
}

// Socket is the path of the host's socket; empty if there is no host.
func Socket() string { return os.Getenv(SocketVariable) }

// Open embeds the gate, unless there is a host. A host that does not answer is
// an error, since an embedded gate would be one that the agent configures.
func Open(caller Caller) (Session, error) {
	if path := Socket(); path != "" {
		client := NewClient(path, caller.terms())
		if _, err := client.Mode(context.Background()); err != nil {
			return nil, err
		}
		return client, nil
	}
	embedded, err := Embed(caller)
	if err != nil {
		return nil, err
	}
	return embedded, nil
}

// Embed opens a gate in this process and, if that may send input, holds the halt
// hotkey. It is for callers that have found no Socket.
func Embed(caller Caller) (*Local, error) {
	home, err := OpenHome(caller.Home)
	if err != nil {
		return nil, err
	}
	display := cmp.Or(caller.Display, os.Getenv("DISPLAY"))
	screen, err := desktop.Open(display, home.Paths.StateDir)
	if err != nil {
		_ = home.Close() // nothing has been written
		return nil, err
	}
	who := Identity{Agent: caller.Agent, Run: caller.Run, Execute: caller.Execute}
	embedded := NewLocal(home, screen, PrompterFor(display), who).Under(caller.terms())
	if caller.Execute {
		if err := embedded.Attend(display); err != nil {
			return nil, errors.Join(err, embedded.Close())
		}
	}
	return embedded, nil
}

// Attend holds the halt hotkey for a door whose sessions are in other processes, and come and go.
func Attend() (leave func()) {
	home, err := LocateHome("")
	if err != nil || Socket() != "" { // the door reports the error, and a host has the hotkey
		return func() {}
	}
	stop := IfItLasts(home)
	return func() {
		stop()
		_ = home.Close() // every row is already on disk
	}
}
