package desktop

import (
	"context"
	"errors"
	"fmt"
	"time"

	"guard/action"
)

// clickGap keeps two presses from sharing a timestamp, which Chromium takes for one.
const clickGap = 10 * time.Millisecond

// inject sends the step's input, beginning in the same Exclusively as lastCheck.
func (s *scene) inject(ctx context.Context, lastCheck func() error) (action.Delivery, error) {
	if s.ending != "" {
		return s.atomically(lastCheck, func() error { return s.desktop.display.End(s.Window, s.ending) })
	}
	if op := s.action.Op; op == action.Drag || op == action.Scroll || s.action.Hold > 0 {
		return s.desktop.yielding(ctx, func(ctx context.Context) (action.Delivery, error) { return s.perform(ctx, lastCheck) })
	}
	return s.perform(ctx, lastCheck)
}

func (s *scene) perform(ctx context.Context, lastCheck func() error) (action.Delivery, error) {
	switch s.action.Op {
	case action.Type:
		return s.typeText(ctx, lastCheck)
	case action.Key:
		return s.pressChord(ctx, lastCheck)
	case action.SetValue, action.Focus:
		return s.operate(ctx, lastCheck)
	case action.Drag:
		return s.drag(ctx, lastCheck)
	default:
		delivery, err := s.atomically(lastCheck, func() error { return s.usePointer(ctx) })
		if err == nil && s.action.Op.Clicks() {
			s.awaitActivation(ctx)
		}
		return delivery, err
	}
}

// atomically runs check and then send with other programs held off.
func (s *scene) atomically(check, send func() error) (action.Delivery, error) {
	delivery := action.NotDelivered
	seat := s.desktop.seat
	err := s.desktop.display.Exclusively(func() error {
		if err := seat.Check(); err != nil {
			return err
		}
		if err := check(); err != nil {
			return err
		}
		delivery = action.DeliveryUncertain
		defer seat.NoteSent()
		return send()
	})
	if err == nil {
		delivery = action.DeliveredUnverified
	}
	return delivery, err
}

func (s *scene) usePointer(ctx context.Context) error {
	a := s.action
	if err := s.desktop.display.MoveTo(a.At); err != nil {
		return err
	}
	switch a.Op {
	case action.Move:
		return nil
	case action.Scroll:
		if err := s.turnWheel(ctx, a.Notches.Y, WheelUp, WheelDown); err != nil {
			return err
		}
		return s.turnWheel(ctx, a.Notches.X, WheelLeft, WheelRight)
	}
	button, count := clicks[a.Op].button, clicks[a.Op].count
	if count == 0 {
		return fmt.Errorf("this desktop cannot send %s", a.Op)
	}
	if err := s.desktop.display.Activate(s.receiver()); err != nil {
		return err
	}
	err := s.desktop.display.Click(s.aim(button))
	for ; err == nil && count > 1; count-- {
		if err = Pause(ctx, clickGap); err == nil {
			err = s.desktop.display.Click(s.aim(button))
		}
	}
	return err
}

// clicks says how each click is made.
var clicks = map[action.Op]struct {
	button Button
	count  int
}{
	action.Click: {LeftButton, 1}, action.DoubleClick: {LeftButton, 2}, action.TripleClick: {LeftButton, 3},
	action.RightClick: {RightButton, 1}, action.MiddleClick: {MiddleButton, 1},
	action.BackClick: {BackButton, 1}, action.ForwardClick: {ForwardButton, 1},
}

func clicksLeft(op action.Op) bool { return clicks[op].button == LeftButton }

func multiClick(op action.Op) bool { return clicks[op].count > 1 }

func (s *scene) aim(button Button) Press {
	return Press{Button: button, At: s.action.At, Window: s.receiver(), Held: s.action.Held}
}

func (s *scene) turnWheel(ctx context.Context, notches int, back, forward Button) error {
	button := forward
	if notches < 0 {
		button, notches = back, -notches
	}
	for range notches {
		if err := errors.Join(s.desktop.display.Click(s.aim(button)), context.Cause(ctx)); err != nil {
			return err
		}
	}
	return nil
}

// awaitActivation keeps the next step's text out of the window that had the keyboard before.
func (s *scene) awaitActivation(ctx context.Context) {
	const patience = 500 * time.Millisecond
	if w := s.receiver(); w.ID == s.Focus || !w.TakesFocus() {
		return
	}
	for giveUp := time.Now().Add(patience); time.Now().Before(giveUp); {
		if now, err := s.desktop.display.FocusWindow(); err != nil || now.ID != s.Focus || Pause(ctx, pollInterval/5) != nil {
			return
		}
	}
}
