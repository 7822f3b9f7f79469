package e2e

import (
	"os"
	"strings"
	"testing"
)

func (e *editing) undoStops(step *run, why string) {
	e.Helper()
	present := e.read(e.path)
	if said := e.start("", "undo", step.decisive().ID).ended(3).stdout.String(); !strings.Contains(said, why) || e.read(e.path) != present {
		e.Fatalf("undo did not stop: %s", said)
	}
	e.start("", "undo", "--force", step.decisive().ID).ended(0)
	e.expectUntouched()
}

func TestUndoStopsAtAChangeMadeRightAfterTheSave(t *testing.T) {
	s := newSession(t)
	e := s.edit("mousepad", s.write("Documents/thesis.txt", thesis()))
	s.quietly("type", "Zebra")
	save := s.quietly("key", "ctrl+s")
	s.must(os.WriteFile(e.path, []byte("the person's"), 0o600))
	e.undoStops(save, "somebody else")
}

func TestAnEditThatWasSavedWithoutTheAgentCanBeForcedBack(t *testing.T) {
	s := newSession(t)
	e := s.edit("mousepad", s.write("Documents/thesis.txt", thesis()))
	edit := s.quietly("type", "Zebra")
	s.tool("xdotool", "key", "ctrl+s")
	e.awaitSaved("Zebra")
	e.undoStops(edit, "no save by the agent")
}
