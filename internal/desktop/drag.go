package desktop

import (
	"context"
	"errors"
	"image"
	"time"

	"guard/action"
)

// route lists the points that a pointer operation visits.
func route(a action.Action) []image.Point {
	points := []image.Point{a.At}
	if a.Op != action.Drag {
		return points
	}
	if a.Via != nil {
		points = append(points, *a.Via...)
	}
	return append(points, a.To)
}

// drag cannot run in one Exclusively, since applications follow it as it goes. So
// each end is checked in one of its own.
func (s *scene) drag(ctx context.Context, lastCheck func() error) (_ action.Delivery, err error) {
	display := s.desktop.display
	button, err := display.Drag(s.aim(LeftButton), s.action.To)
	if err != nil {
		return action.NotDelivered, err
	}
	defer func() { err = errors.Join(err, button.Close()) }()
	delivery, err := s.atomically(lastCheck, func() error {
		if err := errors.Join(display.MoveTo(s.action.At), display.Activate(s.receiver())); err != nil {
			return err
		}
		return button.Press()
	})
	if err != nil {
		return delivery, err
	}
	if err = s.glide(ctx); err == nil {
		err = s.checkDropControl(ctx)
	}
	if err == nil {
		err = display.Exclusively(func() error {
			if err := errors.Join(context.Cause(ctx), s.checkDropWindow()); err != nil {
				return err
			}
			return button.Release()
		})
	}
	if err != nil {
		return action.DeliveryUncertain, err
	}
	return action.DeliveredUnverified, nil
}

func (s *scene) glide(ctx context.Context) error {
	const leastStrides, longest = 16, 2 * time.Second
	points := route(s.action)
	legs := len(points) - 1
	strides := max(1, leastStrides/legs)
	pace := min(pollInterval, longest/time.Duration(legs))
	for leg, from := range points[:legs] {
		for i := 1; i <= strides; i++ {
			if err := Pause(ctx, pace); err != nil {
				return err
			}
			if err := s.desktop.display.MoveTo(from.Add(points[leg+1].Sub(from).Mul(i).Div(strides))); err != nil {
				return err
			}
		}
	}
	// The window beneath has to answer that it takes the drop.
	return Pause(ctx, SettleTime)
}

// checkDropControl has the gate judge what the drag has brought under its end.
func (s *scene) checkDropControl(ctx context.Context) error {
	if s.Finding.Target.Role == "title bar" || s.drop.Handle == "" {
		return nil
	}
	now, err := s.desktop.inspect(ctx, s.drop.Place, Query{Point: &s.action.To})
	if err != nil {
		return err
	}
	if s.judge == nil || !s.judge.MayDrop(s.Finding.Target, now.Target) {
		return targetChanged("a riskier control came under the end of the drag, so the drag was cancelled")
	}
	return nil
}

func (s *scene) checkDropWindow() error {
	now, err := s.desktop.display.DropWindow(s.action.To)
	if err != nil {
		return err
	}
	movedItself := s.Finding.Target.Role == "title bar" && now.ID == s.Window.ID
	if judged := s.drop.receiver(); !movedItself && (now.ID != judged.ID || now.Bounds != judged.Bounds) {
		return windowChanged("the window at the end of the drag changed, so the drag was cancelled")
	}
	return nil
}
