package desktop

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"time"

	"guard/action"
)

// Applications report a move of the focus late, and a busy one looks quiet, so
// waiting proves nothing. After input that should move the focus, the next key
// needs evidence that it did, or its target is marked FocusUnsure.

// focusPatience is how long after the input that evidence is awaited.
const focusPatience = time.Second

// doubt is a move of the focus that nobody has seen yet.
type doubt struct {
	// Window is where the input went; 0 if that is not known.
	Window uint32 `json:"window"`
	// From digests the focus before a key. Any other focus is evidence.
	From string `json:"from,omitempty"`
	// Indents is set for Tab in a text area of Length characters, which may
	// insert white space instead of moving on.
	Indents bool `json:"indents,omitempty"`
	Length  int  `json:"length,omitempty"`
	// Optional is set for an arrow key in a toolkit's own list or view, where it need not
	// move anything, and for Tab among a time's parts. Unlike a browser, a toolkit answers only
	// after it has handled the key, so there waiting does prove something.
	Optional bool `json:"optional,omitempty"`
	// After a click, To is the handle of the field that was clicked, or Not
	// that of the control which should have lost the focus.
	To  string `json:"to,omitempty"`
	Not string `json:"not,omitempty"`
	// Clicked is the handle of a page's control that was clicked. It takes the
	// focus at the press, before its handler has run and perhaps moved it on.
	Clicked string `json:"clicked,omitempty"`
	// Lost is set when one unseen move followed another: seeing a change would
	// not tell which of them it was.
	Lost bool `json:"lost,omitempty"`
	// Nearby is set while only arrow and paging keys are in doubt.
	Nearby bool `json:"nearby,omitempty"`
}

func (s reading) focusDigest() string {
	return fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%s %q %q", s.Handle, s.Target.Selection, s.Target.Status)))
}

func (s *scene) awaitFocus(ctx context.Context) (err error) {
	for giveUp := time.Now().Add(focusPatience - s.previous.age()); s.Unfocused && time.Now().Before(giveUp); {
		if s.reading, err = s.readAfter(ctx, 4*pollInterval); err != nil { // a window that has just come up
			return err
		}
	}
	for usesKeys(s.action.Op) && s.previous.Doubt != nil {
		seen, err := s.sawFocusMove(ctx, *s.previous.Doubt)
		if err != nil || seen {
			return err
		}
		if s.previous.Doubt.Lost || s.previous.age() > focusPatience || time.Now().Before(s.previous.Time) {
			s.Finding.Target.FocusUnsure = true
			return nil
		}
		if s.reading, err = s.readAfter(ctx, 2*pollInterval); err != nil {
			return err
		}
	}
	return nil
}

func (s *scene) sawFocusMove(ctx context.Context, d doubt) (bool, error) {
	switch {
	case d.Window != 0 && d.Window != s.Window.ID:
		return true, nil
	case d.Lost || s.Handle == "":
		return false, nil
	case s.Handle == d.Clicked:
		return !activates(s.action), nil
	case slices.Contains(s.Enclosing, d.To), d.Not != "" && s.Handle != d.Not:
		return true, nil
	case d.To != "" || d.Not != "":
		// A toolbar's button leaves the focus where it was. Text can prove that
		// by showing in the field, if it starts with a character that presses nothing.
		s.mustEcho = s.Field != nil && s.action.Op == action.Type && s.action.Text[0] != ' ' && s.previous.age() > focusPatience
		return s.mustEcho, nil
	case s.focusDigest() != d.From, d.Optional && s.previous.age() > focusPatience:
		return true, nil
	case d.Indents && s.Field != nil:
		field, err := s.Field.State(ctx)
		return field.Length > d.Length && (field.Previous == "\t" || field.Previous == " "), err
	default:
		return false, nil
	}
}

// doubtAfter is the doubt that sending this step leaves.
func (s *scene) doubtAfter(ctx context.Context, approved bool) (*doubt, error) {
	t := s.Finding.Target
	view := slices.IndexFunc(t.Ancestors, func(c action.Control) bool { return c.Role.In(action.Documents) })
	switch op := s.action.Op; {
	case clicksLeft(op) && t.Is(action.KindField) && t.InDocument && view >= 0:
		return &doubt{Window: s.Window.ID, To: s.Enclosing[view]}, nil // whichever part of it takes the focus
	case clicksLeft(op) && t.Is(action.KindField), op == action.Focus && s.Handle != "" && s.action.Verb != ScrollTo:
		return &doubt{Window: s.Window.ID, To: s.Handle}, nil
	case op == action.Click && t.Origin != "":
		return s.doubtAfterPageClick(ctx)
	case op == action.Click:
		return nil, nil
	case !usesKeys(op):
		return s.previous.Doubt, nil
	case t.FocusUnsure && !approved:
		return &doubt{Window: s.Window.ID, Lost: true, Nearby: s.previous.Doubt.Nearby && !leaps(s.action.Chord)}, nil
	case op != action.Key || !movesFocus(s.action.Chord, t):
		return nil, nil
	}
	d := &doubt{Window: s.Window.ID, From: s.focusDigest(), Nearby: !leaps(s.action.Chord)}
	d.Optional = t.Origin == "" && (d.Nearby && !t.Fires() && !t.Editable || t.Role == "spin button")
	if s.action.Chord.Key != "Tab" || !t.Multiline {
		return d, nil
	}
	field, err := s.Field.State(ctx)
	d.Indents, d.Length = true, field.Length
	return d, err
}

// doubtAfterPageClick expects the focus to leave where it is, as it does on any click elsewhere in a page.
func (s *scene) doubtAfterPageClick(ctx context.Context) (*doubt, error) {
	before, err := s.readFocus(ctx)
	t := s.Finding.Target
	isText := !t.Clickable && slices.Contains([]action.Role{"static", "paragraph", "section", "heading", "document web"}, t.Role)
	if err != nil || isText && (before.Handle == "" || before.Handle == s.Handle || before.Target.Role == "document web") {
		return nil, err
	}
	d := &doubt{Window: s.Window.ID, Not: cmp.Or(before.Handle, s.Handle)}
	if !isText {
		d.Clicked = s.Handle
	}
	return d, nil
}

func leaps(chord action.Chord) bool { return chord.Key == "Tab" || chord.Key == "F6" }

// activates is true of input that may press whatever has the focus.
func activates(a action.Action) bool {
	return a.Op == action.Type || a.Chord.Key == "Return" || a.Chord.Key == "space"
}

// keepArrows lists the roles that use arrow and paging keys themselves.
var keepArrows = []action.Role{"slider", "spin button", "scroll bar", "combo box"}

func movesFocus(chord action.Chord, t action.Target) bool {
	if t.Role == "terminal" || t.InDocument && chord.Key != "F6" && !t.Multiline {
		return false
	}
	switch chord.Key {
	case "Tab", "F6":
		return true
	case "Up", "Down":
		if t.Editable {
			// GTK leaves a one-line field by them; a page does not.
			return !t.Multiline && t.Origin == "" && t.Role == "text"
		}
	case "Left", "Right", "Home", "End", "Page_Up", "Page_Down":
	default:
		return false
	}
	scrolls := t.Role.In(action.Documents) || t.Origin != "" && t.Role == "link"
	return !t.Editable && !scrolls && !slices.Contains(keepArrows, t.Role)
}
