package desktop

import (
	"context"
	"errors"
	"fmt"
	"time"

	"guard/action"
	"guard/internal/desktop/atspi"
	"guard/internal/desktop/x11"
	"guard/screenstate"
)

const (
	// echoPatience is how long a character may take to show in its field.
	echoPatience = time.Second
	// After this many characters in a row fail to show, the field is taken not to report them.
	maxMissedEchoes = 2
	// borrowedKeyPace lets an application read the keymap before it changes again.
	borrowedKeyPace = 15 * time.Millisecond
)

func (s *scene) pressChord(ctx context.Context, lastCheck func() error) (action.Delivery, error) {
	keyboard := s.desktop.display.Keyboard()
	delivery, err := s.atomically(lastCheck, func() error { return keyboard.Chord(s.action.Chord) })
	return delivery, errors.Join(err, restore(ctx, keyboard))
}

func restore(ctx context.Context, keyboard *x11.Keyboard) error {
	if keyboard.Borrowed() {
		_ = pause(ctx, settleTime) // an interruption only cuts the wait short
	}
	return keyboard.Restore()
}

// typeText sends one character at a time and watches each arrive, so that it
// stops when the focus moves: on a button, the next space would be a press.
func (s *scene) typeText(ctx context.Context, lastCheck func() error) (_ action.Delivery, err error) {
	keyboard := s.desktop.display.Keyboard()
	defer func() { err = errors.Join(err, restore(ctx, keyboard)) }()
	watch, err := watchField(ctx, s.Field)
	if err != nil {
		return action.NotDelivered, err
	}
	text := []rune(s.action.Text)
	stopped := func(sent int, cause error) (action.Delivery, error) {
		return action.DeliveryUncertain, fmt.Errorf("typing stopped after %d of %d characters: %w", sent, len(text), cause)
	}
	check := lastCheck
	for i, r := range text {
		delivery, err := s.atomically(check, func() error { return keyboard.Rune(r) })
		if err != nil && i == 0 {
			return delivery, err
		}
		if err != nil {
			return stopped(i, err)
		}
		check = func() error { return errors.Join(context.Cause(ctx), s.checkKeyboardWindow()) }
		last := i == len(text)-1
		echoed, err := watch.await(ctx, r, last || text[i+1] == ' ')
		if !echoed && keyboard.Borrowed() {
			err = errors.Join(err, pause(ctx, borrowedKeyPace))
		}
		if err == nil && !last && watch.lostFocus() {
			err = &screenstate.Change{Reason: action.TargetChanged, What: "the focus left the field"}
		}
		if err != nil {
			return stopped(i+1, err)
		}
	}
	if watch.exact {
		return action.DeliveredVerified, nil
	}
	return action.DeliveredUnverified, nil
}

// checkKeyboardWindow overlooks the window's own popups, since typing opens completions.
func (s *scene) checkKeyboardWindow() error {
	now, err := s.desktop.locateKeyboard()
	if err == nil && (now.window.ID != s.window.ID || now.diverted != s.diverted) {
		return &screenstate.Change{Reason: action.WindowChanged, What: "the keyboard focus moved to another window"}
	}
	return err
}

// fieldWatch follows a field, if there is one, as text arrives in it.
type fieldWatch struct {
	field  *atspi.Field
	state  atspi.FieldState
	missed int
	// exact holds while every character has been read back.
	exact bool
}

func watchField(ctx context.Context, field *atspi.Field) (*fieldWatch, error) {
	w := &fieldWatch{field: field, exact: field != nil}
	if field == nil {
		return w, nil
	}
	var err error
	w.state, err = field.State(ctx)
	return w, err
}

func (w *fieldWatch) lostFocus() bool { return w.field != nil && !w.state.Focused }

// await waits for a character to show. In a field that does not report its
// text, it waits only at the end of a word.
func (w *fieldWatch) await(ctx context.Context, r rune, endsWord bool) (echoed bool, err error) {
	if w.field == nil {
		return false, nil
	}
	patience := echoPatience
	if w.missed >= maxMissedEchoes {
		if patience = 0; endsWord {
			patience = settleTime
		}
	}
	before := w.state
	for giveUp := time.Now().Add(patience); ; {
		if w.state, err = w.field.State(ctx); err != nil {
			return false, err
		}
		// A selection vanishes before the character that replaces it arrives.
		echoed = w.state != before && (w.state.Previous == string(r) || w.state.Caret == before.Caret+1)
		if echoed || !w.state.Focused || time.Now().After(giveUp) {
			break
		}
		if err := pause(ctx, time.Millisecond); err != nil {
			return false, err
		}
	}
	w.exact = w.exact && echoed && w.state.Previous == string(r)
	if w.missed++; echoed {
		w.missed = 0
	}
	return echoed, nil
}
