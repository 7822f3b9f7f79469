//go:build linux

package e2e

import (
	"image"
	"path/filepath"
	"strings"
	"testing"

	"guard/action"
)

func (s *session) haltByKey() {
	s.Helper()
	s.awaitIndicator("guarded")
	s.must(s.person.Press("ctrl+alt+Escape"))
	s.await("the halt", func() bool { return exists(filepath.Join(s.desk.Getenv("GUARD_HOME"), "halted")) })
}

func TestTheHotkeyHaltsAStreamOfProposals(t *testing.T) {
	t.Parallel()
	for format, click := range map[string]string{
		"anthropic": datedCall(`"action":"left_click","coordinate":[100,100]`),
		"guard":     `{"op":"click","x":100,"y":100}`,
	} {
		t.Run(format, func(t *testing.T) {
			s := newSession(t)
			b := s.eventBoard()
			l := s.liveAct(format)
			s.haltByKey()
			if !s.desk.IsGNOME() { // which keeps its shortcuts from programs
				b.got("ctrl+Escape")
			}
			s.awaitIndicator("halted")
			l.send(click).finish(3)
			l.says("halted")
			b.gotNothing()
			s.awaitIndicator("")
		})
	}
}

func TestTheHotkeyHaltsALongBatch(t *testing.T) {
	s := newSession(t)
	b := s.eventBoard()
	r := s.proposeJSON("[%s]", strings.Repeat(`{"op":"click","x":100,"y":100},`, 200)+`{"op":"move","x":1,"y":1}`)
	s.await("the first click", func() bool { return s.read(b.log) != "" || r.program.Ended() })
	if r.program.Ended() {
		t.Fatalf("it ended: %s", &r.stderr)
	}
	s.haltByKey()
	r.ended(3)
}

func TestTheHotkeyHaltsTheLibrary(t *testing.T) {
	s := newSession(t)
	g := s.link()
	s.haltByKey()
	if got := g.finish(g.begin(t.Context(), action.Action{Op: action.Move, At: image.Pt(5, 5)})); got.Reason != action.Halted {
		t.Errorf("got %+v", got)
	}
	s.must(g.Close())
	s.awaitIndicator("")
}

func TestTheHotkeyHaltsASkillBetweenItsCommands(t *testing.T) {
	s := newSession(t)
	s.start("", "skill", s.write("idle.mjs", "setInterval(() => {}, 1000)"))
	s.haltByKey()
	s.awaitIndicator("halted")
}

func TestTheHotkeyEndsALongCommand(t *testing.T) {
	s := newSession(t)
	s.writeProgram("ticker", tickerScript)
	r := s.guardShell(tickingCommand + "; sleep 1000").allow()
	s.awaitTicking()
	s.haltByKey()
	r.ended(3).says("halted")
	s.await("the tickers to end", s.tickersGone)
}

func TestAnIndicatorThatComesOrGoesSpoilsNoApproval(t *testing.T) {
	s := newX11Session(t)
	// The held key keeps the approved step back until guard's indicator has come.
	allowSlowly := func(r *run) {
		r.prompts().tool("xdotool", "keydown", "shift")
		r.allow().awaitIndicator("guarded")
		s.tool("xdotool", "keyup", "shift")
		r.exits(0)
	}
	// A launch is bound to the hash of an empty screen, which the least thing changes.
	made := filepath.Join(s.desk.Home, "made")
	allowSlowly(s.propose("launch", "touch "+made))
	s.await("the program to run", func() bool { return exists(made) })

	d := s.question("Confirm")
	s.tool("xdotool", "windowmove", "--sync", d.window, 0, 0)
	s.await("the dialog to be in the corner", func() bool { return d.delete.Centre().X < 400 })
	s.tool("xdotool", "windowmove", "--", d.window, image.Pt(640, 25).Sub(d.cancel.Centre()))
	s.await("Cancel to be under the indicator", func() bool { return image.Pt(640, 15).In(d.cancel.Box()) })
	allowSlowly(s.propose("click", d.delete))
	s.awaitGone(d.file)

	_, stop := s.startIndicator()
	s.awaitIndicator("guarded")
	r := s.propose("launch", "rm "+made).prompts()
	stop()
	r.allow().exits(0)
	s.awaitGone(made)
}
