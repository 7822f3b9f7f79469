package e2e

import (
	"fmt"
	"image"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"guard/action"
)

// progress is a dialog whose text can be changed while it shows.
func (s *session) progress(title, text string) *dialog {
	s.Helper()
	d := s.zenity(title, "--progress", "--width", "400")
	d.say("100\n#" + text)
	s.find(title, "label", text)
	return d
}

func (d *dialog) say(line string) {
	d.Helper()
	_, err := fmt.Fprintln(d.input, line)
	d.must(err)
}

func TestAChangedDialogVoidsTheApproval(t *testing.T) {
	t.Parallel()
	const text = "Delete report-2026.txt?"
	for name, c := range map[string]struct {
		change func(*dialog)
		reason action.Reason
	}{
		"one character": {func(d *dialog) {
			d.say("#Delete report-2028.txt?")
			d.find("Confirm", "label", "2028")
		}, action.ScreenChanged},
		"a lookalike letter": {func(d *dialog) {
			d.say("#Delete rep\u043ert-2026.txt?")
			d.find("Confirm", "label", "\u043e")
		}, action.ScreenChanged},
		"the window moves": {func(d *dialog) {
			before := d.delete.Box()
			d.tool("xdotool", "windowmove", "--sync", "--relative", d.window, 5, 0)
			d.await("the move", func() bool { return d.delete.Box() != before })
		}, action.WindowChanged},
		"a lookalike replaces it": {func(d *dialog) {
			before := d.delete.Box()
			d.program.Stop()
			d.await("the dialog to go", func() bool { return !d.showing("Confirm", "push button", "") })
			if *d = *d.progress("Confirm", text); d.delete.Box() != before {
				d.Fatal("the lookalike is elsewhere")
			}
		}, action.WindowChanged},
		"a window covers the target": {func(d *dialog) {
			corner := d.delete.Box().Min.Sub(image.Pt(30, 30))
			d.launch("xterm", "-T", "Cover", "-geometry", fmt.Sprintf("30x6+%d+%d", corner.X, corner.Y), "-e", "cat")
			d.awaitActive("Cover")
		}, action.WindowChanged},
		"another window takes the focus": {func(d *dialog) {
			d.launch("xterm", "-T", "Thief", "-geometry", "10x2+0+0", "-e", "cat")
			d.awaitActive("Thief")
		}, action.WindowChanged},
	} {
		t.Run(name, func(t *testing.T) {
			d := newSession(t).progress("Confirm", text)
			r := d.propose("click", d.delete).prompts()
			c.change(d)
			r.allow().refused(c.reason)
			d.expectUntouched()
		})
	}
}

func TestAMovedSelectionVoidsTheApproval(t *testing.T) {
	s := newSession(t)
	m := s.thunar()
	s.quietly("click", m.icon("notes.txt"))
	r := s.propose("key", "Delete").prompts()
	s.tool("xdotool", "key", "Right")
	m.awaitSelected("report.txt")
	r.allow().refused(action.ScreenChanged)

	s.quietly("key", "Home")
	m.awaitSelected("Archive")
	s.expectKept(filepath.Join(m.dir, "notes.txt"))
	s.expectKept(filepath.Join(m.dir, "report.txt"))
}

func TestFocusMovingToAnotherControlVoidsTheApproval(t *testing.T) {
	s := newSession(t)
	d := s.question("Confirm")
	r := s.propose("key", "space").prompts()
	s.tool("xdotool", "key", "shift+Tab")
	s.await("Cancel to have the focus", d.cancel.Focused)
	r.allow().refused(action.TargetChanged)
	d.expectUntouched()
}

func TestAnApprovedReturnNeverGoesToAnotherWindow(t *testing.T) {
	s := newSession(t)
	heard := s.write("heard", "")
	s.launch("xterm", "-T", "Second", "-geometry", "20x4+0+0", "-e", "sh", "-c", "cat >heard")
	second := s.awaitActive("Second")
	s.launch("xterm", "-T", "First", "-geometry", "20x4+0+200", "-e", "sh")
	s.awaitActive("First")
	s.awaitTyping(action.Ordinary, "")

	r := s.propose("type", "echo hi\n").prompts()
	s.tool("xdotool", "windowactivate", "--sync", second)
	r.allow().refused(action.WindowChanged)
	s.tool("xdotool", "key", "x", "Return")
	s.awaitContent(heard, "x\n")
}

func TestPixelsAloneBindAWindowWithNoTree(t *testing.T) {
	s := newSession(t)
	heard := s.write("heard", "")
	s.terminal("xterm", "sh")
	s.quietly("type", "echo >heard rm a")
	r := s.propose("key", "Return").prompts()
	s.tool("xdotool", "key", "period")
	r.allow().refused(action.ScreenChanged)
	s.tool("xdotool", "key", "x", "Return")
	s.awaitContent(heard, "rm a.x\n")
}

func TestAChangedPolicyVoidsTheApproval(t *testing.T) {
	s := newSession(t)
	d := s.question("Confirm")
	r := s.propose("click", d.delete).prompts()
	s.setPolicy(`mode = "off"`)
	r.refused(action.AuthorityChanged)
	d.expectUntouched()
}

func TestAClockElsewhereAndAStrayPointerAreNoChange(t *testing.T) {
	s := newSession(t)
	s.launch("xterm", "-T", "Clock", "-geometry", "20x1-0+0", "-e", "sh", "-c", `while sleep 0.1; do printf '\r%s' "$(date +%T.%1N)"; done`)
	s.awaitActive("Clock")
	d := s.zenity("Confirm", "--entry", "--entry-text", "10.00")
	s.quietly("key", "End")
	r := s.propose("click", d.delete).prompts()
	s.tool("xdotool", "mousemove", d.cancel)
	r.allow().exits(0)
	s.awaitGone(d.file)
	s.awaitContent(d.file+".answer", "10.00\n")
}

func TestWhatShowsThroughARoundedCornerIsNoChange(t *testing.T) {
	s := newGNOMESession(t)
	d := s.question("Confirm")
	patch := func(group string) {
		s.must(s.desk.Eval(`{
			const {x, y} = global.get_window_actors().find(a => a.meta_window.title === 'Confirm').meta_window.get_frame_rect();
			const patch = new imports.gi.St.Widget({x, y, width: 8, height: 8, style: 'background-color: red'});
			`+group+`.add_child(globalThis.patch = patch);
		}`, nil))
	}
	r := s.propose("click", d.delete).prompts()
	patch("global.top_window_group")
	r.allow().refused(action.ScreenChanged)
	s.must(s.desk.Eval("patch.destroy()", nil))

	r = s.propose("click", d.delete).prompts()
	patch("Main.layoutManager._backgroundGroup")
	r.allow().exits(0)
	s.awaitGone(d.file)
}

const approvals = 50

func TestFiftyApprovalsWithACaretBlinking(t *testing.T) {
	t.Parallel()
	for editor, hover := range map[string][2]string{"mousepad": {"menu", "Edit"}, "featherpad": {"push button", "Open"}} {
		t.Run(editor, func(t *testing.T) {
			s := newSession(t)
			file := s.write("tally.txt", "")
			s.launch(editor, file)
			s.awaitActive("tally.txt")
			area := s.find("tally.txt", "text", "")
			s.outwaitBanner("tally.txt")
			s.quietly("click", area)
			s.quietly("move", s.find("tally.txt", hover[0], hover[1]))
			for range approvals {
				s.proposeJSON(`{"op":"type","text":"x","warning":"check this"}`).allow().exits(0)
			}
			if got := area.Text(); got != strings.Repeat("x", approvals) {
				t.Errorf("the editor holds %q", got)
			}
		})
	}
}

func TestFiftyApprovalsWithThePointerHovering(t *testing.T) {
	s := newSession(t)
	p := s.chromium(`<style>button {transition: background .2s} button:hover {background: gold}</style><input autofocus aria-label=Memo value=10.00>
		<button title="Removes one" onmousedown="event.preventDefault()" onclick="note(window.n = (window.n || 0) + 1)">Delete</button>`)
	button := p.control("push button", "Delete").Centre()
	s.quietly("move", button)
	for n := 1; n <= approvals; n++ {
		s.approved("click", button)
		s.awaitContent(p.notes, fmt.Sprint(n))
	}
}

func TestAnOverlayScrollBarIsNoChange(t *testing.T) {
	s := newSession(t)
	for i := range 120 {
		s.write(fmt.Sprintf("Documents/z-%03d.txt", i), "")
	}
	m := s.thunar()
	s.quietly("click", m.icon("notes.txt"))
	r := s.propose("key", "Delete").prompts()
	time.Sleep(3 * time.Second) // the person reads, and meanwhile the scroll bar fades
	r.allow().exits(0)
	s.awaitGone(filepath.Join(m.dir, "notes.txt"))
}
