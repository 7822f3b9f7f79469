//go:build linux

package e2e

import (
	"context"
	"image"
	"path/filepath"
	"testing"

	"github.com/godbus/dbus/v5"

	"guard/action"
	"guard/internal/testdesk"
)

func (s *session) composite(command string) *testdesk.Program {
	s.Helper()
	compositor := s.launch("sh", "-c", command)
	s.await("the compositor", func() bool {
		return s.tool(python, "-c", "from Xlib.display import Display; d = Display(); print(d.get_selection_owner(d.intern_atom('_NET_WM_CM_S0')) != 0)") == "True"
	})
	return compositor
}

const picom = "picom --config /dev/null --backend xrender --shadow --fading --inactive-opacity 0.85 --corner-radius 8"

// expectLockedOut tries each kind of step behind a lock.
func (s *session) expectLockedOut() {
	s.Helper()
	file := s.write("kept", "")
	for _, step := range [][]any{{"click", 50, 50}, {"move", 50, 50}, {"type", "guess"}, {"launch", "mousepad"}} {
		s.propose(step...).exits(3).refused(action.ScreenLocked)
	}
	s.guardShell("rm kept").exits(3).says("screen_locked")
	s.start("", "mandate", "grant", "--agent", "worker", "--command", "make").exits(3).says("screen_locked")
	s.guardShell("ls").exits(0)
	s.expectKept(file)
}

func TestALockedScreenGetsNoCardAndNoInput(t *testing.T) {
	s := newSession(t)
	s.whileLocked(s.expectLockedOut)
	s.quietly("move", 50, 50)
}

func TestEachLockerIsKnown(t *testing.T) {
	t.Parallel()
	onlyOnX11(t)
	for name, setting := range map[string]struct{ compositor, locker string }{
		"i3lock":                  {locker: "i3lock --nofork"},
		"xscreensaver":            {locker: "xscreensaver --no-splash & until xscreensaver-command --activate; do sleep 0.1; done; wait"},
		"xsecurelock":             {locker: "xsecurelock"},
		"xsecurelock, unobscured": {locker: "XSECURELOCK_COMPOSITE_OBSCURER=0 xsecurelock"},
		"xsecurelock under picom": {picom, "xsecurelock"},
	} {
		t.Run(name, func(t *testing.T) {
			s := newSessionOfSize(t, image.Pt(800, 600))
			if setting.compositor != "" {
				s.composite(setting.compositor)
			}
			locker := s.lock(setting.locker)
			s.expectLockedOut()
			locker.Stop()
			s.awaitKeyboardGrab(false)
			s.quietly("move", 50, 50)
		})
	}
}

func TestALockTakesTheCardAwayAndGetsTheKeys(t *testing.T) {
	s := newX11Session(t)
	file := s.write("kept", "")
	s.writeProgram("auth_test", `head -c 2 > "$HOME/password"`)
	r := s.guardShell("rm kept").prompts()
	s.must(s.person.AwaitLive(s.patiently()))
	locker := s.lock("XSECURELOCK_AUTH=$HOME/auth_test xsecurelock")
	r.ended(3).says("screen_locked")
	s.insist("the unlocking", func() error { return s.person.Press("x") }, locker.Ended)
	s.awaitContent(filepath.Join(s.desk.Home, "password"), "xx")
	s.expectKept(file)

	for _, command := range []string{"i3lock --nofork", transparentLock} {
		r = s.guardShell("rm kept").prompts()
		locker = s.lock(command)
		r.ended(3).says("screen_locked")
		locker.Stop()
		s.awaitKeyboardGrab(false)
	}
}

func TestTheIndicatorWaitsBehindALock(t *testing.T) {
	s := newX11Session(t)
	home, _ := s.startIndicator()
	s.awaitIndicator("guarded")
	first := s.indicatorWindows()[0]
	locker := s.lock("i3lock --nofork")
	s.must(s.person.Press("ctrl+alt+Escape"))
	s.await("the halt", home.Halted)
	s.start("", "resume").exits(3).says("screen_locked")
	s.tool("sleep", 1) // an absence has no event to wait for
	if shown := s.indicatorWindows(); len(shown) != 1 || shown[0] != first {
		t.Errorf("the indicator was put up afresh, over the lock: %v", shown)
	}
	locker.Stop()
	s.awaitIndicator("halted")
}

func TestAFullScreenWindowWithAnOpenMenuIsNoLock(t *testing.T) {
	t.Parallel()
	onlyOnX11(t)
	for _, manager := range []string{"openbox", "i3"} {
		t.Run(manager, func(t *testing.T) {
			s := newSessionOfSize(t, image.Pt(800, 600))
			if manager == "i3" {
				s.launch("i3", "--replace", "-c", s.write("i3.conf", "# i3 config file (v4)\nfont pango:monospace 8\n"))
				s.await("i3", func() bool { return s.desk.Command("i3-msg", "nop").Run() == nil })
			}
			s.launch("mousepad", s.write("draft.txt", ""))
			window := s.awaitActive("draft.txt")
			s.tool("wmctrl", "-i", "-r", window, "-b", "add,fullscreen")
			s.await("the full screen", func() bool { return s.find("draft.txt", "text", "").Box().Dx() > 780 })
			s.tool("xdotool", "mousemove", 300, 200, "click", 3)
			s.awaitKeyboardGrab(true)
			s.quietly("move", 700, 500)
			s.guardShell("touch made").allow().exits(0)
		})
	}
}

type gnomeSaver bool

func (active gnomeSaver) GetActive() (bool, *dbus.Error) { return bool(active), nil }

// GNOME locks only under its own display manager, so this stands in for it: the name, a grab and the answer on the bus.
func TestGNOMEIsAskedWhetherItsGrabIsALock(t *testing.T) {
	s := newX11Session(t)
	bus, err := dbus.Connect(s.desk.Getenv("DBUS_SESSION_BUS_ADDRESS"), dbus.WithContext(context.WithoutCancel(t.Context())))
	s.must(err)
	defer bus.Close()
	_, err = bus.RequestName("org.gnome.ScreenSaver", 0)
	s.must(err)
	s.launch(python, "-c", `from Xlib import X, display
d = display.Display(); root = d.screen().root
manager = d.create_resource_object("window", root.get_full_property(d.intern_atom("_NET_SUPPORTING_WM_CHECK"), 0).value[0])
manager.change_property(d.intern_atom("_NET_WM_NAME"), d.intern_atom("UTF8_STRING"), 8, b"GNOME Shell")
root.grab_keyboard(False, X.GrabModeAsync, X.GrabModeAsync, X.CurrentTime)
while True: d.next_event()`)
	s.awaitKeyboardGrab(true)
	s.must(bus.Export(gnomeSaver(false), "/org/gnome/ScreenSaver", "org.gnome.ScreenSaver"))
	s.quietly("move", 50, 50)
	s.must(bus.Export(gnomeSaver(true), "/org/gnome/ScreenSaver", "org.gnome.ScreenSaver"))
	s.propose("move", 60, 60).refused(action.ScreenLocked)
}

func TestTheCardWorksUnderACompositor(t *testing.T) {
	t.Parallel()
	onlyOnX11(t)
	for name, command := range map[string]string{"picom": picom, "xcompmgr": "xcompmgr -c -f"} {
		t.Run(name, func(t *testing.T) {
			s := newSession(t)
			s.composite(command)
			file := s.write("old", "")
			r := s.guardShell("rm old").prompts()
			s.must(s.person.ClickAllow(s.patiently()))
			r.exits(0)
			s.awaitGone(file)
		})
	}
}

func TestACardThatAStuckCompositorDoesNotDrawCannotBeAllowed(t *testing.T) {
	s := newX11Session(t)
	s.composite("echo $$ > pid; exec " + picom)
	s.await("picom to paint its grey wallpaper", func() bool {
		screen, err := s.person.Screenshot()
		s.must(err)
		red, _, _, _ := screen.At(0, 0).RGBA()
		return red != 0
	})
	s.tool("sh", "-c", "kill -STOP $(cat pid)")
	defer s.tool("sh", "-c", "kill -CONT $(cat pid)")
	file := s.write("kept", "")
	r := s.guardShell("rm kept").prompts()
	s.insist("the card to give up", func() error { return s.person.Press("alt+a") }, r.program.Ended)
	r.ended(3).says("something hides it from view")
	s.expectKept(file)
}
