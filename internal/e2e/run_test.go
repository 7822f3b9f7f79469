package e2e

import (
	"fmt"
	"image"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"guard/action"
	"guard/audit"
	"guard/internal/door/xproxy"
	"guard/internal/testdesk"
)

func TestTypingThroughTheRelayIsOneRowWithACount(t *testing.T) {
	s := newSession(t)
	s.zenity("Name", "--entry")
	field := s.find("Name", "text", "")
	text := canary + strings.Repeat(" Quick, Brown fox!", 5)
	s.hosted("xdotool type --delay 12 '%s'", text).exits(0)
	entries := s.loggedEntries()
	if len(entries) != 1 || entries[0].Characters != len(text) || entries[0].Agent != "tester" || entries[0].Sandbox != "on" || field.Text() != text {
		t.Errorf("the field holds %q, and the log %+v", field.Text(), entries)
	}
	if strings.Contains(s.tool(guardBinary, "audit", "list", "--json"), canary[:6]) {
		t.Error("the text is in the log")
	}
}

func TestTextOutsideAFieldAsksOnceAndStopsAtARefusal(t *testing.T) {
	s := newSession(t)
	d := s.question("Confirm")
	s.hosted(`xdotool type "$(printf 'abc def\nmore')"`).denyHosted(1)
	if entries := s.loggedEntries(); len(entries) != 1 || entries[0].Detail != "7 characters" {
		t.Errorf("the log holds %+v", entries)
	}
	d.expectUntouched()
}

func TestTheRelayReadsKeysByTheLayout(t *testing.T) {
	t.Parallel()
	for layout, text := range map[string]string{"de": "yz@/{€ß", "fr": "azerty1&é", "us,ru": "Hi Привет ё"} {
		t.Run(layout, func(t *testing.T) {
			s := newX11Session(t)
			s.zenity("Name", "--entry", "--entry-text", "replace me")
			field := s.find("Name", "text", "")
			s.tool("xdotool", "key", "End") // the XTEST keyboard takes a layout only once it has been used
			s.tool("setxkbmap", layout)
			s.hosted("xdotool key ctrl+a type '%s🙂'", text).exits(0)
			s.await("the text to arrive", func() bool { return field.Text() == text+"🙂" })
			if strings.Contains(s.tool("xkbcomp", s.desk.Display, "-"), "1F642") {
				t.Error("the keymap stayed changed")
			}
		})
	}
}

func TestWindowsAndTheClipboardThroughTheRelay(t *testing.T) {
	s := newSession(t)
	first := s.zenity("First", "--entry")
	s.zenity("Second", "--entry")
	s.hosted("xdotool search --name First windowactivate --sync windowmove --sync 40 50 && printf pasted | xclip -selection clipboard && xdotool key ctrl+v sleep 0.1 && " +
		"test \"$(xclip -o -selection clipboard)\" = pasted && xdotool key End key Home").exits(0)
	s.await("the clipboard to be pasted", func() bool { return s.find("First", "text", "").Text() == "pasted" })
	const mostDecoration = 40
	if place, err := s.desk.Inside(first.window); err != nil || !place.Min.In(image.Rect(40, 50, 43, 50+mostDecoration)) {
		t.Errorf("the window is at %v: %v", place, err)
	}
	s.setPolicy(`mode = "observe"`)
	s.hosted("xdotool search --name Second windowfocus").exits(1).complained("dry_run: focus-window")
	s.hosted("xdotool mousemove 5 5").exits(1).complained("dry_run: move")
	s.awaitActive("First")
}

// xclip exits before its child takes the clipboard. This one is held up in between, as on a busy machine.
func TestAPasteDoesNotOvertakeTheCopyBeforeIt(t *testing.T) {
	s := newSession(t)
	s.zenity("Name", "--entry")
	field := s.find("Name", "text", "")
	slow := filepath.Join(s.TempDir(), "xclip")
	s.tool("cp", python, slow)
	a := s.agentShell("--read", slow, "--read", s.testdata(""))
	a.ask("printf old | xclip -selection clipboard >/dev/null")
	a.learns("old", "xclip -o -selection clipboard")
	a.ask("%s %s late_copy >/dev/null; xdotool key ctrl+v", slow, s.testdata("xclient.py"))
	s.await("the paste", func() bool { return field.Text() != "" })
	if field.Text() != "new" {
		t.Errorf("the field holds %q", field.Text())
	}
}

func TestAProgramStartedInsideShowsAndAsks(t *testing.T) {
	s := newX11Session(t)
	agent := s.reside(guardBinary, "run", "--", "sh", "-c", "zenity --question --title Inside & read go; xdotool key Return && wait $!")
	s.awaitActive("Inside")
	agent.say("go")
	s.must(s.person.Allow(s.patiently()))
	if status := agent.status(); status != 0 {
		t.Errorf("zenity exited %d:\n%s", status, s.read(agent.stderr))
	}
	if entries := s.loggedEntries(); entries[0].Operation != "arrange-window" || entries[len(entries)-1].Classes[0] != action.Unknown {
		t.Errorf("the log holds %+v", entries)
	}
}

func TestRunPassesOnTheStatusAndRecordsTheSandbox(t *testing.T) {
	s := newSessionOfSize(t, image.Pt(640, 480))
	s.hosted("exit 7").exits(7)
	s.start("", "run", "--", "no-such-agent").exits(2).complained("no-such-agent")
	s.start("", "run", "--display", "one", "--", "true").exits(2)
	s.start("", "run", "--display", s.desk.Display, "--", "true").exits(1).complained("another X server")
	s.hosted("guard run -- true").exits(2).complained("already behind a guard")

	s.start("", "run", "--no-sandbox", "--", "xdotool", "mousemove", 9, 9).exits(0).complained("warning: with --no-sandbox")
	s.hosted("guard act --execute move 20 30").exits(0)
	var got []string
	for _, entry := range s.loggedEntries() {
		got = append(got, fmt.Sprint(entry.Agent, " ", entry.Sandbox, " ", entry.Detail))
	}
	if !slices.Equal(got, []string{"xdotool off at 9,9", "tester on at 20,30"}) {
		t.Errorf("the log holds %q", got)
	}
}

func TestDenyAndStopEndsTheAgent(t *testing.T) {
	s := newSession(t)
	d := s.question("Confirm")
	r := s.hosted("xdotool mousemove %s click 1; sleep 1000", d.delete).prompts()
	s.must(s.person.DenyWith(s.patiently(), "alt+s"))
	r.ended(3).complained("the user stopped the agent")
	if entries := s.loggedEntries(); entries[len(entries)-1].Reason != action.UserDenied {
		t.Errorf("the log holds %+v", entries)
	}
	d.expectUntouched()
}

func TestDenialsInARowStopTheAgent(t *testing.T) {
	t.Parallel()
	for policy, denials := range map[string]int{"": 3, "stop_after_denials = 2": 2} {
		t.Run(fmt.Sprint(denials), func(t *testing.T) {
			s := newSession(t)
			s.setPolicy(policy)
			d := s.question("Confirm")
			r := s.hosted("xdotool key alt+d; xdotool mousemove 9 9; guard act --execute key Return; xdotool mousemove %s click 1; sleep 1000", d.delete)
			for range denials {
				s.must(r.prompts().person.Deny(s.patiently()))
			}
			r.ended(3).complained(fmt.Sprintf("stopped after %d denials in a row", denials))
			d.expectUntouched()
		})
	}
}

func TestAKilledClientWithdrawsItsPromptAndHoldsNothing(t *testing.T) {
	s := newSession(t)
	d := s.question("Confirm")
	host := s.serve()
	client := s.startProgram("env", "", host.behind("xdotool", "mousedown", 1, "keydown", "alt", "keydown", "d")...).prompts()
	s.expectNothingHeld()
	s.must(syscall.Kill(client.program.PID, syscall.SIGKILL))
	s.await("the prompt to go", func() bool { return !s.person.PromptShowing() })
	s.expectNothingHeld()
	if held := s.tool("env", host.behind(python, s.testdata("xclient.py"), "held")...); held != "held 0 0" {
		t.Errorf("the next client finds %q", held)
	}
	d.expectUntouched()
}

func TestWhenGuardDiesTheAgentLosesItsDisplay(t *testing.T) {
	s := newSession(t)
	d := s.question("Confirm")
	host := s.serve("--dir", s.TempDir())
	client := s.startProgram("env", "", host.behind("xdotool", "mousedown", 1, "keydown", "alt", "keydown", "d")...).prompts()
	s.must(syscall.Kill(host.program.PID, syscall.SIGKILL))
	client.ended(1)
	s.startProgram("env", "", host.behind("xdotool", "key", "Return")...).ended(1)
	s.startProgram("env", "", host.behind(guardBinary, "act", "--execute", "key", "Escape")...).ended(1)
	s.expectNothingHeld()

	heartbeat := filepath.Join(s.TempDir(), "lock")
	r := s.start("", "run", "--write", filepath.Dir(heartbeat), "--", "flock", heartbeat, "xdotool", "key", "Return").prompts()
	s.must(syscall.Kill(r.program.PID, syscall.SIGKILL))
	s.tool("flock", "--wait", 60, heartbeat, "true")
	d.expectUntouched()
}

func TestServeOnAChosenDisplayForAnotherUser(t *testing.T) {
	if os.Geteuid() != 0 {
		t.Skip("only root can act as other users")
	}
	s := newSessionOfSize(t, image.Pt(640, 480))
	reserved, err := xproxy.Claim(xproxy.AnyNumber, false)
	s.must(err)
	t.Cleanup(reserved.Close)
	display := fmt.Sprint(":", 1000+reserved.Number)
	host := s.serve("--display", display, "--user", "nobody", "--agent", "boxed")
	if host.env[0] != "DISPLAY="+display {
		t.Fatalf("it printed %v", host.env)
	}
	as := func(uid int, command ...any) *run {
		return s.startProgram("env", "", host.behind(append([]any{"setpriv", "--reuid", uid, "--regid", uid, "--clear-groups"}, command...)...)...)
	}
	const nobody, stranger = 65534, 4242
	as(nobody, "xdotool", "mousemove", 11, 12).ended(0)
	as(stranger, "xdotool", "mousemove", 21, 22).ended(1).complained("does not serve the user 4242")
	as(nobody, "env", "XAUTHORITY=/dev/null", "xdotool", "mousemove", 31, 32).ended(1).complained("needs its own cookie")
	entries := s.loggedEntries()
	if !slices.EqualFunc(entries, []string{"boxed external at 11,12"}, func(e audit.Entry, want string) bool { return e.Agent+" "+e.Sandbox+" "+e.Detail == want }) {
		t.Errorf("the log holds %+v", entries)
	}

	s.start("", "serve", "--display", display).exits(1).complained("another X server or guard has it")
	s.must(syscall.Kill(host.program.PID, syscall.SIGTERM))
	if status := host.status(); status != 0 || exists("/tmp/.X11-unix/X"+display[1:]) || exists(strings.TrimPrefix(host.env[1].(string), "XAUTHORITY=")) {
		t.Errorf("it exited %d, or left files behind", status)
	}
}

// BenchmarkRelay compares the same programs on the private display and on the real one.
func BenchmarkRelay(b *testing.B) {
	onlyOnX11(b)
	s := newSessionOfSize(b, image.Pt(1920, 1080))
	s.launch("mousepad", s.write("bench.txt", ""))
	s.awaitActive("bench.txt")
	host := s.serve()
	for name, command := range map[string][]any{
		"click": {"xdotool", "mousemove", s.find("bench.txt", "text", "").Centre(), "click", 1},
		"type":  {"xdotool", "type", "--delay", 12, strings.Repeat("The quick brown fox jumps over the lazy dog again ", 10)},
		"scrot": {"scrot", "--overwrite", filepath.Join(s.desk.Home, "screen.png")},
	} {
		b.Run(name, func(b *testing.B) {
			var own, baseline time.Duration
			for b.Loop() {
				s.tool("xdotool", "key", "ctrl+a", "BackSpace")
				time.Sleep(rest)
				own += timed(func() { s.tool("env", host.behind(command...)...) })
				s.tool("xdotool", "key", "ctrl+a", "BackSpace")
				time.Sleep(rest)
				baseline += timed(func() { s.tool("env", command...) })
			}
			report(b, name, own, baseline)
		})
	}
}

// BenchmarkRelayOnGNOME compares the same programs behind the relay on GNOME and on X11.
func BenchmarkRelayOnGNOME(b *testing.B) {
	behindRelay := func(start func(image.Point) (*testdesk.Desk, error)) func(name string) time.Duration {
		s := newSessionOn(b, start, image.Pt(1920, 1080))
		s.launch("mousepad", s.write("bench.txt", ""))
		s.awaitActive("bench.txt")
		host := s.serve()
		commands := map[string][]any{
			"click": {"xdotool", "mousemove", s.find("bench.txt", "text", "").Centre(), "click", 1},
			"type":  {"xdotool", "type", "--delay", 12, strings.Repeat("The quick brown fox jumps over the lazy dog again ", 2)},
			"scrot": {"scrot", "--overwrite", filepath.Join(s.desk.Home, "screen.png")},
			"list":  {"wmctrl", "-lG"},
		}
		return func(name string) time.Duration {
			time.Sleep(rest)
			return timed(func() { s.tool("env", host.behind(commands[name]...)...) })
		}
	}
	onGNOME := behindRelay(func(size image.Point) (*testdesk.Desk, error) { return testdesk.StartGNOME(size) })
	onX11 := behindRelay(testdesk.Start)
	for _, name := range []string{"click", "type", "scrot", "list"} {
		b.Run(name, func(b *testing.B) {
			var own, baseline time.Duration
			for b.Loop() {
				own, baseline = own+onGNOME(name), baseline+onX11(name)
			}
			report(b, name, own, baseline)
		})
	}
}
