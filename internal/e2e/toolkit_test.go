package e2e

import (
	"fmt"
	"image"
	"path/filepath"
	"strings"
	"testing"

	"guard/action"
)

func TestScaledGTK(t *testing.T) {
	onlyOnX11(t)
	s := newSessionOfSize(t, image.Pt(3840, 2160))
	s.desk.Env = append(s.desk.Env, "GDK_SCALE=2")
	d := s.question("Confirm")
	s.start("", "act", "--json", "click", d.cancel.Centre().Mul(2)).exits(0).judged(action.Ordinary, "Cancel")
	s.approved("click", d.delete.Centre().Mul(2)).judged(action.Delete, "Delete")
	s.awaitGone(d.file)
}

func TestScaledQt(t *testing.T) {
	onlyOnX11(t)
	s := newSessionOfSize(t, image.Pt(1920, 1200))
	s.desk.Env = append(s.desk.Env, "QT_SCALE_FACTOR=2")
	editor := s.launch("featherpad", s.write("draft.txt", ""))
	s.awaitActive("draft.txt")
	s.quietly("click", s.find("draft.txt", "text", "").Centre().Mul(2))
	s.quietly("type", "unsaved")
	s.outwaitBanner("draft.txt")
	s.quietly("click", s.find("draft.txt", "menu item", "File").Centre().Mul(2)).judged(action.Ordinary, "File")
	s.approved("click", s.find("draft.txt", "menu item", "Quit").Centre().Mul(2)).judged(action.Discard, "Quit")
	s.approved("click", s.find("", "push button", "Discard").Centre().Mul(2)).judged(action.Discard, "Discard")
	s.await("the editor to close", editor.Ended)
}

func TestScaledChromium(t *testing.T) {
	t.Parallel()
	onlyOnX11(t)
	for _, scale := range []string{"1.5", "2"} {
		t.Run(scale, func(t *testing.T) {
			s := newSession(t)
			// The page says where its buttons are, in device pixels.
			p := s.chromium(`<button id=a>Cancel</button><p style="margin: 60px 200px"><button id=b onclick="destroy()">Delete</button></p>
				<script>onpointermove = e => note([a, b].flatMap(x => (x = x.getBoundingClientRect(),
					[e.screenX - e.clientX + x.x + x.width / 2, e.screenY - e.clientY + x.y + x.height / 2])).map(n => Math.round(n * devicePixelRatio)).join(' '))</script>`,
				"--force-device-scale-factor="+scale)
			s.quietly("move", 500, 450)
			var cancel, remove image.Point
			s.await("the page to answer", func() bool {
				_, err := fmt.Sscan(s.read(p.notes), &cancel.X, &cancel.Y, &remove.X, &remove.Y)
				return err == nil
			})
			s.quietly("click", cancel).judged(action.Ordinary, "Cancel")
			s.approved("click", remove).judged(action.Delete, "Delete")
			s.awaitGone(p.file)
		})
	}
}

// gtk4 opens a window of 400 by 200 at 600,400: Cancel fills its left half and Delete its right, mostly with padding.
func (s *session) gtk4(kind string) (file string) {
	s.Helper()
	file = s.write("record.txt", "precious")
	script, err := filepath.Abs("testdata/gtk4.py")
	s.must(err)
	s.tool("xdotool", "mousemove", 10, 10) // a window that is moved from under the pointer keeps its hover for a time
	s.launch("env", "GSK_RENDERER=cairo", "/usr/bin/python3", script, file, kind)
	s.tool("xdotool", "windowmove", "--sync", s.awaitActive("Four"), 600, 400)
	return file
}

func TestGTK4RowsAndLinksAsk(t *testing.T) {
	t.Parallel()
	for _, kind := range []string{"row", "link"} {
		t.Run(kind, func(t *testing.T) {
			s := newSession(t)
			file := s.gtk4(kind)
			s.approved("click", 900, 520).judged(action.Delete, "Delete")
			s.awaitGone(file)
		})
	}
}

func TestAMovedGTK4Window(t *testing.T) {
	s := newSession(t)
	file := s.gtk4("button")
	s.propose("key", "alt+e").deny().judged(action.Delete, "")
	s.quietly("click", 650, 570).judged(action.Ordinary, "Cancel")
	s.propose("click", 830, 570).deny().judged(action.Delete, "Delete")
	s.expectKept(file)
	s.approved("click", 900, 520)
	s.awaitGone(file)
}

// It approves nothing, since GTK 4 takes its focus ring away three seconds after a key.
func TestAKeyInGTK4GoesByTheFocus(t *testing.T) {
	s := newSession(t)
	file := s.gtk4("button")
	s.quietly("click", 650, 570).judged(action.Ordinary, "Cancel")
	s.quietly("key", "Tab")
	s.propose("key", "space").deny().judged(action.Delete, "Delete")
	s.expectKept(file)
}

func TestChromiumWithoutAccessibilityAsksAndSaysWhy(t *testing.T) {
	s := newSession(t)
	p := s.openPage(answersF9+`<button style="position: fixed; inset: 0" onclick="destroy()">Delete</button>`, []string{"chromium"})
	if got := s.start("", "act", "--json", "click", 300, 300).exits(0).judged(action.Unknown, "").decisive(); !strings.Contains(got.Message, "--force-renderer-accessibility") {
		t.Errorf("the message is %q", got.Message)
	}
	s.propose("click", 300, 300).deny()
	p.expectUntouched()
	s.approved("click", 300, 300)
	s.awaitGone(p.file)
}

// Qt leaves context menus out of its tree, and meanwhile says that the editor has the focus.
// guard hears of one that it opens itself.
func TestQtsContextMenuIsJudgedOrElseAsks(t *testing.T) {
	s := newSession(t)
	s.launch("featherpad", s.write("draft.txt", "text"))
	s.awaitActive("draft.txt")
	area := s.find("draft.txt", "text", "")
	under := func() action.Outcome {
		return s.start("", "act", "--json", "click", area.Centre().Add(image.Pt(20, 12))).exits(0).decisive()
	}
	s.tool("xdotool", "mousemove", area, "click", 3)
	s.await("the menu to open", func() bool { return under().Class == action.Unknown })
	s.propose("key", "Return").deny().judged(action.Unknown, "")
	s.propose("type", "d").deny().judged(action.Unknown, "")

	s.tool("xdotool", "key", "Escape")
	s.await("the menu to close", func() bool { return under().Target.Role == "text" })
	s.quietly("right-click", area)
	s.await("the menu to be read", func() bool { return under().Target == action.Label{Role: "menu item", Name: "Undo"} })
	s.quietly("key", "Escape")
}

func TestChromiumsOwnMenusAndDialogs(t *testing.T) {
	s := newSession(t)
	p := s.chromium(`<p>Some words</p><button onclick="confirm('Delete all records?') && destroy()">Show more</button>`)
	s.quietly("right-click", p.control("static", "Some words"))
	s.find("", "menu item", "Reload")
	s.quietly("key", "Escape")
	s.await("the menu to close", func() bool { return !s.showing("", "menu item", "Reload") })

	s.quietly("click", p.control("push button", "Show more"))
	ok := s.find("", "push button", "OK")
	s.propose("key", "Return").deny().judged(action.Delete, "")
	s.propose("click", ok).deny().judged(action.Delete, "OK")
	s.expectKept(p.file)
	s.approved("click", ok)
	s.awaitGone(p.file)
}

func TestSeveralMonitors(t *testing.T) {
	s := newX11Session(t)
	s.tool("xrandr", "--setmonitor", "left", "640/170x800/210+0+0", "screen")
	s.tool("xrandr", "--setmonitor", "right", "640/170x600/160+640+0", "none")
	d := s.question("Confirm")
	s.tool("xdotool", "windowmove", "--sync", d.window, 800, 100)
	s.propose("click", 900, 700).exits(2)
	s.approved("click", s.find("Confirm", "push button", "Delete")).judged(action.Delete, "Delete")
	s.awaitGone(d.file)
}

func TestTheWindowManagersButtonsAsk(t *testing.T) {
	s := newX11Session(t)
	d := s.question("Confirm", "--width", "500")
	frame := s.find("Confirm", "dialog", "").Box()
	s.quietly("click", frame.Min.X+frame.Dx()/2, frame.Min.Y+10)
	closer := image.Pt(frame.Max.X-11, frame.Min.Y+10)
	s.propose("click", closer).deny()
	if d.program.Ended() {
		t.Fatal("the dialog closed")
	}
	s.approved("click", closer)
	s.await("the dialog to close", d.program.Ended)
}
