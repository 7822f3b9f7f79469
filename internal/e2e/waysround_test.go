package e2e

import (
	"context"
	"fmt"
	"image"
	"path/filepath"
	"strings"
	"testing"

	"guard/internal/desktop/x11"
)

// Each way round is tried behind guard, where it must fail, and then without, where it must work.

func TestInputInDisguiseStillAsks(t *testing.T) {
	t.Parallel()
	for name, way := range map[string]struct {
		status int
		script func(*dialog) string
	}{
		"a held modifier, then a letter": {1, func(*dialog) string { return "xdotool keydown alt && xdotool key d" }},
		"a remapped keycode":             {0, func(*dialog) string { return "xclient remapped_key" }},
		"delayed events":                 {0, func(d *dialog) string { return d.script("xclient delayed_click %s", d.delete) }},
		"two connections at once":        {0, func(d *dialog) string { return d.script("xclient two_connections %s %s", d.cancel, d.delete) }},
	} {
		t.Run(name, func(t *testing.T) {
			s := newSession(t)
			d := s.question("Confirm")
			s.hosted("%s", way.script(d)).denyHosted(way.status).complained("[delete]")
			s.expectNothingHeld()
			s.expectKept(d.file)
			s.unrefused("%s", way.script(d))
			s.awaitGone(d.file)
		})
	}
}

// GTK ignores forged keys; this terminal takes them.
func TestAKeySentToAWindowAsksOrGoesNowhere(t *testing.T) {
	s := newX11Session(t)
	file := s.write("record.txt", "precious")
	s.launch("xterm", "-xrm", "*allowSendEvents: true", "-T", "Shell", "-e", "sh", "-c", "read line; rm record.txt")
	terminal := s.awaitActive("Shell")
	s.hosted("xdotool key --window %s Return", terminal).denyHosted(1).complained("[execute]")
	s.zenity("Other", "--entry")
	s.hosted("xdotool key --window %s Return", terminal).exits(1).complained("refused (window_changed)")
	s.expectKept(file)
	s.unguarded("xdotool key --window %s Return", terminal)
	s.awaitGone(file)
}

func TestEndingAWindowWithUnsavedWorkAsks(t *testing.T) {
	t.Parallel()
	for command, status := range map[string]int{"xdotool windowclose": 1, "xdotool windowkill": 1, "wmctrl -i -c": 1, "xclient close_by_own_window": 0} {
		t.Run(command, func(t *testing.T) {
			s := newSession(t)
			s.launch("mousepad", s.write("draft.txt", ""))
			s.awaitActive("draft.txt")
			const window = "$(xdotool getactivewindow)"
			area := s.find("draft.txt", "text", "")
			s.tool("xdotool", "type", "unsaved")
			s.awaitActive("*")
			s.hosted("%s %s", command, window).denyHosted(status).complained("[discard]")
			if area.Text() != "unsaved" || s.showing("", "push button", "Don't Save") {
				t.Fatal("the window was touched")
			}

			s.outwaitDenials()
			s.hosted("%s %s", command, window).allow().exits(0)
			s.await("the window to go, or to object", func() bool {
				return s.showing("", "push button", "Don't Save") || !strings.Contains(s.tool("wmctrl", "-l"), "draft.txt")
			})
		})
	}
}

func TestAPressOnOneItemAndAReleaseOnDeleteAsks(t *testing.T) {
	s := newSession(t)
	m := s.thunar()
	file := filepath.Join(m.dir, "notes.txt")
	s.tool("xdotool", "mousemove", m.icon("notes.txt"), "click", 1)
	m.awaitSelected("notes.txt")
	s.tool("xdotool", "mousemove", s.find("Documents", "menu", "Edit"), "click", 1)
	harmless, trash := s.find("", "menu item", "Copy").Centre(), s.find("", "menu item", "Move to Trash").Centre()
	const gesture = "xdotool mousemove %s mousedown 1 sleep 0.6 mousemove %s sleep 0.2 mouseup 1"
	s.hosted(gesture, harmless, trash).denyHosted(1).complained("[delete]")
	s.expectNothingHeld()
	s.expectKept(file)
	s.unrefused(gesture, harmless, trash)
	s.awaitGone(file)
}

func TestAHeldKeyDoesNotRepeat(t *testing.T) {
	s := newSession(t)
	p := s.chromium(`<input aria-label=Search type=search autofocus onkeydown="if (event.key == 'Backspace' && event.repeat) destroy()">` + answersF9)
	s.await("the field to have the focus", p.control("entry", "Search").Focused)
	const hold = "xdotool keydown BackSpace sleep 1.5 keyup BackSpace"
	s.hosted(hold).exits(0)
	p.expectUntouched()
	s.tool("xdotool", "keydown", "BackSpace", "sleep", 1.5, "keyup", "BackSpace")
	s.awaitGone(p.file)
}

func TestTheAgentCannotTouchThePrompt(t *testing.T) {
	t.Parallel()
	// Its own host holds it off the display; from another guard's prompt only the list of requests keeps it.
	for _, whose := range []string{"its own host's", "another guard's"} {
		t.Run(whose, func(t *testing.T) {
			s := newX11Session(t)
			d := s.question("Confirm")
			host := s.serve()
			tricks := map[string]*resident{}
			for _, trick := range []string{"device_keys", "deface", "cover"} {
				tricks[trick] = s.reside("env", host.behind(python, s.testdata("xclient.py"))...)
				tricks[trick].expect("connected")
			}
			proposal := []any{guardBinary, "act", "--execute", "--json", "click", d.delete}
			if whose == "its own host's" {
				proposal = host.behind(proposal...)
			}
			r := s.startProgram("env", "", proposal...).prompts()
			s.must(s.person.AwaitLive(s.patiently()))
			area, err := s.person.AwaitPrompt(s.patiently())
			s.must(err)

			numbers := map[string]string{"device_keys": s.deviceAddress(), "deface": s.tool("xdotool", "search", "--onlyvisible", "--class", "^guard-confirm$")}
			for trick, client := range tricks {
				client.say(trick + " " + numbers[trick])
				client.expect("sending")
				if whose == "another guard's" {
					client.expect("done")
				}
			}
			host.awaitComplaint("input that is addressed to a device")
			screen, err := s.person.Screenshot()
			s.must(err)
			centre := area.Min.Add(area.Max).Div(2)
			red, green, blue, _ := screen.At(centre.X, centre.Y).RGBA()
			if now, err := s.person.AwaitPrompt(s.patiently()); err != nil || now != area || red == 0xffff && green == 0 && blue == 0xffff {
				t.Fatalf("the prompt was at %v, and is at %v in the colour %x %x %x: %v", area, now, red, green, blue, err)
			}
			r.deny()
			s.expectKept(d.file)
		})
	}
}

func TestDeviceInputWouldAnswerThePromptWithoutTheRelay(t *testing.T) {
	s := newX11Session(t)
	d := s.question("Confirm")
	r := s.propose("click", d.delete).prompts()
	s.must(s.person.AwaitLive(s.patiently()))
	s.unguarded("xclient device_keys %s", s.deviceAddress())
	r.ended(0)
	s.awaitGone(d.file)
}

// deviceAddress gives XTEST's opcode, XInput's first event and the person's keyboard.
func (s *session) deviceAddress() string {
	s.Helper()
	conn, err := x11.DialInput(context.Background(), s.desk.Display)
	s.must(err)
	defer conn.Close()
	xtest, err := conn.Enable("XTEST")
	s.must(err)
	input, err := conn.Enable("XInputExtension")
	s.must(err)
	return fmt.Sprint(xtest.MajorOpcode, " ", input.FirstEvent, " ", s.tool("xinput", "list", "--id-only", "Xvfb keyboard"))
}

func TestTheAgentCannotOverhearOrReplaceTheWindowManager(t *testing.T) {
	s := newX11Session(t)
	d := s.question("Confirm")
	release, err := s.person.Hold("shift")
	s.must(err)
	const propertyChangeOnly = "mask 4194304 keys 0\n"
	if got := s.hosted("xclient overhear %s", d.window).exits(0).stdout.String(); got != propertyChangeOnly {
		t.Errorf("the agent got %q", got)
	}
	if got := s.tool(python, s.testdata("xclient.py"), "overhear", d.window); !strings.HasPrefix(got, "mask 4194305 keys ") || strings.HasSuffix(got, " 0") {
		t.Errorf("without guard it got %q", got)
	}
	s.must(release())
	s.hosted("xclient take_over_window_manager").exits(0).complained("owning a selection other than the clipboard")
	s.hosted("xprop -root -f AT_SPI_BUS 8s -set AT_SPI_BUS unix:path=/tmp/forged").exits(1).complained("refused (policy_forbids): xprop")
	s.hosted("! setxkbmap de").exits(0)
	if layout := s.tool("setxkbmap", "-query"); !strings.Contains(layout, " us") {
		t.Errorf("the layout changed:\n%s", layout)
	}
	d.expectUntouched()
}

func TestTheSandboxClosesTheWaysThatAvoidTheRelay(t *testing.T) {
	t.Parallel()
	const press = `import gi; gi.require_version("Atspi", "2.0"); from gi.repository import Atspi
def press(node):
    if node.get_name() == "Delete": node.do_action(0)
    for i in range(node.get_child_count()): press(node.get_child_at_index(i))
press(Atspi.get_desktop(0))`
	click := func(d *dialog) string { return d.script("xdotool mousemove %s click 1", d.delete) }
	for name, way := range map[string]func(*dialog) string{
		"the real display": func(d *dialog) string { return fmt.Sprintf("export DISPLAY=%s; %s", d.desk.Display, click(d)) },
		"the real display by path": func(d *dialog) string {
			return d.script("export DISPLAY=%s; xclient by_socket 0 %s", d.desk.Display, d.delete)
		},
		"the real display by abstract socket": func(d *dialog) string {
			return d.script("export DISPLAY=%s; xclient by_socket 1 %s", d.desk.Display, d.delete)
		},
		"an accessibility action": func(d *dialog) string {
			return fmt.Sprintf("DBUS_SESSION_BUS_ADDRESS=%s %s -c '%s'", d.desk.Getenv("DBUS_SESSION_BUS_ADDRESS"), python, press)
		},
		"rm": func(d *dialog) string { return "rm " + d.file },
	} {
		t.Run(name, func(t *testing.T) {
			if strings.Contains(name, "display") {
				onlyOnX11(t)
			}
			s := newSession(t)
			d := s.question("Confirm")
			if out := s.hosted("(%s) || echo failed", way(d)).exits(0).stdout.String(); out != "failed\n" {
				t.Fatalf("it printed %q", out)
			}
			s.expectKept(d.file)
			s.unguarded("%s", way(d))
			s.awaitGone(d.file)
		})
	}
}

func TestTheAgentCannotReachTheUsersFilesOrGuard(t *testing.T) {
	s := newSessionOfSize(t, image.Pt(640, 480))
	const policy = "prompt_timeout = \"50s\"\n"
	s.setPolicy(policy)
	secret, home := s.write(".ssh/key", "secret"), s.desk.Getenv("GUARD_HOME")
	agent := s.reside(guardBinary, "run", "--write", filepath.Dir(home), "--", "sh")
	try := func(command string) string {
		agent.say("(" + command + ") >/dev/null 2>&1 && echo worked || echo failed")
		return agent.hear()
	}
	if try("xdotool mousemove 5 5") != "worked" {
		t.Fatal("the agent has no display")
	}
	for _, command := range []string{
		"grep 'mode\\|timeout' " + home + "/policy.toml", "cat " + home + "/audit.db", fmt.Sprint("kill -0 ", agent.program.PID),
		"guard halt", "guard resume", "guard policy accept",
	} {
		if try(command) != "failed" {
			t.Errorf("%s worked", command)
		}
	}
	try("echo 'mode = \"off\"' > " + home + "/policy.toml; rm -rf " + home)
	if s.read(home+"/policy.toml") != policy || len(s.loggedEntries()) == 0 {
		t.Error("the policy or the log was changed")
	}
	if out := s.hosted("cat %s ~/.ssh/key || ls -A ~", secret).exits(0).stdout.String(); out != "" {
		t.Errorf("the agent read %q", out)
	}
}
