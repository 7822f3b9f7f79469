//go:build linux

package gnome_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"guard/action"
	"guard/internal/desktop"
)

func TestLargeTextsLeaveTheShellListening(t *testing.T) {
	s := newSession(t)
	logged := len(s.desk.ShellLog())
	watch, err := s.display.Watch(action.Copied)
	s.must(err)
	defer watch.Close()
	for round := range 12 {
		text := strings.Repeat("0123456789", 300_000+round)
		fill, err := s.display.PlanCopy(text)
		s.must(err)
		s.must(fill())
		content, err := watch.Read(s.ctx, desktop.PlainText)
		s.must(err)
		if string(content.Data) != text {
			t.Fatalf("%d bytes came back of %d", len(content.Data), len(text))
		}
	}
	if log := s.desk.ShellLog()[logged:]; strings.Contains(log, "The offending") {
		t.Errorf("the Shell dropped callbacks:\n%s", log)
	}
}

func TestACopyThatMutterHasNotHeardOfIsNotTheAgents(t *testing.T) {
	p := newSession(t).open("gtk.py", "3", "GDK_BACKEND=x11")
	p.focusField()
	p.do(action.Action{Op: action.Command, Verb: "clipboard-set", Text: "the agent's"})
	if p.judge(p.key("ctrl+v")).ForeignClipboard {
		t.Fatal("the agent's own text counts as another's")
	}
	taken := filepath.Join(t.TempDir(), "taken")
	p.launch(nil, "/usr/bin/python3", "-c", `
import pathlib, signal, sys, Xlib.display
display = Xlib.display.Display()
display.screen().root.create_window(0, 0, 1, 1, 0, 0).set_selection_owner(display.intern_atom("CLIPBOARD"), 0)
display.sync()
pathlib.Path(sys.argv[1]).touch()
signal.pause()`, taken)
	p.await("the clipboard to be taken", func() bool { _, err := os.Stat(taken); return err == nil })
	if !p.judge(p.key("ctrl+v")).ForeignClipboard {
		t.Error("another program's copy passes for the agent's")
	}
}
