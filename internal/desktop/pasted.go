package desktop

import (
	"context"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"guard/action"
	"guard/risk"
)

// Pasted text can be edited, left in another tab, or brought back by Undo. So once a program's location
// field may have been pasted into, what it holds counts as pasted unless it is seen to be something
// else: nothing, the page's own address, or what has been typed over one of these or over everything.

// pasting is a program whose location field may have been pasted into. It holds no text.
type pasting struct {
	PID int `json:"pid"`
	// Field is the handle of the location field that last had a step.
	Field string `json:"field,omitempty"`
	// Typed is set while that holds nothing pasted, and Fresh from a paste, Undo or Redo until the next step.
	Typed bool `json:"typed,omitempty"`
	Fresh bool `json:"fresh,omitempty"`
}

// pastedAddress is what a step has to do with pasted text in a location field.
type pastedAddress struct {
	holdsPasted bool
	// after, if not nil, is the program's record once the step has been sent.
	after *pasting
	// room, if not 0, is how long the field may be after a step that types over it.
	room int
}

var (
	remoteAddress = regexp.MustCompile(`^\s*(?i:[a-z][a-z0-9+.-]*://[^/]|//|\\\\)`)
	addressFrills = regexp.MustCompile(`^(https?://)?(www\.)?|/$`)
)

func (s *scene) lookAtAddress(ctx context.Context, t action.Target) {
	a, before := s.action, s.previous.pastingIn(s.Window.PID)
	switch {
	case !risk.MayFillAddress(a, t):
		if before.PID != 0 && a.Op != action.Move && a.Op != action.Scroll {
			s.followPasting(ctx, t, before)
		}
	case s.drop != nil:
		s.clipboards.after = &pasting{PID: s.drop.Window.PID, Field: s.drop.Handle, Fresh: true}
	case risk.IsLocationField(t):
		s.clipboards.after = &pasting{PID: s.Window.PID, Field: s.Handle, Fresh: true}
	default:
		s.clipboards.after = &pasting{PID: s.Window.PID, Fresh: true}
	}
}

// followPasting is for a step in a program that has been pasted into.
func (s *scene) followPasting(ctx context.Context, t action.Target, before pasting) {
	a, c, inBrowser := s.action, &s.clipboards, risk.Browser.Has(t.App)
	inField, follows := risk.IsLocationField(t) && !t.FocusUnsure, risk.MayFollowAddress(a, t)
	// Firefox's suggestions lie over the page, which is all that a point there finds.
	// Chromium's are a bare panel until they have loaded.
	mayBeSuggestion := t.Origin != "" || t.Blind != "" || t.Role == "panel"
	overPage := !follows && !inField && inBrowser && (a.Op.Clicks() || a.Op == action.Drag) && mayBeSuggestion
	undoes := a.Op == action.Key && slices.Contains([]string{"z", "y"}, a.Chord.Key) && !a.Chord.Types()
	c.after = &pasting{PID: before.PID, Field: before.Field, Fresh: undoes}
	switch {
	case inField:
		c.after.Field = s.Handle
	case !follows && !overPage:
		c.after.Typed = before.Typed && (a.Op == action.Focus || !a.Op.Points() && edits(a)) // as among the suggestions
		return
	default:
		// A paste from a menu did not say which field it was for.
		if focus, err := s.readFocus(ctx); err == nil && risk.IsLocationField(focus.Target) {
			c.after.Field = focus.Handle
		}
	}
	entry, err := s.entry(ctx, c.after.Field)
	if overPage && !entry.InUse {
		return
	}
	follows = overPage || follows && (inBrowser || inField && err != nil || remoteAddress.MatchString(entry.Text))
	typed := before.Typed && before.Field == c.after.Field
	if !typed && err == nil && (entry.Text == "" || entry.Unselected == 0 && replaces(a) || s.isPageAddress(ctx, entry.Text)) {
		// A field that has yet to show a paste looks just the same.
		typed = !before.Fresh || replaces(a)
		if replaces(a) {
			c.room = entry.Unselected + max(1, utf8.RuneCountInString(a.Text))
		}
	}
	c.holdsPasted = follows && !typed
	c.after.Typed = inField && (typed && edits(a) || a.Op == action.SetValue)
}

// replaces is true of input that takes the place of the selected text.
func replaces(a action.Action) bool {
	return a.Op == action.Type || a.Op == action.Key && a.Chord.Types()
}

// edits is true of input that brings nothing into a field but what it types.
func edits(a action.Action) bool {
	keys := []string{"BackSpace", "Delete", "Left", "Right", "Home", "End", "Up", "Down"}
	isEditingKey := slices.Contains(keys, a.Chord.Key) && a.Chord.Mods&^(action.Ctrl|action.Shift) == 0
	return replaces(a) || clicksLeft(a.Op) || a.Op == action.Key && (isEditingKey || a.Chord.String() == "ctrl+a")
}

func (s *scene) entry(ctx context.Context, handle string) (Entry, error) {
	tree, err := s.desktop.controlTree(ctx)
	if err != nil {
		return Entry{}, err
	}
	return tree.Entry(ctx, handle)
}

func (s *scene) isPageAddress(ctx context.Context, text string) bool {
	tree, err := s.desktop.controlTree(ctx)
	if err != nil || !risk.Browser.Has(s.Finding.Target.App) {
		return false
	}
	bare := func(address string) string { return addressFrills.ReplaceAllString(strings.TrimSpace(address), "") }
	pages := tree.Addresses(ctx, Query{Window: s.Window})
	return slices.ContainsFunc(pages, func(page string) bool { return bare(page) == bare(text) })
}

func (h history) pastingIn(pid int) pasting {
	if i := slices.IndexFunc(h.Pastings, func(p pasting) bool { return p.PID == pid }); i >= 0 {
		return h.Pastings[i]
	}
	return pasting{}
}

// pastingsAfter is the record that a step leaves. Until it has been sent, nothing counts as typed.
func (s *scene) pastingsAfter(ctx context.Context, sent bool) []pasting {
	c := s.clipboards
	if c.after == nil {
		return s.previous.Pastings
	}
	after := *c.after
	if after.Typed = after.Typed && sent; after.Typed && c.room > 0 {
		entry, err := s.entry(ctx, after.Field)
		after.Typed = err == nil && entry.Unselected <= c.room
	}
	if sent && after.Fresh && risk.Browser.Has(s.Finding.Target.App) {
		_ = s.desktop.keyboard.AwaitHandled(ctx, s.Window) // so that the next step sees the paste; if it does not, Fresh covers it
	}
	return append(slices.DeleteFunc(slices.Clone(s.previous.Pastings), func(p pasting) bool {
		_, err := os.Stat(fmt.Sprint("/proc/", p.PID))
		return p.PID == after.PID || err != nil
	}), after)
}
