package e2e

import (
	"context"
	"image"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"guard/action"
	"guard/internal/testdesk"
)

// keepsAt makes a gesture now, and again and again as a person at work would, until stop is called. That gives the count.
func (s *session) keepsAt(gesture func(n int) error) (stop func() int) {
	s.Helper()
	s.must(gesture(0))
	ctx, cancel := context.WithCancel(s.Context())
	count, done := 1, make(chan struct{})
	go func() {
		defer close(done)
		for ticks := time.Tick(40 * time.Millisecond); ctx.Err() == nil && gesture(count) == nil; <-ticks {
			count++
		}
	}()
	stop = func() int {
		cancel()
		<-done
		return count
	}
	s.Cleanup(func() { stop() })
	return stop
}

func (s *session) keepsTyping() (stop func() int) {
	return s.keepsAt(func(int) error { return s.person.Press("x") })
}

// twoFields opens an entry for the agent and, with the focus, one for the person.
func (s *session) twoFields() (agents, persons testdesk.Control) {
	s.Helper()
	s.tool("xdotool", "windowmove", "--sync", s.zenity("Search", "--entry").window, 50, 50)
	s.zenity("Sign in", "--entry")
	return s.find("Search", "text", ""), s.find("Sign in", "text", "")
}

// outlasts returns once the person has gone on typing for longer than any step takes.
func (s *session) outlasts(persons testdesk.Control) {
	s.Helper()
	before := len(persons.Text())
	s.await("the person to type on", func() bool { return len(persons.Text()) > before+40 })
}

func TestAClickWaitsUntilThePersonStopsTyping(t *testing.T) {
	s := newSession(t)
	agents, persons := s.twoFields()
	stop := s.keepsTyping()
	at := agents.Centre()
	r := s.proposeJSON(`[{"op":"click","x":%d,"y":%d},{"op":"type","text":"weather"}]`, at.X, at.Y)
	s.outlasts(persons)
	typed := stop()
	r.exits(0)
	if agents.Text() != "weather" || persons.Text() != strings.Repeat("x", typed) {
		t.Errorf("the agent's field holds %q, and the person's %d of %d characters", agents.Text(), len(persons.Text()), typed)
	}
}

func TestAPersonWhoNeverRestsIsTheReasonGiven(t *testing.T) {
	s := newSession(t)
	agents, persons := s.twoFields()
	pointer, file := s.tool("xdotool", "getmouselocation"), s.write("kept", "")
	stop := s.keepsTyping()
	// Each has a home of its own, so that they wait side by side.
	apart := func(args ...any) *run {
		home := t.TempDir()
		s.must(testdesk.ShareSecret(s.desk.Getenv("GUARD_HOME"), home))
		return s.startProgram("env", "", append([]any{"GUARD_HOME=" + home, guardBinary}, args...)...)
	}
	runs := []*run{
		apart("act", "--execute", "move", agents), apart("act", "--execute", "key", "Left"), apart("act", "--execute", "launch", "mousepad"),
		apart("shell", "-c", "rm kept"), apart("mandate", "grant", "--agent", "worker", "--command", "make"),
		// xdotool's search dies if any window goes meanwhile, as another guard's does.
		apart("run", "--no-sandbox", "--", "sh", "-c", "wmctrl -a Search; exit 3"),
	}
	apart("act", "click", agents).exits(0) // a dry run disturbs nobody
	for _, r := range runs {
		r.exits(3).says("(person_active)")
		r.says("using the keyboard")
	}
	typed := stop()
	s.await("all that the person typed", func() bool { return len(persons.Text()) == typed })
	if s.expectKept(file); s.tool("xdotool", "getmouselocation") != pointer {
		t.Error("the pointer moved")
	}
}

func TestAPromptWaitsUntilThePersonStopsTyping(t *testing.T) {
	s := newSession(t)
	s.zenity("Sign in", "--entry")
	persons, file := s.find("Sign in", "text", ""), s.write("old", "")
	stop := s.keepsTyping()
	r := s.guardShell("rm old")
	s.outlasts(persons)
	typed := stop()
	r.allow().exits(0)
	if s.awaitGone(file); len(persons.Text()) != typed {
		t.Errorf("the field got %d of %d characters", len(persons.Text()), typed)
	}
}

func TestTheMouseAndAHeldKeyAreAwaitedToo(t *testing.T) {
	s := newSession(t)
	b := s.eventBoard()
	for _, begin := range []func() (end func()){
		func() func() {
			stop := s.keepsAt(func(n int) error { return s.person.MoveMouse(image.Pt(600+n%2, 500)) })
			return func() { stop() }
		},
		func() func() {
			release, err := s.person.Hold("shift")
			s.must(err)
			return func() { s.must(release()) }
		},
	} {
		end := begin()
		r := s.propose("click", 100, 100)
		time.Sleep(2500 * time.Millisecond) // longer than a rest; an absence has no event to wait for
		if r.program.Ended() {
			t.Fatalf("it did not wait: %s", &r.stdout)
		}
		end()
		r.exits(0)
		b.got("down1 100,100", "up1 100,100")
	}
}

func TestTextIsNotSentToAWindowThatThePersonChoseMeanwhile(t *testing.T) {
	s := newSession(t)
	agents, persons := s.twoFields()
	stop := s.keepsTyping()
	r := s.propose("type", "weather")
	s.outlasts(persons)
	stop()
	s.must(s.person.Drag(agents.Centre(), agents.Centre()))
	r.refused(action.WindowChanged)
}

func TestLongInputStopsAtThePersonsFirstKey(t *testing.T) {
	s := newSession(t)
	area, keymap := s.openEditorWithCapsLock()
	g := s.link()
	for name, input := range s.longInputs(area) {
		done := g.begin(t.Context(), input.Action)
		s.allowingUntil(name+" to be under way", func() bool { return len(done) > 0 || input.underWay() })
		s.must(s.person.Press("End"))
		if got := g.finish(done); got.Reason != action.PersonActive || got.Delivery != action.DeliveryUncertain {
			t.Errorf("%s: got %+v", name, got)
		}
		s.awaitKeyboardAtRest(keymap)
	}
}

func TestTheHandMayDriftAfterClickingAllow(t *testing.T) {
	s := newSession(t)
	d := s.question("Confirm")
	r := s.propose("click", d.delete).prompts()
	s.must(s.person.AwaitLive(s.patiently()))
	allow, err := s.person.AllowButton()
	s.must(err)
	s.must(s.person.ClickAllow(s.patiently()))
	for n := range 12 {
		s.must(s.person.MoveMouse(allow.Add(image.Pt(n, n))))
		time.Sleep(15 * time.Millisecond)
	}
	r.exits(0)
	s.awaitGone(d.file)
}

func TestAPersonOnVNCComesFirstToo(t *testing.T) {
	s := newSession(t)
	s.setPolicy("accept_synthetic_input = true")
	agents, persons := s.twoFields()
	stop := s.keepsAt(func(int) error { _, err := s.desk.Output("xdotool", "key", "x"); return err })
	at := agents.Centre()
	r := s.proposeJSON(`[{"op":"click","x":%d,"y":%d},{"op":"type","text":"weather"}]`, at.X, at.Y)
	s.outlasts(persons)
	typed := stop()
	r.exits(0)
	if agents.Text() != "weather" || len(persons.Text()) != typed {
		t.Errorf("the agent's field holds %q, and the person's %d of %d characters", agents.Text(), len(persons.Text()), typed)
	}
}

func TestAnApprovedClickNeverLandsOnAToolkitsButtonThatAppearsUnderIt(t *testing.T) {
	s := newSession(t)
	file := s.write("record.txt", "precious")
	script, err := filepath.Abs("testdata/hover.py")
	s.must(err)
	s.launch("/usr/bin/python3", script, file)
	s.awaitActive("Hover")
	row := s.find("Hover", "push button", "Zorblax").Centre()
	s.propose("click", row).allow().refused(action.TargetChanged)
	s.propose("click", row).deny().judged(action.Delete, "Delete")
	s.expectKept(file)
}
