package desktop

import (
	"cmp"
	"context"
	"errors"
	"image"
	"slices"
	"time"

	"guard/action"
	"guard/screenstate"
)

// sendApproved sends at the first moment at which the screen is what the person saw.
func (s *scene) sendApproved(ctx context.Context, approved screenstate.State, commit func() error) (action.Delivery, error) {
	approved, err := s.probeHover(ctx, approved)
	if err != nil {
		return action.NotDelivered, err
	}
	var delivery action.Delivery
	err = s.whileRepainting(ctx, func() (mayRetry bool, err error) {
		delivery, err = s.tryApproved(ctx, approved, commit)
		return delivery == action.NotDelivered, err
	})
	return delivery, err
}

// whileRepainting repeats an attempt that finds the screen changed, to give it time to repaint after the prompt.
func (s *scene) whileRepainting(ctx context.Context, attempt func() (mayRetry bool, err error)) error {
	for giveUp, try := time.Now().Add(repaintPatience), 0; ; try++ {
		lastTry := time.Now().After(giveUp)
		mayRetry, err := attempt()
		change, changed := errors.AsType[*screenstate.Change](err)
		if !changed || !mayRetry || change.Reason != action.ScreenChanged && change.Reason != action.TargetChanged || lastTry {
			return err
		}
		// GTK draws a dashed line differently when it repaints only what the prompt covered.
		if try%4 == 1 {
			s.desktop.display.Repaint(s.Window)
		}
		if err := errors.Join(s.restorePointer(), Pause(ctx, 2*pollInterval)); err != nil {
			return err
		}
	}
}

// probeHover visits the point, to find a control that shows only under the
// pointer: the person has not seen it. It gives the state to compare with afterwards.
func (s *scene) probeHover(ctx context.Context, approved screenstate.State) (screenstate.State, error) {
	t := s.Finding.Target
	// A toolkit's menu would not forget the visit: it selects what the pointer passes.
	inMenu := s.inPopup() && t.Origin == ""
	if !s.action.Op.Points() || s.Handle == "" || inMenu || s.pointer == s.action.At {
		return approved, nil
	}
	// A toolkit's control may never look quite the same again. So where it is a small
	// part of the window, and the facts name it, its own pixels are compared before the visit.
	area := func(box image.Rectangle) int { return box.Dx() * box.Dy() }
	small := 4*area(t.Bounds) < area(s.Window.Bounds)
	staysThere := t.Origin == "" && t.Name != "" && !t.Editable && len(approved.Controls) > 0 && small
	if staysThere {
		err := s.whileRepainting(ctx, func() (bool, error) {
			now, err := s.refresh(approved)
			if err == nil {
				err = screenstate.Compare(approved, now)
			}
			return true, err
		})
		if err != nil {
			return approved, err
		}
		approved.Transient = append(slices.Clone(approved.Transient), t.Bounds)
	}
	if err := s.hover(ctx, stillTime); err != nil {
		return approved, err
	}
	now, err := s.read(ctx, false)
	if err == nil {
		before, after := screenstate.State{Target: s.control()}, screenstate.State{Target: now.control()}
		err = cmp.Or(s.Place.compare(now.Place), screenstate.Compare(before, after))
	}
	if err != nil || staysThere {
		return approved, err // after an error the pointer stays too, so that another try is judged on what it reveals
	}
	return approved, s.restorePointer()
}

func (s *scene) tryApproved(ctx context.Context, approved screenstate.State, commit func() error) (action.Delivery, error) {
	state, _, err := s.observe(ctx)
	if err == nil {
		err = cmp.Or(screenstate.Compare(approved, state), s.checkFiles(ctx))
	}
	if err != nil {
		return action.NotDelivered, err
	}
	return s.inject(ctx, func() error {
		final, err := s.refresh(state)
		if err != nil {
			return err
		}
		if err := screenstate.Compare(approved, final); err != nil {
			return err
		}
		return commit()
	})
}

// restorePointer brings back the hover that the capture showed.
func (s *scene) restorePointer() error {
	if pointer, err := s.desktop.display.Pointer(); err != nil || pointer == s.pointer {
		return err
	}
	return s.desktop.moveTo(s.pointer)
}
