package e2e

import (
	"image"
	"strings"
	"testing"

	"guard/action"
)

const forbidMousepad = `rule = [{effect = "forbid", app = "mousepad"}]`

func (s *session) under(manager string) {
	s.Helper()
	command := []string{manager}
	switch manager {
	case "i3":
		command = append(command, "-c", s.write("i3.conf", "# i3 config file (v4)\nfont pango:sans 10\nfocus_follows_mouse no\n"))
	case "openbox":
		return
	case "mutter":
		command = append(command, "--x11", "--sm-disable")
	case "kwin_x11":
		command = append([]string{"env", "KWIN_COMPOSE=N"}, command...)
	case "xfwm4":
		command = append(command, "--compositor=off")
	}
	s.must(s.desk.ReplaceWindowManager(command[0], command[1:]...))
}

// expectForbidden tries each way into the editor, whose menu it opens behind guard's back.
func (s *session) expectForbidden(hasTitleBar bool) {
	s.Helper()
	area := s.find("draft.txt", "text", "")
	forbidden := func(args ...any) {
		s.Helper()
		if got := s.propose(args...).exits(3).refused(action.PolicyForbids).decisive(); got.App != "mousepad" {
			s.Errorf("%v: got %+v", args, got)
		}
	}
	forbidden("click", area)
	forbidden("type", "x")
	if hasTitleBar {
		forbidden("click", s.insideWindow("draft.txt", area.Box().Dx()/2, -8))
	}
	s.tool("xdotool", "mousemove", s.find("draft.txt", "menu", "File"), "click", 1)
	forbidden("click", s.find("draft.txt", "menu item", "New Window"))
	forbidden("key", "Down")
	s.tool("xdotool", "key", "Escape")
	s.await("the menu to close", func() bool { return !s.showing("draft.txt", "menu item", "New Window") })
	if area.Text() != "" {
		s.Errorf("the editor holds %q", area.Text())
	}
}

func TestARuleFindsItsProgramUnderEveryWindowManager(t *testing.T) {
	t.Parallel()
	onlyOnX11(t)
	for _, manager := range []string{"i3", "xfwm4", "awesome", "icewm", "fluxbox", "dwm"} {
		t.Run(manager, func(t *testing.T) {
			s := newSession(t)
			s.under(manager)
			s.setPolicy(forbidMousepad)
			s.launch("mousepad", s.write("draft.txt", ""))
			s.find("draft.txt", "text", "")
			s.await("the editor to be active", func() bool { // a window manager that is still starting does not do it
				out, _ := s.desk.Command("sh", "-c", "wmctrl -a draft.txt; xdotool getactivewindow getwindowname").Output()
				return strings.Contains(string(out), "draft.txt")
			})
			s.expectForbidden(manager != "dwm")

			d := s.zenity("Confirm", "--entry")
			s.quietly("type", "yes")
			s.approved("click", d.delete).judged(action.Delete, "Delete")
			s.awaitContent(d.file+".answer", "yes\n")
		})
	}
}

func TestARuleFindsItsProgramInEveryContainerOfI3(t *testing.T) {
	s := newX11Session(t)
	s.under("i3")
	s.setPolicy(forbidMousepad)
	s.launch("xterm", "-T", "Beside")
	s.awaitActive("Beside")
	s.launch("mousepad", s.write("draft.txt", ""))
	s.awaitActive("draft.txt")
	for _, arrangement := range []string{"layout splitv", "layout tabbed", "layout stacking", "floating enable"} {
		s.tool("i3-msg", arrangement)
		inRow := strings.HasSuffix(arrangement, "tabbed") || strings.HasSuffix(arrangement, "stacking")
		if s.expectForbidden(!inRow); inRow {
			// A row of tabs is i3's own window, and does not say whose each tab is.
			s.start("", "act", "--json", "click", 900, 8).exits(0).judged(action.Unknown, "")
		}
	}

	s.setPolicy("")
	s.tool("i3-msg", "move position 0 0")
	s.quietly("click", s.find("draft.txt", "menu", "File"))
	s.quietly("click", s.find("draft.txt", "menu item", "New Window"))
	s.awaitActive("Untitled")
}

func TestAnEmbeddedProgramIsNotTakenForItsHost(t *testing.T) {
	s := newSession(t)
	s.launch("tabbed", "-n", "Host", "xterm", "-T", "Guest", "-into")
	inside := s.insideWindow("Guest", 100, 100)
	for _, args := range [][]any{{"click", inside}, {"type", "x"}} {
		s.setPolicy(`rule = [{effect = "forbid", app = "xterm"}]`)
		s.propose(args...).exits(3).refused(action.PolicyForbids)
		s.setPolicy(`mode = "auto"`) // so a rule about the host is not passed in silence
		s.propose(args...).exits(3).refused(action.ApprovalNeeded)
	}
}

func TestARuleFindsAWindowThatIsForwardedFromElsewhere(t *testing.T) {
	s := newSession(t)
	s.setPolicy(`rule = [{effect = "forbid", app = "xterm"}]`)
	const forward = `n=$((${DISPLAY#:} + 5000)); socat ABSTRACT-LISTEN:/tmp/.X11-unix/X$n,fork UNIX-CONNECT:/tmp/.X11-unix/X${DISPLAY#:} &
		until xterm -display :$n -T Remote; do sleep 0.1; done`
	s.launch("sh", "-c", forward)
	for _, point := range []image.Point{s.insideWindow("Remote", 200, 100), s.insideWindow("Remote", 240, -8)} {
		s.propose("click", point).exits(3).refused(action.PolicyForbids)
	}
}
