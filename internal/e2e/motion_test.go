package e2e

import (
	"image/color"
	"path/filepath"
	"testing"
	"time"

	"guard/action"
)

// dashed reports whether the card outlines anything as left out: only its dashes put amber next to black.
func (r *run) dashed() bool {
	r.Helper()
	r.must(r.prompts().person.AwaitLive(r.patiently()))
	card, err := r.person.AwaitPrompt(r.patiently())
	r.must(err)
	screen, err := r.person.Screenshot()
	r.must(err)
	for y := card.Min.Y; y < card.Max.Y; y++ {
		for x := card.Min.X; x < card.Max.X; x++ {
			if screen.At(x, y) == (color.RGBA{0xf5, 0xb9, 0x42, 0xff}) && screen.At(x+1, y) == (color.RGBA{A: 0xff}) {
				return true
			}
		}
	}
	return false
}

func (r *run) outlines() *run {
	r.Helper()
	if !r.dashed() {
		r.Error("the card outlines nothing as left out")
	}
	return r
}

// landsDespiteMotion allows a step on a card that outlines what moves. On a crowded machine an animation may stall,
// and so go unseen or void the approval. The next prompt then watches for longer, and must hold.
func (s *session) landsDespiteMotion(propose func() *run, meanwhile ...func()) {
	s.Helper()
	allow := func() (r *run) {
		s.await("a card that outlines what moves", func() bool {
			if r = propose(); r.dashed() {
				return true
			}
			r.deny()
			return false
		})
		for _, happen := range meanwhile {
			happen()
		}
		s.await("guard to exit", r.allow().program.Ended)
		return r
	}
	r := allow()
	if r.command.ProcessState.ExitCode() != 0 {
		r.refused(action.ScreenChanged)
		r = allow()
	}
	r.ended(0)
}

// warned proposes a step that asks whatever it is.
func (s *session) warned(fields string, args ...any) *run {
	s.Helper()
	return s.proposeJSON(`{"warning":"check this",`+fields+`}`, args...)
}

func TestAnAllowLandsOnAPageThatMoves(t *testing.T) {
	s := newSession(t)
	p := s.chromium(answersF9 + `<style>@keyframes turn {to {rotate: 1turn}} @keyframes pulse {to {background: gold}}</style>
		<div style="width:30px; height:30px; border:4px solid #ccc; border-top-color:blue; border-radius:50%; animation:turn .9s linear infinite"></div>
		<p><button style="background:#eee; animation:pulse .7s alternate infinite" onclick="note('deleted')">Delete</button>
		<p><canvas id=c width=300 height=40></canvas><script>
		show = n => { g = c.getContext('2d'); g.clearRect(0, 0, 300, 40); g.fillText(n, 200, 20) }; show('10.00')
		addEventListener('keydown', e => e.key == 'F8' && (show('70.00'), note('changed')))</script>`)
	button := p.control("push button", "Delete")
	s.landsDespiteMotion(func() *run { return s.propose("click", button) })
	s.awaitContent(p.notes, "deleted")

	r := s.propose("click", button).prompts()
	s.tool("xdotool", "key", "F8")
	s.awaitContent(p.notes, "changed")
	r.allow().refused(action.ScreenChanged)
}

func TestATickingNumberOnACanvasIsOutlinedOrRefused(t *testing.T) {
	s := newSession(t)
	p := s.chromium(`<button onclick="destroy()">Delete</button><canvas id=c width=300 height=40></canvas><script>
		n = 0; setInterval(() => { g = c.getContext('2d'); g.clearRect(0, 0, 300, 40); g.fillStyle = 'hsl(' + ++n * 7 + ' 100% 30%)'; g.fillText(n % 10, 200, 20) }, 500)</script>`)
	button := p.control("push button", "Delete")
	r := s.propose("click", button)
	if !r.dashed() { // it ticks too slowly to be seen at a glance
		r.allow().refused(action.ScreenChanged)
		s.expectKept(p.file)
		r = s.propose("click", button).outlines()
	}
	r.allow().exits(0)
	s.awaitGone(p.file)
}

func TestAHoverThatComesLateIsNoChange(t *testing.T) {
	s := newSession(t)
	p := s.chromium(`<style>.late button:hover {background: gold}</style><button style="border:0">Read more</button> <button onclick="destroy()">Delete</button>
		<script>addEventListener('keydown', e => e.key == 'F8' && (document.body.className = 'late', note('late')))</script>`)
	s.quietly("move", p.control("push button", "Read more"))
	r := s.propose("click", p.control("push button", "Delete")).prompts()
	s.tool("xdotool", "key", "F8")
	s.awaitContent(p.notes, "late")
	r.allow().exits(0)
	s.awaitGone(p.file)
}

func TestAnAllowLandsBesideAToolkitsSpinner(t *testing.T) {
	t.Parallel()
	for _, version := range []string{"3.0", "4.0"} {
		t.Run(version, func(t *testing.T) {
			s := newSession(t)
			script, err := filepath.Abs("testdata/busy.py")
			s.must(err)
			file := s.write("record.txt", "precious")
			s.launch("env", "GSK_RENDERER=cairo", "/usr/bin/python3", script, file, version)
			point := s.insideWindow("Busy", 250, 57)
			if s.desk.IsGNOME() {
				point.Y += 37 // past the title bar, which GTK draws there
			}
			s.awaitName(point, "Delete")
			s.landsDespiteMotion(func() *run { return s.propose("click", point) })
			s.awaitGone(file)
		})
	}
}

func TestAFocusRingThatGoesIsNoChange(t *testing.T) {
	s := newSession(t)
	file := s.write("old.txt", "old")
	s.launch("env", "GSK_RENDERER=cairo", "nautilus", "--select", file)
	s.awaitActive("Home")
	s.await("the file to be selected", func() bool {
		return s.start("", "act", "--json", "key", "shift+Delete").exits(0).decisive().Target.Role == "table cell"
	})
	s.tool("xdotool", "key", "shift+Delete")
	s.await("the dialog", func() bool {
		return s.start("", "act", "--json", "key", "space").exits(0).decisive().Target.Role == "push button"
	})
	s.tool("xdotool", "key", "Tab", "Tab")
	r := s.propose("key", "space").outlines()
	time.Sleep(3 * time.Second) // the person reads, and meanwhile the ring goes
	r.allow().exits(0)
	s.awaitGone(file)
}

func TestAnAllowLandsInAnEditor(t *testing.T) {
	t.Parallel()
	for program, file := range map[string]func(*session) string{
		// With no language server for it, Kate's Output button pulses.
		"kate":    func(s *session) string { return s.write("app.py", "import sys\n") },
		"soffice": func(s *session) string { return s.converted("letter.txt", "Dear Sam\n", "odt") },
	} {
		t.Run(program, func(t *testing.T) {
			s := newSession(t)
			e := s.edit(program, file(s))
			for _, text := range []string{"Ze", "br", "a"} {
				s.landsDespiteMotion(func() *run { return s.warned(`"op":"type","text":%q`, text) })
			}
			s.quietly("key", "ctrl+s")
			e.awaitSaved("Zebra")
		})
	}
}

func TestMarchingAntsAreNoChangeUntilTheyGo(t *testing.T) {
	s := newSession(t)
	s.write(".config/GIMP/2.10/gimprc", "(check-updates no)\n")
	s.write(".config/GIMP/2.10/sessionrc", `(session-info "toplevel" (factory-entry "gimp-single-image-window") (position 0 0) (size 1200 740) (open-on-exit))
		(single-window-mode yes)`)
	s.tool("convert", "-size", "480x320", "xc:skyblue", s.inHome("photo.png"))
	s.launch("env", "GTK_MODULES=gail:atk-bridge", "gimp", "--no-splash", "--no-fonts", "--no-data", s.inHome("photo.png"))
	s.awaitActive("photo")
	s.tool("xdotool", "mousemove", 1250, 400, "key", "ctrl+a") // over the picture, the pointer would write in the status bar
	s.awaitActive("*")

	middle := s.insideWindow("*", 600, 370)
	isBlue := func() bool {
		screen, err := s.person.Screenshot()
		return err != nil || screen.At(middle.X, middle.Y) == color.RGBA{135, 206, 235, 255}
	}
	s.await("the picture", isBlue)
	erase := func() *run {
		s.awaitIdle() // the status bar follows a change of selection late
		return s.warned(`"op":"key","chord":"Delete"`).outlines()
	}

	r := erase()
	s.tool("xdotool", "key", "ctrl+shift+a")
	r.allow().refused(action.ScreenChanged)

	s.tool("xdotool", "key", "ctrl+a")
	erase().allow().exits(0)
	s.await("the picture to be erased", func() bool { return !isBlue() })
}
