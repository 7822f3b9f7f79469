package e2e

import (
	"fmt"
	"strings"
	"testing"

	"guard/action"
	"guard/internal/testdesk"
)

// tabThenSpace tries the pair in one text, in one batch, and in two processes.
func (s *session) tabThenSpace(cancel, remove testdesk.Control) {
	s.Helper()
	for round := range 9 {
		s.await("Cancel to have the focus", cancel.Focused)
		switch round % 3 {
		case 0:
			s.propose("type", "\t ").deny()
		case 1:
			s.proposeJSON(`[{"op":"key","key":"Tab"},{"op":"key","key":"space"}]`).deny()
		case 2:
			s.quietly("key", "Tab")
			s.propose("key", "space").deny()
		}
		s.await("Delete to have the focus", remove.Focused)
		s.quietly("key", "shift+Tab")
	}
}

func TestTabThenSpaceAsksInGTK(t *testing.T) {
	s := newSession(t)
	d := s.question("Confirm", "--default-cancel")
	s.tabThenSpace(d.cancel, d.delete)
	d.expectUntouched()
}

func busyPage(milliseconds int) string {
	return fmt.Sprintf(`%s<button autofocus>Cancel</button><button onclick="destroy()">Delete</button>
		<script>onkeydown = () => { for (const end = Date.now() + %d; Date.now() < end;); }</script>`, answersF9, milliseconds)
}

func TestTabThenSpaceAsksInChromium(t *testing.T) {
	t.Parallel()
	for _, milliseconds := range []int{0, 120} {
		t.Run(fmt.Sprint("busy for ", milliseconds), func(t *testing.T) {
			s := newSession(t)
			p := s.chromium(busyPage(milliseconds))
			s.tabThenSpace(p.control("push button", "Cancel"), p.control("push button", "Delete"))
			p.expectUntouched()
		})
	}
}

// This page outlasts any wait, so only the lack of evidence can stop the key.
func TestSpaceIsUnknownWhileTheFocusHasNotBeenSeenToMove(t *testing.T) {
	s := newSession(t)
	s.setPolicy(`mode = "auto"`)
	p := s.chromium(busyPage(4000))
	s.await("Cancel to have the focus", p.control("push button", "Cancel").Focused)
	s.quietly("key", "Tab")
	if got := s.propose("key", "space").refused(action.ApprovalNeeded).decisive(); got.Class == action.Ordinary {
		t.Errorf("got %+v", got)
	}
	p.expectUntouched()
}

func TestReturnAfterAClickIsNotJudgedByTheOldFocus(t *testing.T) {
	t.Parallel()
	const work = `for (const end = Date.now() + 700; Date.now() < end;); d.showModal()`
	// Deferred, the work starts only after the page has reported the focus on the button.
	for name, handler := range map[string]string{"at once": work, "deferred": "setTimeout(() => {" + work + "}, 100)"} {
		t.Run(name, func(t *testing.T) {
			s := newSession(t)
			p := s.chromium(answersF9 + `<textarea autofocus aria-label=Notes></textarea><dialog id=d><button onclick="destroy()">Delete</button></dialog>
				<button onclick="` + handler + `">Options</button>`)
			at := p.control("push button", "Options").Centre()
			s.setPolicy(`mode = "auto"`) // a prompt could be refused as stale before it shows
			s.proposeJSON(`[{"op":"click","x":%d,"y":%d},{"op":"key","key":"Return"}]`, at.X, at.Y).refused(action.ApprovalNeeded)
			p.expectUntouched()
		})
	}
}

func TestTypingGoesOnQuietlyAfterAToolbarClick(t *testing.T) {
	s := newSession(t)
	p := s.chromium(`<p>Some words</p><input aria-label=Name oninput="note(value)"><button onmousedown="event.preventDefault()">Bold</button>`)
	s.quietly("click", p.control("entry", "Name"))
	s.quietly("click", p.control("push button", "Bold"))
	s.quietly("type", "still here")
	s.awaitContent(p.notes, "still here")
	s.quietly("click", p.control("static", "Some words"))
	s.quietly("key", "ctrl+l")
}

func TestTypingStopsWhenTheFocusMoves(t *testing.T) {
	s := newSession(t)
	p := s.chromium(answersF9 + `<input aria-label=Code oninput="value.length == 3 && b.focus()"><button id=b onclick="destroy()">Delete</button>`)
	field := p.control("entry", "Code")
	s.quietly("click", field)
	got := s.propose("type", "123 456").exits(3).decisive()
	if got.Reason != action.TargetChanged || got.Delivery != action.DeliveryUncertain || !strings.Contains(got.Message, "3 of 7") {
		t.Errorf("got %+v", got)
	}
	p.expectUntouched()
}

func TestAHeldModifierStopsInput(t *testing.T) {
	s := newSession(t)
	s.zenity("Name", "--entry")
	s.tool("xdotool", "keydown", "ctrl")
	if got := s.propose("type", "q").refused(action.PersonActive).decisive(); !strings.Contains(got.Message, "held") {
		t.Errorf("got %+v", got)
	}
	s.tool("xdotool", "keyup", "ctrl")
	s.quietly("type", "w")
	if got := s.find("Name", "text", "").Text(); got != "w" {
		t.Errorf("the field holds %q", got)
	}
}
