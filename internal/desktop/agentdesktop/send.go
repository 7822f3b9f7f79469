package agentdesktop

import (
	"context"
	"errors"
	"slices"
	"time"

	"guard/action"
	"guard/screenstate"
)

// Send checks the scene again, and runs the step's command. The program cannot
// hold the screen still, so the time that it takes to start is unguarded.
func (s *scene) Send(ctx context.Context, approved *screenstate.State, commit func() error) (action.Delivery, error) {
	var err error
	if approved != nil {
		err = s.awaitApproved(ctx, *approved)
	} else {
		_, err = s.lookAgain(ctx)
	}
	if err == nil && s.action.Op == action.SetValue && s.order.Command.Name == "press" {
		err = s.requireClipboard(ctx, s.action.Text)
	}
	if err != nil {
		return action.NotDelivered, err
	}
	return s.carry(ctx, approved != nil, func() (action.Delivery, error) { return s.run(ctx, commit) })
}

func (s *scene) run(ctx context.Context, commit func() error) (action.Delivery, error) {
	if err := commit(); err != nil || s.order.OnlyAsks {
		return action.NotDelivered, err
	}
	reply, err := s.desktop.program.call(ctx, s.order.command(s.action, s.sight.target.App))
	if err != nil {
		return action.DeliveryUncertain, err
	}
	s.desktop.sent = reply
	if !reply.OK {
		err = &Failure{Reply: reply, Acting: true}
	}
	return deliveryOf(reply), err
}

// awaitApproved returns at the first moment at which the screen is what the person saw.
func (s *scene) awaitApproved(ctx context.Context, approved screenstate.State) error {
	mayRefocus := s.sight.window.Focused
	for giveUp := time.Now().Add(repaintPatience); ; {
		lastTry := time.Now().After(giveUp)
		now, err := s.observe(ctx)
		if err == nil {
			err = screenstate.Compare(approved, now.State)
		}
		if _, changed := errors.AsType[*screenstate.Change](err); !changed || lastTry {
			return err
		}
		if mayRefocus && s.returnFocus(ctx) {
			mayRefocus, giveUp = false, time.Now().Add(repaintPatience)
		}
		select {
		case <-time.After(pollInterval):
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}

// returnFocus gives the window back the focus that the prompt took, since an
// inactive window also greys its selection and toolbar. It reports whether it tried.
func (s *scene) returnFocus(ctx context.Context) bool {
	w := s.sight.window
	windows, err := s.reader.windows(ctx, w.App)
	i := slices.IndexFunc(windows, func(other window) bool { return other.ID == w.ID })
	// Another window of the same application did not get the focus from the prompt.
	if err != nil || i < 0 || slices.ContainsFunc(windows, func(other window) bool { return other.Focused }) {
		return false
	}
	_, _ = s.desktop.program.call(ctx, s.reader.command("focus-window", "window-id", w.ID)) // the next comparison shows whether it worked
	return true
}
