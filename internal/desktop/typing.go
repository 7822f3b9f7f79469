package desktop

import (
	"context"
	"errors"
	"fmt"
	"time"

	"guard/action"
)

// typeText sends one character at a time and watches each arrive, so that it
// stops when the focus moves: on a button, the next space would be a press.
func (s *scene) typeText(ctx context.Context, lastCheck func() error) (_ action.Delivery, err error) {
	keyboard := s.desktop.keyboard
	if s.typed == nil {
		if err := keyboard.Begin(ctx, true); err != nil {
			return action.NotDelivered, err
		}
		if s.typed, err = watchField(ctx, s.Field, s.Finding.Target); err != nil {
			return action.NotDelivered, err
		}
	}
	watch := s.typed
	text := []rune(s.action.Text)
	stopped := func(sent int, cause error) (action.Delivery, error) {
		return action.DeliveryUncertain, fmt.Errorf("typing stopped after %d of %d characters: %w", sent, len(text), cause)
	}
	keys := make([]Key, len(text))
	for i, r := range text {
		keys[i] = Key{Char: r}
	}
	check := lastCheck
	for i, r := range text {
		delivery, err := action.NotDelivered, errors.Join(keyboard.Prepare(ctx, s.Window, keys[i:]), s.checkTerminal(ctx))
		if err == nil {
			delivery, err = s.strike(keys[i], check)
		}
		if err != nil && i == 0 {
			return delivery, err
		}
		if err != nil {
			return stopped(i, err)
		}
		check = func() error { return errors.Join(context.Cause(ctx), s.checkKeyboardWindow()) }
		last := i == len(text)-1
		echoed, err := watch.await(ctx, r, last || text[i+1] == ' ')
		if !echoed {
			keyboard.Unseen(keys[i])
		}
		if err == nil && !echoed && !watch.reports && s.mustEcho {
			return stopped(i+1, targetChanged("the focus may have left the field"))
		}
		if err == nil && !watch.tookAsTyped(r, echoed, text[i+1:]) && !watch.lostFocus() {
			err = s.checkCharacter(ctx, echoed)
		}
		if err == nil {
			err = watch.checkOwedPoint(ctx, r)
		}
		if err == nil && !last && watch.lostFocus() {
			err = targetChanged("the focus left the field")
		}
		if err != nil {
			return stopped(i+1, err)
		}
	}
	if err := keyboard.AwaitUnseen(ctx, s.Window); err != nil {
		return action.DeliveryUncertain, err
	}
	if watch.exact {
		return action.DeliveredVerified, nil
	}
	return action.DeliveredUnverified, nil
}

// TypeMore carries on with a text that Send began, under the same checks as its later characters.
func (s *scene) TypeMore(ctx context.Context, text string, commit func() error) (_ action.Delivery, err error) {
	defer s.desktop.explain(&err)
	if s.Field != nil {
		if s.typed.state, err = s.Field.State(ctx); err != nil {
			return action.NotDelivered, err
		}
	}
	if s.typed.lostFocus() {
		return action.NotDelivered, targetChanged("the focus left the field")
	}
	s.action.Text = text
	delivery, err := s.typeText(ctx, func() error { return errors.Join(s.checkKeyboardWindow(), commit()) })
	next := s.desktop.loadHistory()
	next.Time, next.Settled = time.Now(), delivery == action.DeliveredVerified
	return delivery, errors.Join(err, s.desktop.saveHistory(next))
}

// checkKeyboardWindow overlooks the window's own popups, since typing opens completions.
func (s *scene) checkKeyboardWindow() error {
	if !s.Diverted && s.desktop.display.KeysReach(s.Window) {
		return nil
	}
	now, err := s.desktop.display.PlaceOfKeys()
	if err == nil && (now.Window.ID != s.Window.ID || now.Diverted != s.Diverted) {
		return windowChanged("the keyboard focus moved to another window")
	}
	return err
}
