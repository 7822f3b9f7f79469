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

	"guard/action"
)

func TestOnWaylandTheOtherCommandsPointToGuardDesktop(t *testing.T) {
	s := newX11Session(t)
	s.enterWayland("headless")
	for _, display := range []string{s.desk.Getenv("DISPLAY"), ""} {
		s.desk.Env = append(s.desk.Env, "DISPLAY="+display)
		for _, args := range [][]any{{"act", "--execute", "click", 5, 5}, {"run", "--", "true"}, {"serve"}, {"doctor"}} {
			r := s.start("", args...).ended(1)
			if said := r.stdout.String() + r.stderr.String(); !strings.Contains(said, "Wayland") || !strings.Contains(said, "`guard desktop`") {
				t.Errorf("with DISPLAY=%s, %v says: %s", display, args, said)
			}
		}
	}
	if said := s.start("", "desktop").ended(1).stderr.String(); !strings.Contains(said, "enable Xwayland") {
		t.Errorf("without Xwayland, guard desktop says: %s", said)
	}
}

func TestGuardDesktopRunsACommandBehindTheGateOnWayland(t *testing.T) {
	s := newX11Session(t)
	s.enterWayland("headless")
	s.desk.Env = append(s.desk.Env, "API_KEY=key")
	out, diary := filepath.Dir(s.write("out/.keep", "")), s.write("diary.txt", "private")
	agent := fmt.Sprintf(`xdotool mousemove 30 40 && xdotool getdisplaygeometry getmouselocation >%s/seen; test -e %s || echo $API_KEY; cat; exit 7`, out, diary)
	r := s.start("typed", "desktop", "--agent", "nested-agent", "--size=800x600", "--write", out, "--env", "API_KEY", "--", "sh", "-c", agent).ended(7)
	if seen := s.read(out + "/seen"); r.stdout.String() != "key\ntyped" || !strings.HasPrefix(seen, "800 600\nx:30 y:40") {
		t.Errorf("the agent saw %q, and printed %q and %q", seen, &r.stdout, &r.stderr)
	}
	if log := s.start("", "audit", "list").ended(0).stdout.String(); !strings.Contains(log, "nested-agent") {
		t.Errorf("the log holds:\n%s", log)
	}
	if left, _ := filepath.Glob(s.desk.Getenv("XDG_RUNTIME_DIR") + "/guard-desktop-*"); left != nil {
		t.Errorf("%v is left behind", left)
	}

	r = s.start("", "desktop", "--write", out, "--", "sh", "-c", fmt.Sprintf("trap 'exit 9' INT; touch %s/ready; while :; do sleep 1; done", out))
	s.await("the agent", func() bool { return exists(out+"/ready") || r.program.Ended() })
	s.must(syscall.Kill(r.program.PID, syscall.SIGINT))
	r.ended(9)
}

func TestApplicationsOpenInsideGuardDesktop(t *testing.T) {
	s := newX11Session(t)
	s.thunar()
	s.enterWayland("headless")
	s.desk.Env = slices.DeleteFunc(s.desk.Env, func(entry string) bool { return strings.HasPrefix(entry, "GUARD_HOME=") })
	s.write(".config/guard/policy.toml", `mode = "observe"`)
	browser := "chromium --no-first-run --disable-gpu --disable-background-networking --disable-component-update about:blank"
	if os.Geteuid() == 0 {
		browser += " --no-sandbox"
	}
	outside := s.desk.Command("sh", "-c", browser)
	outside.Env = append(outside.Env, "DISPLAY="+s.desk.Display, "WAYLAND_DISPLAY=", "XDG_SESSION_TYPE=x11")
	_, err := s.desk.Launch(outside)
	s.must(err)
	s.await("the browser outside", func() bool { return exists(s.desk.Home + "/.config/chromium/SingletonSocket") })

	n := s.guardDesktop("--open", "thunar Documents", "--open", browser)
	n.awaitWindow("--name", "Documents")
	n.awaitWindow("--class", "chromium")
	if env := n.inside("env").ended(0).stdout.String(); strings.Contains(env, "wayland") || strings.Contains(env, s.desk.Getenv("DBUS_SESSION_BUS_ADDRESS")) {
		t.Errorf("the session outside shows in:\n%s", env)
	}
	report := n.inside(guardBinary, "doctor").ended(0).stdout.String()
	for _, want := range []string{"1000x700", "Xephyr virtual keyboard", "ok    ways round", "mode observe"} {
		if !strings.Contains(report, want) || strings.Contains(report, "applications on it: 0") {
			t.Errorf("want %q and an application in:\n%s", want, report)
		}
	}
	s.startProgram("env", "", "DISPLAY="+n.display, "xdotool", "getmouselocation").ended(1) // it has no cookie
}

func (n *nestedDesk) promptIsGone() bool { return n.window("--class", "guard-confirm").Empty() }

func TestThePersonAnswersThroughWaylandAndTheWindow(t *testing.T) {
	s := newSession(t)
	if !s.desk.IsGNOME() {
		s.enterWayland("x11")
	}
	n := s.guardDesktop()
	if s.desk.IsGNOME() {
		s.awaitActive("guard desktop")
	}
	file := filepath.Join(s.desk.Home, "made")
	answer := func(command, key string) *run {
		r := n.inside(guardBinary, "act", "--execute", "--json", "launch", command+" "+file)
		n.awaitWindow("--class", "guard-confirm")
		s.insist("an answer", func() error { return s.person.Press(key) }, n.promptIsGone)
		return r
	}
	answer("touch", "alt+a").ended(0)
	s.await("the allowed command", func() bool { return exists(file) })
	answer("rm", "Escape").refused(action.UserDenied)
	s.expectKept(file)
}

func TestThePersonsMouseWorksInGuardDesktop(t *testing.T) {
	s := newX11Session(t)
	file := filepath.Join(s.desk.Home, "made")
	r := s.propose("launch", "touch "+file+"0").prompts()
	card, err := s.person.AwaitPrompt(s.patiently())
	s.must(err)
	allow, err := s.person.AllowButton()
	s.must(err)
	r.allow().ended(0)

	s.desk.Env = append(s.desk.Env, "XDG_DATA_DIRS="+filepath.Join(s.desk.Home, "../share")+":/usr/share")
	s.write("../share/applications/first.desktop", "[Desktop Entry]\nType=Application\nName=0 first\nExec=touch \""+file+" 1\"\n")
	n := s.guardDesktop()
	frame := s.awaitActive("guard desktop")
	var origin image.Point
	_, info, _ := strings.Cut(s.tool("xwininfo", "-id", frame), "Absolute ")
	_, err = fmt.Sscanf(info, "upper-left X: %d\n Absolute upper-left Y: %d", &origin.X, &origin.Y)
	s.must(err)

	r = n.inside(guardBinary, "act", "--execute", "launch", "touch "+file+"2")
	at := n.awaitWindow("--class", "guard-confirm").Max.Sub(card.Max.Sub(allow)).Add(origin)
	s.insist("a click on Allow", func() error { return s.person.Drag(at, at) }, n.promptIsGone)
	r.ended(0)
	s.await("the allowed command", func() bool { return exists(file + "2") })

	s.tool("xdotool", "mousemove", origin.Add(image.Pt(50, 50)), "click", 3)
	// Keys are lost until the menu has opened.
	s.insist("the menu's first application", func() error { return s.desk.Command("xdotool", "key", "0").Run() }, func() bool { return exists(file + " 1") })

	s.tool("xdotool", "key", "alt+F4")
	s.await("guard desktop to end with its window", n.program.Ended)
	if said := s.read(n.output); strings.Contains(said, "guard:") {
		t.Errorf("closing the window is no failure, but:\n%s", said)
	}
}

func TestGuardDesktopEndsWithGuard(t *testing.T) {
	s := newSession(t)
	n := s.guardDesktop("--open", "sh -c 'setsid sleep 600 & echo $! >sleeper'")
	sleeper := "/proc/" + s.awaitMatch(filepath.Join(s.desk.Home, "sleeper"), `(\d+)\n`)
	s.awaitActive("guard desktop")
	s.expectKept(sleeper)
	socket := "/tmp/.X11-unix/X" + n.display[1:]
	own, err := os.Lstat(socket)
	s.must(err)
	s.must(syscall.Kill(n.program.PID, syscall.SIGKILL))
	s.awaitGone(sleeper)
	s.await("its socket to go", func() bool { // another test may take the number at once
		now, err := os.Lstat(socket)
		return err != nil || !now.ModTime().Equal(own.ModTime())
	})
}

func TestGuardDesktopRefusesBadInputBeforeOpening(t *testing.T) {
	s := newX11Session(t)
	for cause, args := range map[string][]any{
		"not a size": {"--size", "big"}, "must be from": {"--size", "10x10"}, "unknown flag": {"--raed", ".", "--", "true"},
		"no command": {"--read", "."}, "no-such-program": {"--open", "no-such-program"}, "unclosed quote": {"--open", "'"},
	} {
		if said := s.start("", append([]any{"desktop"}, args...)...).ended(2).stderr.String(); !strings.Contains(said, cause) {
			t.Errorf("%v: %s", args, said)
		}
	}
}

func TestTheDemoOnWaylandRunsInAWindow(t *testing.T) {
	s := newX11Session(t)
	s.enterWayland("x11")
	r := s.startProgram(build(t, "../demo"), "", guardBinary, filepath.Join(t.TempDir(), "unused.png"))
	n := &nestedDesk{session: s}
	s.await("the desktop", func() bool {
		scripts, _ := filepath.Glob(s.desk.Getenv("XDG_RUNTIME_DIR") + "/guard-desktop-*/env")
		n.script = strings.Join(scripts, "")
		return scripts != nil
	})
	s.insist("the demo's end", func() error {
		if n.window("--class", "guard-confirm").Empty() {
			return nil
		}
		return s.person.Press("Escape")
	}, r.program.Ended)
	if out := r.ended(0).stdout.String(); !strings.Contains(out, "guard desktop") || !strings.Contains(out, "user_denied") || strings.Contains(out, "simulated") {
		t.Errorf("the demo printed:\n%s", out)
	}
}
