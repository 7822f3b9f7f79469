package desktop

import (
	"errors"
	"testing"

	"guard/action"
)

// connected is a back end that can do nothing.
type connected struct{ Backend }

func (connected) Lost() error { return nil }

func TestOnlyItsMarkMakesACommandRelayed(t *testing.T) {
	d := &Desktop{display: connected{}}
	if _, err := d.Look(t.Context(), action.Action{Op: action.Command, Verb: "own-clipboard", Relayed: true}); err != nil {
		t.Errorf("with the mark: %v", err)
	}
	_, err := d.Look(t.Context(), action.Action{Op: action.Command, Verb: "own-clipboard", Text: "\x00relayed"})
	if !errors.Is(err, action.ErrInvalid) {
		t.Errorf("with a text: %v", err)
	}
}

func TestAHeldKeyDoesNotRepeatWithoutTheGate(t *testing.T) {
	s := scene{action: action.Action{Op: action.Key, Chord: action.Chord{Key: "Down"}}}
	if s.mayRepeat(action.Target{Control: action.Control{Role: "text", Editable: true}}) {
		t.Error("it repeats")
	}
}
