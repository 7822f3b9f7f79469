package desktop

import (
	"context"
	"slices"

	"guard/action"
	"guard/gate"
	"guard/screenstate"
)

// The verbs of an action.Command that ends the window in its Element.
const (
	CloseWindow   = "close-window"
	DestroyWindow = "destroy-window"
	KillClient    = "kill-client"
)

func (d *Desktop) lookAtCommand(ctx context.Context, a action.Action) (gate.Scene, error) {
	switch {
	case slices.Contains([]string{CloseWindow, DestroyWindow, KillClient}, a.Verb):
		return d.lookAtEnding(ctx, a)
	case a.Relayed:
		return d.lookAtRelayed(a)
	default:
		return d.lookAtClipboard(ctx, a)
	}
}

// lookAtEnding binds the window just as for any step that is addressed to it.
func (d *Desktop) lookAtEnding(ctx context.Context, a action.Action) (gate.Scene, error) {
	window := Address{Window: addressOf(a).Window}
	s := &scene{desktop: d, action: action.Action{Op: action.Focus, Element: window.String()}, previous: d.loadHistory()}
	s.ending = a.Verb
	// The title, which tells of unsaved work, lags behind typing.
	if err := Pause(ctx, SettleTime-s.previous.age()); err != nil {
		return nil, err
	}
	var err error
	s.sight, err = s.read(ctx, false)
	return s, err
}

// relayedScene implements gate.Scene by granting leave and sending nothing.
type relayedScene struct {
	desktop *Desktop
	target  action.Target
}

func (d *Desktop) lookAtRelayed(a action.Action) (gate.Scene, error) {
	s := relayedScene{desktop: d}
	if id := addressOf(a).Window; id != 0 {
		window := d.display.Identify(id)
		s.target = action.Target{Control: action.Control{Role: "frame"}, App: ProgramName(window.PID), Window: window.Title}
		return s, d.refusePrompt(Place{Window: window})
	}
	return s, nil
}

func (s relayedScene) Target() action.Target { return s.target }

func (relayedScene) SecondClick() bool { return false }

// Capture binds nothing, since the effect does not depend on the screen.
func (relayedScene) Capture(context.Context) (screenstate.State, error) {
	return screenstate.State{}, nil
}

func (s relayedScene) Send(ctx context.Context, _ *screenstate.State, commit func() error) (action.Delivery, error) {
	return s.desktop.betweenTouches(ctx, func() (action.Delivery, error) {
		if err := commit(); err != nil {
			return action.NotDelivered, err
		}
		return action.DeliveredUnverified, nil
	})
}
