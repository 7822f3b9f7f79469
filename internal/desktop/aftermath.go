package desktop

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"reflect"
	"slices"
	"time"

	"guard/action"
	"guard/risk"
)

// aftermath is what earlier steps were seen to bring up, which a later look could not find out. It holds no typed text.
type aftermath struct {
	// Hints are Query.Hints.
	Hints []string `json:"hints,omitempty"`
	// Chosen are the files that were last picked in a chooser.
	Chosen []string `json:"chosen,omitempty"`
	// Document is the window whose document was last edited by a command, and Forms the dialogs that such commands brought up.
	Document uint32   `json:"document,omitempty"`
	Forms    []uint32 `json:"forms,omitempty"`
	// Before is set for the one step after such a command: the windows that were there already.
	Before []uint32 `json:"before,omitempty"`
	// Classes is Target.After.
	Classes []action.Class `json:"classes,omitempty"`
}

func (d *Desktop) loadAftermath() (a aftermath) {
	data, _ := os.ReadFile(d.state + ".aftermath")
	_ = json.Unmarshal(data, &a) // without it guard only knows less
	return a
}

// isRevising reports whether the step is in a dialog or a popup that an editing command brought up.
func (s *scene) isRevising() bool {
	a, id := s.aftermath, s.receiver().ID
	isNew := len(a.Before) > 0 && !slices.Contains(a.Before, id)
	if risk.RewritesFormulas(s.Finding.Target, s.document.window.Title) {
		return false
	}
	return a.Document != 0 && a.Document == s.document.window.ID && id != a.Document && (isNew || slices.Contains(a.Forms, id))
}

// watchAftermath goes before the input, and what it gives after.
func (s *scene) watchAftermath(ctx context.Context) (note func(action.Delivery) error) {
	const mostHints, mostForms = 16, 8
	next, t := s.aftermath, s.evidence(pixelLabel{})
	if s.action.Op == action.Move || s.action.Op == action.Scroll {
		return func(action.Delivery) error { return nil }
	}
	next.Classes = risk.LeftToConfirm(s.action, t)
	if t.Revising && !slices.Contains(next.Forms, s.receiver().ID) {
		next.Forms = last(mostForms, append(next.Forms, s.receiver().ID))
	}
	if next.Before = nil; s.document.window.ID != 0 && risk.MayRevise(s.action, t) {
		windows, _ := s.desktop.display.Clients() // then no dialog counts as new
		for _, w := range windows {
			next.Before = append(next.Before, w.ID)
		}
		next.Document = s.document.window.ID
	}
	for _, file := range s.picked.files {
		if s.picked.chooser && risk.HasDocuments(t) && (file.Use == action.Opened || file.Use == action.Saved) {
			next.Chosen = last(mostForms, append(next.Chosen, file.Path))
		}
	}
	var listener Listener
	// Typing may bring up completions, and a button a menu. Qt 6 closes a menu that its mnemonic opens while anything listens.
	patience := s.announcingTime(t)
	listens := s.Announces && (patience > 0 || s.action.Op == action.Type || s.action.Op.Clicks() && !t.Role.In(action.MenuItems))
	opensEditor := risk.ProfileOf(t.App).NamesInPlace && !t.InDialog && !t.Is(action.KindOpener) &&
		risk.HandlingOf(s.action, t, "").Has(risk.Renames|risk.Creates)
	if opensEditor {
		listens, patience = true, 2*focusPatience // a new folder is made first
	}
	if tree, err := s.desktop.controlTree(ctx); err == nil && listens {
		listener, _ = tree.Listen(ctx) // then what is announced stays unknown
	}
	// Only what is open, and an arrow's own list, are sure to be where they were.
	if !s.inPopup() && (s.action.Op.Points() || leaps(s.action.Chord) || !t.Editable && !movesFocus(s.action.Chord, t)) {
		next.Hints = nil
	}
	if s.Announces && s.action.Op.Points() && risk.Selects(t) {
		next.Hints = append(next.Hints, s.parent()) // its list takes the focus
	}
	return func(delivery action.Delivery) error {
		if delivery == action.NotDelivered {
			patience = 0
		}
		if listener != nil {
			next.Hints = last(mostHints, append(next.Hints, listener.Close(ctx, patience, opensEditor)...))
		}
		if delivery == action.NotDelivered || reflect.DeepEqual(next, s.aftermath) {
			return nil
		}
		if err := overwrite(s.desktop.state+".aftermath", next); err != nil {
			return fmt.Errorf("cannot note what the input brought up: %w", err)
		}
		return nil
	}
}

// announcingTime is how long to wait for the menu or the editor that a step is expected to bring up.
func (s *scene) announcingTime(t action.Target) time.Duration {
	a := s.action
	opensMenu := a.Op == action.RightClick || a.Chord.Key == "Menu" || a.Chord == action.Chord{Mods: action.Shift, Key: "F10"} ||
		a.Op == action.Drag && risk.FileManager.Has(t.App) || a.Op == action.Click && t.Role == "push button menu" ||
		a.Chord.Key == "Tab" && !t.Editable
	if opensMenu || a.Chord.Key == "F2" || s.inPopup() && risk.HandlingOf(a, t, "").Has(risk.Renames) {
		return focusPatience
	}
	return 0
}

func last[T any](count int, all []T) []T { return all[max(0, len(all)-count):] }
