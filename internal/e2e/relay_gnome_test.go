package e2e

import (
	"fmt"
	"image"
	"image/color"
	"image/png"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// agentShell is a shell under guard run, which can write to out.
type agentShell struct {
	*resident
	out string
}

func (s *session) agentShell(flags ...any) *agentShell {
	a := &agentShell{out: s.TempDir()}
	a.resident = s.reside(guardBinary, append(append([]any{"run", "--write", a.out}, flags...), "--", "sh")...)
	return a
}

// ask gives what a command prints, on one line, with "failed" after it if it did.
func (a *agentShell) ask(format string, args ...any) string {
	a.Helper()
	a.say(fmt.Sprintf(`{ (%s) </dev/null || echo failed; } | tr '\n' ' '; echo`, a.script(format, args...)))
	return strings.Join(strings.Fields(a.hear()), " ")
}

// learns waits for a command to print something.
func (a *agentShell) learns(want, format string, args ...any) {
	a.Helper()
	var got string
	defer func() {
		if got != want {
			a.Logf("%s printed %q", format, got)
		}
	}()
	a.await("the agent to learn "+want, func() bool { got = a.ask(format, args...); return got == want })
}

// picture runs a command that is given a file's name.
func (a *agentShell) picture(command string) image.Image {
	a.Helper()
	path := filepath.Join(a.out, "picture.png")
	if said := a.ask("%s %s", command, path); said != "" {
		a.Fatalf("%s: %s\n%s", command, said, a.read(a.stderr))
	}
	file, err := os.Open(path)
	a.must(err)
	defer file.Close()
	picture, err := png.Decode(file)
	a.must(err)
	return picture
}

func colourAt(picture image.Image, at image.Point) color.Color {
	return color.RGBAModel.Convert(picture.At(at.X, at.Y))
}

func TestOnGNOMEAnAgentFindsAndArrangesTheRealWindows(t *testing.T) {
	s := newGNOMESession(t)
	s.launch("mousepad", s.write("Grüße $(x).txt", ""))
	editor := s.awaitActive("Grüße")
	s.zenity("Second", "--entry")
	a := s.agentShell()
	isAt := func(want image.Rectangle) {
		t.Helper()
		s.await(fmt.Sprint("the window to be at ", want), func() bool { now, _ := s.desk.Inside(editor); return now == want })
	}
	a.learns("Second", "xdotool getactivewindow getwindowname")
	if got := a.ask("wmctrl -lx"); !strings.Contains(got, "mousepad") || !strings.Contains(got, "Grüße $(x).txt") || strings.Count(got, "0x") != 2 {
		t.Errorf("the list is %q", got)
	}
	id := a.ask("xdotool search --class mousepad")
	s.must(s.desk.Eval("Main.sessionMode.pushMode('unlock-dialog')", nil))
	a.learns("0", "wmctrl -l | wc -l")
	s.must(s.desk.Eval("Main.sessionMode.popMode('unlock-dialog')", nil))
	a.learns(id, "xdotool search --class mousepad")
	a.learns("", "xdotool key super")
	s.overviewIs(true)
	a.learns("", "wmctrl -a Grüße && wmctrl -r Grüße -e 0,100,120,600,400")
	s.awaitActive("Grüße")
	s.overviewIs(false)
	isAt(image.Rect(100, 120, 700, 520))
	a.learns("X=100 Y=120 WIDTH=600 HEIGHT=400", "xdotool getwindowgeometry --shell %s | grep -E '^(X|Y|WIDTH|HEIGHT)='", id)
	a.learns("100 120 600 400", "wmctrl -lG | awk '/txt/ {print $3, $4, $5, $6}'")
	a.learns(s.tool("xdotool", "getactivewindow", "getwindowpid"), "xdotool getwindowpid %s", id)

	s.tool("xdotool", "mousemove", 110, 400)
	a.learns("x:110 y:400 screen:0 window:"+id, "xdotool getmouselocation")
	own := a.picture("import -window " + id)
	screen, err := s.person.Screenshot()
	s.must(err)
	for _, at := range []image.Point{{300, 300}, {60, 4}} {
		if got, want := colourAt(own, at), colourAt(screen, at.Add(image.Pt(100, 120))); own.Bounds().Size() != image.Pt(600, 400) || got != want {
			t.Errorf("the window's picture, of %v, has %v at %v, and the screen %v", own.Bounds(), got, at, want)
		}
	}

	a.learns("", "wmctrl -r Grüße -b toggle,maximized_vert,maximized_horz")
	a.learns("WIDTH=1280", "xdotool getwindowgeometry --shell %s | grep WIDTH", id)
	a.learns("", "wmctrl -r Grüße -b remove,maximized_vert,maximized_horz")
	isAt(image.Rect(100, 120, 700, 520))
	a.learns("", "xdotool windowminimize --sync %s", id)
	s.awaitActive("Second")
	a.learns("failed", "xdotool search --onlyvisible --class mousepad")
	a.learns("", "xdotool set_desktop_for_window %s 1 windowactivate --sync %[1]s", id)
	s.awaitActive("Grüße")
	a.learns("1", "xdotool get_desktop")

	for command, complaint := range map[string]string{
		"wmctrl -r Grüße -b add,shaded": "this way of arranging",
		"wmctrl -s 99":                  "no workspace 99",
		"timeout 2 xmessage mine":       "guard act --execute launch",
	} {
		a.ask("%s", command)
		a.awaitComplaint(complaint)
	}
	a.learns("", "xdotool windowclose %s", id)
	a.learns("1", "wmctrl -l | wc -l")

	s.tool("sh", "-c", `ask() { gdbus call -e -d org.gnome.Mutter.DisplayConfig -o /org/gnome/Mutter/DisplayConfig -m "org.gnome.Mutter.DisplayConfig.$@"; }
		ask ApplyMonitorsConfig "$(ask GetCurrentState | sed 's/^(uint32 //; s/,.*//')" 1 "[(0, 0, 1.0, 1, true, [('Meta-0', '1280x800@60.000', {})])]" {}`)
	a.say("while wmctrl -l; do :; done")
	a.awaitComplaint("the screen has changed from 1280x800 to 800x1280")
}

func TestOnGNOMEAnAgentCopiesAndReadsWhatIsItsOwn(t *testing.T) {
	s := newGNOMESession(t)
	s.zenity("Name", "--entry", "--entry-text", "the user's")
	field := s.find("Name", "text", "")
	a := s.agentShell()
	const fill, read = "xclip -selection clipboard >/dev/null", "xclip -o -selection clipboard"
	s.tool("xdotool", "key", "ctrl+a", "ctrl+c")
	s.awaitSelection("clipboard", "the user's")
	a.say(read + " || echo refused")
	s.must(s.person.Deny(s.patiently()))
	a.expect("refused")

	pasted := ""
	for _, word := range []string{"één", "日本", "🙂"} {
		a.ask("printf %s | %s; xdotool key ctrl+v", word, fill)
		pasted += word
		s.await("the paste of "+word, func() bool { return field.Text() == pasted })
	}
	a.learns("🙂", read)
	a.learns("TARGETS UTF8_STRING STRING TEXT", read+" -t TARGETS")
	for command, complaint := range map[string]string{
		"printf picture | xclip -t image/png -selection clipboard": "anything but text",
		"printf words | xclip -selection primary":                  "but CLIPBOARD",
	} {
		a.ask("%s >/dev/null", command)
		a.awaitComplaint(complaint)
	}
	a.ask("xdotool key ctrl+v type .")
	s.await("a paste of nothing", func() bool { return field.Text() == pasted+"." })

	// This much goes in parts.
	a.ask("seq 250000 | %s", fill)
	a.learns(a.ask("seq 250000 | md5sum"), read+" | md5sum")
}

func TestOnGNOMEConfinementAndTheHaltHoldForTheRelay(t *testing.T) {
	s := newGNOMESession(t)
	s.launch("mousepad", s.write("mine.txt", ""))
	s.awaitActive("mine.txt")
	s.tool("xdotool", "getactivewindow", "windowmove", 0, 40)
	page := s.find("mine.txt", "text", "").Box().Min.Add(image.Pt(30, 60))
	d := s.question("Private")
	s.tool("xdotool", "getactivewindow", "windowmove", 760, 500)
	s.await("the dialog to move", func() bool { return d.cancel.Centre().X > 760 })
	button := d.cancel.Box().Min.Add(image.Pt(8, 8))

	a := s.agentShell("--only-app", "mousepad")
	if got := a.ask("wmctrl -lx; xwininfo -root -tree"); !strings.Contains(got, "mine.txt") || strings.Contains(got, "Private") || strings.Contains(got, "zenity") {
		t.Errorf("the agent finds %q", got)
	}
	a.learns("hidden by guard", "xdotool getactivewindow getwindowname")
	seen := a.picture("scrot --overwrite")
	screen, err := s.person.Screenshot()
	s.must(err)
	if colourAt(seen, page) != colourAt(screen, page) || colourAt(seen, button) == colourAt(screen, button) {
		t.Errorf("the agent sees %v and %v, and the person %v and %v",
			colourAt(seen, page), colourAt(seen, button), colourAt(screen, page), colourAt(screen, button))
	}
	a.learns("failed", "xdotool mousemove %s click 1", d.cancel)
	a.learns("failed", "xdotool key Escape")

	s.must(s.person.Press("ctrl+alt+Escape"))
	a.learns("failed", "import -window root %s/halted.png", a.out)
	a.learns("failed", "xdotool search --name mine.txt windowfocus")
	a.awaitComplaint("refused (halted): focus-window")
	d.expectUntouched()
}

func TestOnGNOMETheSandboxHidesTheSessionAndTheHostEndsWithIt(t *testing.T) {
	s := newGNOMESession(t)
	root := filepath.Dir(s.desk.Home)
	secret := filepath.Join(s.desk.Getenv("GUARD_HOME"), "gnome.secret")
	ways := []string{s.desk.Name(), s.desk.Session().Socket(), s.desk.Getenv("XDG_RUNTIME_DIR") + "/bus", "/tmp/.X11-unix/X" + s.desk.Display[1:]}
	place := regexp.MustCompile(`unix:(path|abstract)=([^,\s]+)`)
	for _, asking := range []string{"dbus-send --print-reply --dest=org.a11y.Bus /org/a11y/bus org.a11y.Bus.GetAddress", "cat ~/.config/ibus/bus/*"} {
		var found []string
		s.await("the address from "+asking, func() bool {
			said, _ := s.desk.Output("sh", "-c", asking)
			found = place.FindStringSubmatch(said)
			return found != nil
		})
		ways = append(ways, map[string]string{"abstract": "@"}[found[1]]+found[2])
	}
	count := s.write("count.py", `import os, socket, sys
print(sum(socket.socket(socket.AF_UNIX).connect_ex(path.replace("@", "\0")) == 0 for path in sys.argv[2:]), os.access(sys.argv[1], os.R_OK))`)
	command := fmt.Sprint(python, " ", count, " ", secret, " ", strings.Join(ways, " "))
	if got, want := s.tool("sh", "-c", command), fmt.Sprint(len(ways), " True"); got != want {
		t.Fatalf("outside the sandbox it finds %q, want %q", got, want)
	}
	flags := []any{"--write", root, "--read", secret}
	for _, way := range ways {
		if exists(way) {
			flags = append(flags, "--read", way)
		}
	}
	a := s.agentShell(flags...)
	if got := a.ask("%s; env | grep -ciE 'wayland|dbus|at_spi|ibus'", command); got != "0 False 0 failed" {
		t.Errorf("inside it finds %q", got)
	}

	s.startProgram("env", "", "PATH=/nowhere", guardBinary, "serve").exits(1).complained("install the package xvfb")
	s.startProgram("env", "", "GUARD_HOME="+s.TempDir(), guardBinary, "serve").exits(1).complained("does not know this guard's secret")
	servers, _ := filepath.Glob(s.desk.Getenv("XDG_RUNTIME_DIR") + "/guard-mirror-*")
	s.must(s.desk.Eval("imports.gi.GLib.timeout_add(0, 100, () => global.context.terminate())", nil))
	a.awaitComplaint("the Wayland session has ended")
	if status := a.status(); status != 1 || len(servers) != 1 || exists(servers[0]) {
		t.Errorf("guard exited %d, or left %v behind", status, servers)
	}
}

func TestOnGNOMEGuardsInGuardDesktopUseItsDisplay(t *testing.T) {
	s := newGNOMESession(t)
	s.tool("xdotool", "mousemove", 1275, 795)
	agent := "xdotool mousemove 30 40 && guard act --execute move 50 60 >/dev/null && xdotool getdisplaygeometry getmouselocation; wmctrl -m"
	r := s.start("", "desktop", "--size=800x600", "--", "sh", "-c", agent).ended(0)
	if seen := r.stdout.String(); !strings.HasPrefix(seen, "800 600\nx:50 y:60") || !strings.Contains(seen, "Openbox") {
		t.Errorf("the agent saw %q\n%s", seen, &r.stderr)
	}
	if at := s.tool("xdotool", "getmouselocation"); !strings.HasPrefix(at, "x:1275 y:795") {
		t.Errorf("the session's own pointer is at %s", at)
	}
}
