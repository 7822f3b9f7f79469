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
)

// typeText sends one character at a time and watches each arrive, so that it
// stops when the focus moves: on a button, the next space would be a press.
func (s *scene) typeText(ctx context.Context, lastCheck func() error) (_ action.Delivery, err error) {
	keyboard := &s.desktop.keyboard
	if s.typed == nil {
		if s.typed, err = watchField(ctx, s.Field); err != nil {
			return action.NotDelivered, err
		}
	}
	watch := s.typed
	text := []rune(s.action.Text)
	stopped := func(sent int, cause error) (action.Delivery, error) {
		return action.DeliveryUncertain, fmt.Errorf("typing stopped after %d of %d characters: %w", sent, len(text), cause)
	}
	symbols := make([]x11.Symbol, len(text))
	for i, r := range text {
		symbols[i] = x11.SymbolOfRune(r)
	}
	check := lastCheck
	for i, r := range text {
		delivery, err := action.NotDelivered, errors.Join(keyboard.prepare(ctx, symbols[i:]), s.checkTerminal(ctx))
		if err == nil {
			delivery, err = s.strike(func() (x11.Stroke, error) { return keyboard.Type(symbols[i]) }, check, s.desktop.display.Strike)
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
			keyboard.sent(symbols[i], s.window)
		}
		if err == nil && !echoed && !watch.reports && s.mustEcho {
			return stopped(i+1, &screenstate.Change{Reason: action.TargetChanged, What: "the focus may have left the field"})
		}
		if err == nil && !echoed && watch.reports && keyboard.OnLoan(symbols[i]) {
			return stopped(i, errors.New("the field did not take a character that the keyboard layout lacks"))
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

// TypeMore carries on with a text that Send began, under the same checks as its later characters.
func (s *scene) TypeMore(ctx context.Context, text string, commit func() error) (_ action.Delivery, err error) {
	defer s.desktop.explain(&err)
	if s.Field != nil {
		if s.typed.state, err = s.Field.State(ctx); err != nil {
			return action.NotDelivered, err
		}
	}
	if s.typed.lostFocus() {
		return action.NotDelivered, &screenstate.Change{Reason: action.TargetChanged, What: "the focus left the field"}
	}
	s.action.Text = text
	delivery, err := s.typeText(ctx, func() error { return errors.Join(s.checkKeyboardWindow(), commit()) })
	next := s.desktop.loadHistory()
	next.Time, next.Settled = time.Now(), delivery == action.DeliveredVerified
	return delivery, errors.Join(err, s.desktop.saveHistory(next))
}

// checkKeyboardWindow overlooks the window's own popups, since typing opens completions.
func (s *scene) checkKeyboardWindow() error {
	// The usual case, which needs no description of the window.
	if display := s.desktop.display; !s.diverted && display.FocusIsWithin(s.window) {
		if keyboardGrabbed, _, err := display.Grabs(); err != nil || !keyboardGrabbed {
			return err
		}
	}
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
	// reports is set once a character has shown.
	reports bool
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
		echoed = w.state != before && (w.state.Previous == string(r) || w.state.Caret > before.Caret)
		if echoed || !w.state.Focused || time.Now().After(giveUp) {
			break
		}
		if err := pause(ctx, time.Millisecond); err != nil {
			return false, err
		}
	}
	w.exact = w.exact && echoed && w.state.Previous == string(r)
	if w.missed++; echoed {
		w.missed, w.reports = 0, true
	}
	return echoed, nil
}
