package desktop

import (
	"context"
	"errors"
	"fmt"
	"time"

	"guard/action"
	"guard/internal/desktop/x11"
)

// clickGap keeps two presses from sharing a timestamp, which Chromium takes for one.
const clickGap = 10 * time.Millisecond

// inject sends the step's input, beginning under the same server grab as lastCheck.
func (s *scene) inject(ctx context.Context, lastCheck func() error) (action.Delivery, error) {
	if s.deed != nil {
		return s.atomically(lastCheck, s.deed)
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

// atomically runs check and then send while no other client can act.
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
		if err := s.turnWheel(ctx, a.Notches.Y, x11.WheelUp, x11.WheelDown); err != nil {
			return err
		}
		return s.turnWheel(ctx, a.Notches.X, x11.WheelLeft, x11.WheelRight)
	}
	button, count := clicksOf(a.Op)
	if count == 0 {
		return fmt.Errorf("this desktop cannot send %s", a.Op)
	}
	if err := s.desktop.display.Activate(s.receiver()); err != nil {
		return err
	}
	err := s.click(button)
	for ; err == nil && count > 1; count-- {
		if err = pause(ctx, clickGap); err == nil {
			err = s.click(button)
		}
	}
	return err
}

func clicksOf(op action.Op) (button x11.Button, count int) {
	switch op {
	case action.Click:
		return x11.Left, 1
	case action.DoubleClick:
		return x11.Left, 2
	case action.TripleClick:
		return x11.Left, 3
	case action.RightClick:
		return x11.Right, 1
	case action.MiddleClick:
		return x11.Middle, 1
	case action.BackClick:
		return x11.Back, 1
	case action.ForwardClick:
		return x11.Forward, 1
	default:
		return 0, 0
	}
}

func clicksLeft(op action.Op) bool {
	button, _ := clicksOf(op)
	return button == x11.Left
}

func multiClick(op action.Op) bool {
	_, count := clicksOf(op)
	return count > 1
}

func (s *scene) aim(button x11.Button) x11.Aim {
	return x11.Aim{Button: button, At: s.action.At, Window: s.receiver(), Held: s.action.Held}
}

func (s *scene) click(button x11.Button) error {
	stroke, err := s.desktop.display.Click(s.aim(button))
	if err != nil {
		return err
	}
	return s.desktop.display.Strike(stroke)
}

func (s *scene) turnWheel(ctx context.Context, notches int, back, forward x11.Button) error {
	button := forward
	if notches < 0 {
		button, notches = back, -notches
	}
	for range notches {
		if err := errors.Join(s.click(button), context.Cause(ctx)); err != nil {
			return err
		}
	}
	return nil
}

// awaitActivation keeps the next step's text out of the window that had the keyboard before.
func (s *scene) awaitActivation(ctx context.Context) {
	const patience = 500 * time.Millisecond
	if w := s.receiver(); w.ID == s.focus || w.Kind != x11.Normal && w.Kind != x11.Dialog {
		return
	}
	for giveUp := time.Now().Add(patience); time.Now().Before(giveUp); {
		if now, err := s.desktop.display.FocusWindow(); err != nil || now.ID != s.focus || pause(ctx, pollInterval/5) != nil {
			return
		}
	}
}
