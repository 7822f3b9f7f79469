package gate

import (
	"context"

	"guard/action"
	"guard/policy"
	"guard/risk"
	"guard/screenstate"
)

// Desktop is what the gate sees and drives.
type Desktop interface {
	// Admit returns the action as this desktop would send it, or an error
	// wrapping action.ErrInvalid if it cannot be sent here.
	Admit(action.Action) (action.Action, error)
	// LastCheck says how sure the check is that Send makes before the input.
	LastCheck() action.LastCheck
	// TakeTurn keeps other gates off the desktop until end is called.
	TakeTurn(context.Context) (end func(), err error)
	// Look finds what one step would hit.
	Look(context.Context, action.Action) (Scene, error)
}

// Scene is one step and the place that it is aimed at. Its methods return a
// *screenstate.Change when that place is no longer as Look found it.
type Scene interface {
	Target() action.Target
	// SecondClick reports whether the step would complete a double click.
	SecondClick() bool
	// Capture records the screen for a person to approve, and may add the
	// window's selection to Target.
	Capture(context.Context) (screenstate.State, error)
	// Send checks the window and control once more and, if approved is not
	// nil, the whole state. It then calls commit, and sends only if that
	// returns nil.
	Send(ctx context.Context, approved *screenstate.State, commit func() error) (action.Delivery, error)
}

// look finds what a step would hit, keeps its files and classifies it.
func (g *Gate) look(ctx context.Context, s *step) (err error) {
	if s.scene, err = g.desktop.Look(ctx, s.Action); err != nil {
		return err
	}
	refusal := g.placeFiles(s)
	if refusal == nil {
		g.keepFiles(ctx, s, g.caller.Execute && (s.policy.Mode == policy.Ask || s.policy.Mode == policy.Auto))
	}
	s.verdict = risk.Classify(s.Action, s.target())
	return refusal
}

// sendScene hands a step that may go ahead to its desktop.
func (g *Gate) sendScene(ctx context.Context, s *step) (action.Delivery, error) {
	return s.scene.Send(ctx, s.shown, func() error { return g.commit(ctx, s) })
}
