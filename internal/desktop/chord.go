package desktop

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"guard/action"
	"guard/risk"
)

func (s *scene) pressChord(ctx context.Context, lastCheck func() error) (action.Delivery, error) {
	d, chord := s.desktop, s.action.Chord
	key := Key{Chord: chord}
	if chord.Key != "" {
		if err := d.keyboard.Begin(ctx, chord.Types()); err != nil {
			return action.NotDelivered, err
		}
		if err := errors.Join(d.keyboard.Prepare(ctx, s.Window, []Key{key}), s.checkTerminal(ctx)); err != nil {
			return action.NotDelivered, err
		}
	}
	var delivery action.Delivery
	var err error
	if s.action.Hold == 0 || !s.mayRepeat(s.Finding.Target) {
		delivery, err = s.strike(key, lastCheck)
	} else {
		delivery, err = s.hold(ctx, lastCheck)
	}
	if delivery != action.NotDelivered {
		d.keyboard.Unseen(key)
	}
	if err != nil {
		return delivery, err
	}
	if err := d.keyboard.AwaitUnseen(ctx, s.Window); err != nil {
		return action.DeliveryUncertain, err
	}
	return delivery, nil
}

func (s *scene) hold(ctx context.Context, lastCheck func() error) (_ action.Delivery, err error) {
	key, err := s.desktop.keyboard.Hold(s.action.Chord)
	if err != nil {
		return action.NotDelivered, err
	}
	defer func() { err = errors.Join(err, key.Close()) }()
	var press func() error
	var rate RepeatRate
	delivery, err := s.atomically(func() (err error) {
		if press, rate, err = key.Plan(); err != nil {
			return err
		}
		return lastCheck()
	}, func() error { return press() })
	if err != nil {
		return delivery, err
	}
	if err := s.outlastHold(ctx, rate, key); err != nil {
		return action.DeliveryUncertain, fmt.Errorf("the key was let go early: %w", err)
	}
	return delivery, nil
}

// strike plans ahead of the check, so that a key which cannot be sent spends no approval.
func (s *scene) strike(key Key, check func() error) (action.Delivery, error) {
	var send func() error
	return s.atomically(func() (err error) {
		if send, err = s.desktop.keyboard.Plan(key); err != nil {
			return err
		}
		return check()
	}, func() error { return send() })
}

func (s *scene) mayRepeat(t action.Target) bool { return s.judge != nil && s.judge.MayRepeat(t) }

// outlastHold sends each repeat under the checks that a character of a text gets.
func (s *scene) outlastHold(ctx context.Context, repeat RepeatRate, key HeldKey) error {
	over := errors.New("the hold is over")
	ctx, cancel := context.WithTimeoutCause(ctx, s.action.Hold, over)
	defer cancel()
	for due := time.Now().Add(repeat.Delay); ; {
		err := cmp.Or(Pause(ctx, pollInterval/2), s.checkKeyboardWindow())
		if now := time.Now(); err == nil && repeat.Interval > 0 && now.After(due) {
			due, err = now.Add(repeat.Interval-now.Sub(due)%repeat.Interval), s.repeatKey(ctx, key)
		}
		if errors.Is(context.Cause(ctx), over) {
			return nil
		}
		if err != nil {
			return cmp.Or(context.Cause(ctx), err)
		}
	}
}

func (s *scene) repeatKey(ctx context.Context, key HeldKey) error {
	if err := errors.Join(s.checkHeldControl(ctx), s.checkTerminal(ctx)); err != nil {
		return err
	}
	return s.desktop.display.Exclusively(func() error {
		if err := errors.Join(context.Cause(ctx), s.checkKeyboardWindow()); err != nil {
			return err
		}
		return key.Repeat()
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
	related := slices.Contains(now.Enclosing, s.Handle) || now.parent() == s.parent()
	inOneList := related && risk.Selects(s.Finding.Target) && risk.Selects(now.Target)
	if now.Handle != s.Handle && !inOneList || !s.mayRepeat(now.Target) {
		return targetChanged("the focus moved to another control")
	}
	return nil
}

func (s sight) parent() string {
	if len(s.Enclosing) < 2 {
		return ""
	}
	return s.Enclosing[0]
}
