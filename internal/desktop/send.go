package desktop

import (
	"cmp"
	"context"
	"errors"
	"image"
	"slices"
	"time"

	"guard/action"
	"guard/risk"
	"guard/screenstate"
)

// Send pastes only the files that were judged, and notes where the step leaves a file manager or a chooser.
func (s *scene) Send(ctx context.Context, approved *screenstate.State, commit func() error) (action.Delivery, error) {
	if p := s.picked.peeked; p != nil && p.forms != nil && p.err == nil {
		if now, err := s.desktop.peek(ctx, p.forms); err != nil || now != p.text {
			return action.NotDelivered, cmp.Or(err, ErrClipboardChanged)
		}
	}
	delivery, err := s.send(ctx, approved, commit)
	if delivery != action.NotDelivered && s.picked.visit != nil {
		err = errors.Join(err, s.desktop.noteVisit(*s.picked.visit))
	}
	return delivery, err
}

// send rechecks the scene and sends its input.
func (s *scene) send(ctx context.Context, approved *screenstate.State, commit func() error) (_ action.Delivery, err error) {
	defer s.desktop.explain(&err)
	if err := s.desktop.takeSeat(); err != nil {
		return action.NotDelivered, err
	}
	if err := s.checkDocument(ctx); err != nil {
		return action.NotDelivered, err
	}
	next := history{Time: time.Now(), Op: s.action.Op, At: s.action.At, Pressed: s.previous.Pressed}
	next.Pastings = s.pastingsAfter(ctx, false)
	if op := s.action.Op; clicksLeft(op) || op == action.Drag {
		next.Pressed = &s.action.At
	}
	if next.Doubt, err = s.doubtAfter(ctx, approved != nil); err != nil {
		return action.NotDelivered, err
	}
	// Noted beforehand, so that a crash cannot hide the input from the next step.
	if err := s.desktop.saveHistory(next); err != nil {
		return action.NotDelivered, err
	}
	delivery, err := s.sendWithClipboards(ctx, approved != nil, commit, func(commit func() error) (action.Delivery, error) {
		defer func() { next.Time = time.Now() }()
		if approved == nil {
			return s.sendOrdinary(ctx, commit)
		}
		return s.desktop.betweenTouches(ctx, func() (action.Delivery, error) { return s.sendApproved(ctx, *approved, commit) })
	})
	next.Settled, next.Pastings = delivery == action.DeliveredVerified, s.pastingsAfter(ctx, err == nil)
	if delivery == action.NotDelivered {
		next = s.previous
	}
	return delivery, errors.Join(err, s.desktop.saveHistory(next))
}

func (s *scene) sendOrdinary(ctx context.Context, commit func() error) (action.Delivery, error) {
	if err := s.recheck(ctx); err != nil {
		return action.NotDelivered, err
	}
	return s.inject(ctx, func() error {
		if err := s.checkPlace(); err != nil {
			return err
		}
		return commit()
	})
}

// recheck is the cheap check of a step that nobody was asked about: same window, same control.
func (s *scene) recheck(ctx context.Context) error {
	switch op := s.action.Op; {
	case op == action.Move || op == action.Scroll:
		return nil
	case op == action.Click && risk.Selects(s.Finding.Target):
		if err := s.outlastDoubleClick(ctx); err != nil {
			return err
		}
	}
	// GTK takes an early release for the end of the click that opened the menu.
	const menuGrace = 550 * time.Millisecond
	if s.previous.Op == action.RightClick && s.action.Op.Points() && s.inPopup() {
		if err := Pause(ctx, menuGrace-s.previous.age()); err != nil {
			return err
		}
	}
	if s.action.Op.Points() {
		if err := s.hover(ctx, 0); err != nil {
			return err
		}
	}
	// What a person has changed meanwhile is refused under its own name.
	if err := s.desktop.seat.Check(); err != nil {
		return err
	}
	now, err := s.read(ctx, false)
	if err != nil {
		return err
	}
	if err := s.compare(now); err != nil {
		return err
	}
	return s.checkFiles(ctx)
}

// hover goes to the point ahead of the recheck, since a row may grow a Delete
// button just where the pointer arrives. It stays for at least dwell.
func (s *scene) hover(ctx context.Context, dwell time.Duration) error {
	if pointer, err := s.desktop.display.Pointer(); err != nil || pointer == s.action.At {
		return err
	}
	if err := s.checkPlace(); err != nil {
		return err
	}
	if err := s.desktop.moveTo(s.action.At); err != nil {
		return err
	}
	if s.Finding.Target.Origin != "" {
		dwell = SettleTime
	}
	return Pause(ctx, dwell)
}

func (s *scene) checkPlace() error {
	now, err := s.desktop.locate(s.action)
	if err != nil {
		return err
	}
	return s.Place.compare(now)
}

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
