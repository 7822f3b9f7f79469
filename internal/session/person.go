package session

import (
	"context"

	"guard/action"
	"guard/gate"
	"guard/internal/desktop"
	"guard/policy"
)

// withPerson makes a desktop mind the person who sits at it.
func (s *Local) withPerson(screen gate.Desktop) gate.Desktop {
	switch own, isDisplay := screen.(*desktop.Desktop); {
	case !s.Caller.Execute:
		return screen
	case isDisplay:
		return shared{own, s.Home}
	case s.Desktop == nil:
		return attended{screen, s.Home}
	default:
		return screen
	}
}

// shared is a display that a person uses too, and first.
type shared struct {
	*desktop.Desktop
	home *gate.Home
}

func (s shared) Look(ctx context.Context, a action.Action) (gate.Scene, error) {
	p, err := s.home.Policy()
	if err == nil && (p.Mode == policy.Ask || p.Mode == policy.Auto) {
		// Either setting says that the person reaches this display by VNC.
		err = s.AwaitPerson(ctx, a, p.AcceptSyntheticInput || p.PromptDisplay != "")
	}
	if err != nil {
		return nil, err
	}
	return s.Desktop.Look(ctx, a)
}

// attended has the halt hotkey for the length of a call, in a session that has opened no display to hold it on.
type attended struct {
	gate.Desktop
	home *gate.Home
}

func (a attended) TakeTurn(ctx context.Context) (func(), error) {
	leave := IndicateIfItLasts(a.home)
	end, err := a.Desktop.TakeTurn(ctx)
	if err != nil {
		leave()
		return nil, err
	}
	return func() {
		end()
		leave()
	}, nil
}
