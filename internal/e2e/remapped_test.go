package e2e

import (
	"fmt"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"guard/action"
)

func TestWhatWasJudgedArrivesHoweverTheDesktopMapsInput(t *testing.T) {
	s := newX11Session(t)
	heard := s.write("heard", "")
	s.launch("/usr/bin/python3", s.testdata("listener.py"), "Listener", heard)
	s.awaitActive("Listener")
	at, g := s.find("Listener", "text", "").Centre(), s.link()
	scroll := action.Action{Op: action.Scroll, At: at}
	scroll.Notches.Y = 1
	steps := []action.Action{
		{Op: action.Click, At: at}, {Op: action.RightClick, At: at}, scroll, {Op: action.Click, At: at, Held: action.Shift}, s.keyAction("shift"),
		s.keyAction("ctrl+a"), s.keyAction("ctrl+shift+Left"), s.keyAction("Left"), s.keyAction("Left"), s.keyAction("A"),
	}
	const want = "button1 button3 down shift+button1 ctrl+a ctrl+shift+Left Left Left shift+A "
	const own = "xinput set-button-map 'Virtual core XTEST pointer' "
	settings := func() string {
		return s.tool("sh", "-c", "xkbset q; xset q | grep -i 'auto repeat:\\|caps'; xmodmap -pp")
	}
	for _, c := range []struct{ change, undo string }{
		{"xmodmap -e 'pointer = 3 2 1 5 4'", "xmodmap -e 'pointer = default'"},
		{own + "3 2 1 5 4", own + "1 2 3 4 5"},
		{own + "2 3 1; xmodmap -e 'pointer = 3 2 1'", own + "1 2 3; xmodmap -e 'pointer = default'"},
		{"setxkbmap -option ctrl:swapcaps,altwin:swap_alt_win", "setxkbmap -option ''"},
		{"setxkbmap -option caps:escape", "setxkbmap -option ''"},
		{"xmodmap -e 'remove control = Control_L' -e 'add mod1 = Control_L'", "setxkbmap us"},
		{"xkbset slowkeys 500", "xkbset -slowkeys"},
		{"xkbset bouncekeys 5000", "xkbset -bouncekeys"},
		{"xkbset mousekeys", "xkbset -mousekeys"},
		{"xkbset sticky twokey latchlock", "xkbset -sticky"},
		{"xkbset sticky -twokey latchlock; xdotool key 37 37", "xkbset -sticky"}, // which locks ctrl
	} {
		s.tool("sh", "-c", c.change)
		before := settings()
		s.write("heard", "")
		for _, step := range steps {
			if got := g.finish(g.begin(t.Context(), step)); got.err != nil {
				t.Fatalf("%s: %s: %v", c.change, step.Op, got.err)
			}
		}
		t.Log(c.change) // shown if the wait fails
		s.awaitContent(heard, want)
		if after := settings(); after != before {
			t.Errorf("%s: the settings were\n%s\nand are\n%s", c.change, before, after)
		}
		s.tool("sh", "-c", c.undo)
	}

	const matrix = "xinput set-prop 'Virtual core XTEST pointer' 'Coordinate Transformation Matrix' "
	s.write("heard", "")
	for _, c := range []struct {
		change, undo string
		step         []any
		cause        string
	}{
		{own + "0", own + "1", []any{"click", at}, "button map"},
		{"xmodmap -e 'pointer = 0 2 3'", "xmodmap -e 'pointer = default'", []any{"click", at}, "button map"},
		{"xmodmap -e 'clear control' -e 'add mod1 = Control_L Control_R'", "setxkbmap us", []any{"key", "ctrl+a"}, "modifier map"},
		{"xdotool mousemove 0 0; " + matrix + "0.5 0 0 0 0.5 0 0 0 1", matrix + "1 0 0 0 1 0 0 0 1", []any{"click", at}, "transforms"},
	} {
		s.tool("sh", "-c", c.change)
		if got := s.propose(c.step...).exits(1).mentions(c.cause).decisive(); got.Delivery != action.NotDelivered {
			t.Errorf("%s: got %+v", c.change, got)
		}
		s.tool("sh", "-c", c.undo)
	}
	s.tool("xdotool", "key", "period")
	s.awaitContent(heard, "period ")
}

// inputMethod starts one with Pinyin in its list, and gives commands that turn that on and that name the method in use.
type inputMethod func(s *session) (turnOn, current []any)

var inputMethods = map[string]inputMethod{
	"ibus": func(s *session) (turnOn, current []any) {
		if s.desk.IsGNOME() { // which runs it
			s.setInputSources(`['ibus', 'libpinyin']`, "")
			return []any{"-c", "true"}, []any{"-c", "ibus engine; true"}
		}
		s.launch("ibus-daemon", "--xim", "--panel=disable", "--emoji-extension=disable")
		return []any{"-c", "ibus engine libpinyin; true"}, []any{"-c", "ibus engine; true"}
	},
	"fcitx": func(s *session) (turnOn, current []any) {
		s.write(".config/fcitx5/profile", "[Groups/0]\nName=Default\nDefault Layout=us\nDefaultIM=pinyin\n"+
			"[Groups/0/Items/0]\nName=keyboard-us\n[Groups/0/Items/1]\nName=pinyin\n[GroupOrder]\n0=Default\n")
		s.write(".config/fcitx5/conf/pinyin.conf", "FirstRun=False\n")
		s.launch("fcitx5", "--disable=cloudpinyin")
		return []any{"-c", "fcitx5-remote -o; true"}, []any{"-c", "fcitx5-remote -n; true"}
	},
}

func TestTextIsExactUnderAnInputMethod(t *testing.T) {
	t.Parallel()
	const text = "pay 250 now, OK?"
	for name, start := range inputMethods {
		t.Run(name, func(t *testing.T) {
			if name == "fcitx" {
				onlyOnX11(t)
			}
			s := newSession(t)
			s.desk.Env = append(s.desk.Env, "QT_IM_MODULE="+name, "XMODIFIERS=@im="+name)
			if !s.desk.IsGNOME() { // where GTK goes by way of the Shell
				s.desk.Env = append(s.desk.Env, "GTK_IM_MODULE="+name)
			}
			turnOn, current := start(s)
			s.await("the input method", func() bool { return strings.Contains(s.tool("xprop", "-root", "XIM_SERVERS"), name) })
			isOn := func() bool { return strings.Contains(s.tool("sh", current...), "pinyin") }
			compose := func() {
				s.await("Pinyin", func() bool { s.tool("sh", turnOn...); return isOn() })
			}

			// The method is really in the way.
			first := s.zenity("Proof", "--entry")
			proof := s.find("Proof", "text", "")
			compose()
			s.await("Chinese", func() bool { s.tool("xdotool", "type", "ni "); return strings.Contains(proof.Text(), "你") })
			// Fcitx keeps a state for each window, and would answer with this one's while the focus is on its way.
			first.program.Stop()
			forgotten := func() bool { return name == "ibus" || !isOn() }
			s.await("Fcitx to forget that window", forgotten)

			for i, options := range [][]string{{"--entry"}, {"--entry", "--hide-text"}} {
				d := s.zenity(fmt.Sprint("Form", i), options...)
				if i == 0 || name == "ibus" { // Fcitx stays out of a password box
					compose()
				} else {
					s.await("Fcitx to notice the password box", func() bool { return !isOn() })
				}
				wasOn := isOn()
				s.quietly("type", text)
				s.quietly("key", "a")
				if isOn() != wasOn {
					t.Errorf("the input method is not as it was in form %d", i)
				}
				s.approved("click", d.delete)
				s.awaitContent(d.file+".answer", text+"a\n")
				s.await("Fcitx to forget that window", forgotten)
			}

			s.launch("featherpad", s.write("draft.txt", ""))
			s.awaitActive("draft.txt")
			area := s.find("draft.txt", "text", "")
			compose()
			s.tool("xdotool", "type", "ni") // left pending
			s.quietly("type", text)
			if got := strings.TrimPrefix(area.Text(), "ni"); got != text {
				t.Errorf("Qt got %q", area.Text())
			}

			p := s.chromium(`<input autofocus aria-label=Note oninput="note(this.value)">`)
			compose()
			s.quietly("type", text)
			s.await("the page's text", func() bool { return p.control("entry", "Note").Text() == text })

			s.terminal("xterm", "bash", "--norc")
			compose()
			s.quietly("type", "echo "+text+" >said")
			s.approved("key", "Return")
			s.awaitContent(filepath.Join(s.desk.Home, "said"), text+"\n")
		})
	}
}

func TestNoTextIsSentPastAnInputMethodThatGuardCannotControl(t *testing.T) {
	s := newX11Session(t)
	s.zenity("Name", "--entry")
	const announce = `from Xlib import X, Xatom, display
d = display.Display()
root, name = d.screen().root, d.intern_atom("@server=other")
root.create_window(0, 0, 1, 1, 0, 0).set_selection_owner(name, X.CurrentTime)
root.change_property(d.intern_atom("XIM_SERVERS"), Xatom.ATOM, 32, [name])
while d.next_event(): pass`
	server := s.launch("/usr/bin/python3", s.write("other-im", announce))
	s.await("the input method", func() bool { return strings.Contains(s.tool("xprop", "-root", "XIM_SERVERS"), "other") })
	s.propose("type", "lost").exits(1).mentions("other-im")
	s.quietly("key", "End")
	server.Stop()
	if s.quietly("type", "kept"); s.find("Name", "text", "").Text() != "kept" {
		t.Error("the refused text arrived")
	}
}

func TestAKeyOnLoanThatAStalledProgramHasNotReadIsNoSuccess(t *testing.T) {
	s := newSession(t)
	// Only an X11 program looks a key up in whatever keymap there is by then. It has no tree,
	// so nothing can be read back, and it sleeps rather than works.
	const stalling = `import gi, time
gi.require_version("Gtk", "3.0")
from gi.repository import Gtk
window = Gtk.Window(title="Stalling")
window.connect("key-press-event", lambda *_: time.sleep(99))
window.show_all()
Gtk.main()`
	s.launch("env", "NO_AT_BRIDGE=1", "GDK_BACKEND=x11", "/usr/bin/python3", "-c", stalling)
	s.awaitActive("Stalling")
	if got := s.propose("type", "a日").allow().exits(1).mentions("has not caught up").decisive(); got.Delivery != action.DeliveryUncertain {
		t.Errorf("got %+v", got)
	}
}

func TestAHeldKeyDoesNotRepeatWhileGuardCannotLook(t *testing.T) {
	s := newSession(t)
	s.zenity("Name", "--entry")
	field, hold := s.find("Name", "text", ""), s.keyAction("a")
	hold.Hold = 90 * time.Second
	r := s.startLinked(hold)
	s.await("the key to repeat", func() bool { return strings.Contains(field.Text(), "aaa") })
	if s.desk.IsGNOME() {
		s.must(syscall.Kill(r.program.PID, syscall.SIGSTOP))
		s.tool("sleep", 1) // for what was sent before to arrive
	}
	for stopped := s.desk.IsGNOME(); !stopped; { // not while it has the server grabbed
		s.must(syscall.Kill(r.program.PID, syscall.SIGSTOP))
		if stopped = s.desk.Command("timeout", "2", "xset", "q").Run() == nil; !stopped {
			s.must(syscall.Kill(r.program.PID, syscall.SIGCONT))
			s.tool("xset", "q")
		}
	}
	if !s.desk.IsGNOME() {
		s.tool("xset", "q")
	}
	before := field.Text()
	// The server, or a Wayland program, would repeat it many times while this runs.
	s.tool("sleep", 0.5)
	if after := field.Text(); len(after) > len(before)+1 {
		t.Errorf("%d repeats were sent unchecked", len(after)-len(before))
	}
	s.must(syscall.Kill(r.program.PID, syscall.SIGKILL))
}

func TestAFieldMayReformatTextButNotLoseOrReplaceIt(t *testing.T) {
	const digits, grouped = `oninput="value = value.replace(/\D/g, '')"`, `oninput="value = value.replace(/\D/g, '').replace(/\B(?=(...)+$)/g, '%s')"`
	cases := []struct{ field, attributes, text, holds, failure string }{
		{"Card", `oninput="value = value.replace(/\D/g, '').replace(/(....)/g, '$1 ')"`, "4111 11112", "4111 1111 2", ""},
		{"Phone", `oninput="value = value.replace(/\D/g, '').replace(/^(...)(.)/, '($1) $2')"`, "555-1234", "(555) 1234", ""},
		{"Code", `oninput="value = value.toUpperCase()"`, "ab1", "AB1", ""},
		{"Contact", digits, "+1 555.123", "1555123", ""},
		{"Dollars", fmt.Sprintf(grouped, ","), "1,250", "1,250", ""},
		{"Euros", fmt.Sprintf(grouped, "."), "1.250", "1.250", ""},
		{"Tags", `onkeydown="if (event.key == ',') { value = ''; return false }"`, "red,green", "green", ""},
		{"Topics", `oninput="if (value.endsWith(';')) value = ''"`, "a;b;c", "c", ""},
		{"Whole", digits, "2.50", "2", "did not take"},
		{"Cents", fmt.Sprintf(grouped, ","), "2,50", "2", "did not take"},
		{"Weight", fmt.Sprintf(grouped, ","), "1.250", "1,250", "did not take"},
		{"Digits", digits, "-5", "", "did not take"},
		{"Short", "maxlength=3", "aaaaa", "aaa", "did not take"},
		{"Secret", "type=password maxlength=3", "abcde", "•••", "did not take"},
		{"Cyrillic", `oninput="value = value.replace('p', 'п')"`, "a pay", "a п", "another character"},
	}
	var form strings.Builder
	for _, c := range cases {
		fmt.Fprintf(&form, "<input aria-label=%s %s> ", c.field, c.attributes)
	}
	s := newSession(t)
	p := s.chromium(form.String())
	for _, c := range cases {
		field := p.control(map[bool]string{false: "entry", true: "password text"}[c.field == "Secret"], c.field)
		s.quietly("click", field)
		r := s.proposeJSON(`{"op":"type","text":%q}`, c.text)
		if c.failure != "" {
			r.exits(1).mentions(c.failure)
		} else if got := r.exits(0).decisive(); got.Delivery != action.DeliveredUnverified {
			t.Errorf("%s: got %+v", c.field, got)
		}
		if got := field.Text(); got != c.holds {
			t.Errorf("%s holds %q, want %q", c.field, got, c.holds)
		}
	}
}
