package desktop

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"guard/action"
	"guard/internal/desktop/x11"
	"guard/risk"
	"guard/screenstate"
)

func (s *scene) pressChord(ctx context.Context, lastCheck func() error) (action.Delivery, error) {
	d, chord := s.desktop, s.action.Chord
	symbol := x11.SymbolOfKey(chord)
	if chord.Key != "" {
		if err := d.bypassInputMethod(ctx, chord.Types()); err != nil {
			return action.NotDelivered, err
		}
		if err := errors.Join(s.findKey(ctx, []x11.Symbol{symbol}), s.checkTerminal(ctx)); err != nil {
			return action.NotDelivered, err
		}
	}
	var delivery action.Delivery
	var err error
	if s.action.Hold == 0 || !mayRepeat(s.action, s.Finding.Target) {
		delivery, err = s.strike(func() (x11.Stroke, error) { return d.keyboard.Chord(chord) }, lastCheck, d.display.Strike)
	} else {
		delivery, err = s.hold(ctx, lastCheck)
	}
	if delivery != action.NotDelivered {
		d.keyboard.sent(symbol)
	}
	if err != nil {
		return delivery, err
	}
	if err := s.awaitUnseenKeys(ctx); err != nil {
		return action.DeliveryUncertain, err
	}
	return delivery, nil
}

func (s *scene) hold(ctx context.Context, lastCheck func() error) (_ action.Delivery, err error) {
	keeper, err := s.desktop.display.StartKeeper()
	if err != nil {
		return action.NotDelivered, err
	}
	defer func() { err = errors.Join(err, keeper.Close()) }()
	var repeat x11.Repeat
	delivery, err := s.strike(func() (stroke x11.Stroke, err error) {
		stroke, repeat, err = s.desktop.keyboard.Held(s.action.Chord)
		return stroke, err
	}, lastCheck, keeper.Hold)
	if err != nil {
		return delivery, err
	}
	if err := s.outlastHold(ctx, repeat, keeper); err != nil {
		return action.DeliveryUncertain, fmt.Errorf("the key was let go early: %w", err)
	}
	return delivery, nil
}

// strike plans ahead of the check, so that a key which cannot be sent spends no approval.
func (s *scene) strike(plan func() (x11.Stroke, error), check func() error, send func(x11.Stroke) error) (action.Delivery, error) {
	var stroke x11.Stroke
	return s.atomically(func() (err error) {
		if stroke, err = plan(); err != nil {
			return err
		}
		return check()
	}, func() error { return send(stroke) })
}

var navigationKeys = []string{"Left", "Right", "Up", "Down", "Home", "End", "Page_Up", "Page_Down"}

// mayRepeat is true where each repeat of a held key would be ordinary by itself. Modifiers do not repeat.
func mayRepeat(a action.Action, t action.Target) bool {
	if a.Chord.Key == "" {
		return true
	}
	types := a.Chord.Types() && (t.Editable || t.AtPrompt)
	return (types || slices.Contains(navigationKeys, a.Chord.Key)) && risk.Classify(action.Action{Op: action.Key, Chord: a.Chord}, t).Ordinary()
}

// outlastHold sends each repeat under the checks that a character of a text gets.
func (s *scene) outlastHold(ctx context.Context, repeat x11.Repeat, keeper *x11.Keeper) error {
	over := errors.New("the hold is over")
	ctx, cancel := context.WithTimeoutCause(ctx, s.action.Hold, over)
	defer cancel()
	for due := time.Now().Add(repeat.Delay); ; {
		err := cmp.Or(pause(ctx, pollInterval/2), s.checkKeyboardWindow())
		if now := time.Now(); err == nil && repeat.Interval > 0 && now.After(due) {
			due, err = now.Add(repeat.Interval-now.Sub(due)%repeat.Interval), s.repeatKey(ctx, keeper)
		}
		if errors.Is(context.Cause(ctx), over) {
			return nil
		}
		if err != nil {
			return cmp.Or(context.Cause(ctx), err)
		}
	}
}

func (s *scene) repeatKey(ctx context.Context, keeper *x11.Keeper) error {
	if err := errors.Join(s.checkHeldControl(ctx), s.checkTerminal(ctx)); err != nil {
		return err
	}
	return s.desktop.display.Exclusively(func() error {
		if err := errors.Join(context.Cause(ctx), s.checkKeyboardWindow()); err != nil {
			return err
		}
		return keeper.Repeat()
	})
}

// checkHeldControl lets the focus move only among the items of one list.
func (s *scene) checkHeldControl(ctx context.Context) error {
	if s.Handle == "" {
		return nil
	}
	now, err := s.read(ctx, false)
	if err != nil {
		return err
	}
	inOneList := risk.Selects(s.Finding.Target) && risk.Selects(now.Target) && (slices.Contains(now.Enclosing, s.Handle) || now.parent() == s.parent())
	if now.Handle != s.Handle && !inOneList || !mayRepeat(s.action, now.Target) {
		return &screenstate.Change{Reason: action.TargetChanged, What: "the focus moved to another control"}
	}
	return nil
}

func (s sight) parent() string {
	if len(s.Enclosing) < 2 {
		return ""
	}
	return s.Enclosing[0]
}
