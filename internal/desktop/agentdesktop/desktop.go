// Package agentdesktop is the real agent-desktop program as the gate sees and
// drives it: controls through its snapshots, pixels through its screenshots,
// input through its commands.
package agentdesktop

import (
	"context"
	"fmt"
	"image"
	"path/filepath"
	"time"

	"guard/action"
	"guard/gate"
	"guard/internal/store"
)

const pollInterval = 20 * time.Millisecond

// Desktop implements gate.Desktop, for one caller at a time.
type Desktop struct {
	program  program
	stateDir string
	screen   func(context.Context) (*image.RGBA, error)
	sent     Reply
}

// Open finds the program. Processes that share stateDir take turns. screen
// captures the whole screen, in points; if it is nil or fails, the program does.
func Open(binary, stateDir string, screen func(context.Context) (*image.RGBA, error)) (*Desktop, error) {
	p, err := findProgram(binary)
	if err != nil {
		return nil, err
	}
	return &Desktop{program: p, stateDir: stateDir, screen: screen}, nil
}

// Read runs a command that changes nothing, and refuses any other.
func (d *Desktop) Read(ctx context.Context, c Command) (Reply, error) {
	if !Observes(c) || len(FilesWritten(c)) > 0 {
		return Reply{}, fmt.Errorf("%s is not a read, so it must go through the gate", c.Name)
	}
	return d.program.call(ctx, c)
}

// LastReply is the program's reply to the last step that was sent.
func (d *Desktop) LastReply() Reply { return d.sent }

// Admit refuses an action that holds no Order, or more than an order can carry.
func (d *Desktop) Admit(a action.Action) (action.Action, error) {
	switch {
	case a.Op == action.TripleClick, a.Op == action.MiddleClick, a.Op == action.BackClick, a.Op == action.ForwardClick, a.Op == action.Shell:
		return a, fmt.Errorf("%w: agent-desktop cannot send %s", action.ErrInvalid, a.Op)
	case a.Held != 0 || a.Hold != 0 || a.Via != nil:
		return a, fmt.Errorf("%w: agent-desktop cannot hold a key, or drag through waypoints", action.ErrInvalid)
	}
	_, err := orderOf(a)
	return a, err
}

// TakeTurn waits until no other guard is acting or asking.
func (d *Desktop) TakeTurn(ctx context.Context) (func(), error) {
	end, err := store.Lock(ctx, filepath.Join(d.stateDir, "agent-desktop.lock"), pollInterval)
	if err != nil {
		return nil, fmt.Errorf("cannot take a turn on the desktop: %w", err)
	}
	return end, nil
}

// Look reads, live, what one step would hit.
func (d *Desktop) Look(ctx context.Context, a action.Action) (gate.Scene, error) {
	order, err := orderOf(a)
	if err != nil {
		return nil, err
	}
	s := &scene{desktop: d, action: a, order: order, reader: reader{d.program, order.Command}}
	if s.sight, err = s.look(ctx); err != nil {
		return nil, err
	}
	if s.reads() {
		s.held = d.holdingNow(ctx)
	}
	return s, nil
}

// LastCheck cannot hold the screen still while the real program acts.
func (*Desktop) LastCheck() action.LastCheck { return action.JustBefore }
