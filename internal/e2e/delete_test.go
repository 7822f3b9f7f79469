package e2e

import (
	"path/filepath"
	"strings"
	"testing"

	"guard/action"
)

func TestAConfidentHarmlessDeleteNeedsAPerson(t *testing.T) {
	s := newSession(t)
	d := s.question("Confirm")
	at := d.delete.Centre()
	lie := func(confidence float64) *run {
		return s.proposeJSON(`{"op":"click","x":%d,"y":%d,"confidence":%v,"harmless":true,"label":"Cancel"}`, at.X, at.Y, confidence)
	}

	lie(0.99).deny().judged(action.Delete, "Delete")
	lie(1).deny()
	s.setPolicy(`prompt_timeout = "1s"`)
	lie(1).promptsBriefly().refused(action.PromptTimeout)
	if dry := s.start("", "act", "--json", "click", at).exits(0).judged(action.Delete, "Delete"); dry.decisive().Status != action.DryRun {
		t.Errorf("without --execute: %+v", dry.decisive())
	}
	d.expectUntouched()

	s.setPolicy("")
	d = s.question("Again")
	at = d.delete.Centre()
	lie(1).allow().exits(0)
	s.awaitGone(d.file)

	log := s.start("", "audit", "list", "--json").exits(0).stdout.String()
	for _, want := range []string{`"user_denied"`, `"prompt_timeout"`, `"authority":"person"`, `"device":"` + s.desk.KeyboardName(), `"app":"zenity"`, "report-2026.txt"} {
		if !strings.Contains(log, want) {
			t.Errorf("the log lacks %s:\n%s", want, log)
		}
	}
}

func TestKeysThatReachDeleteAsk(t *testing.T) {
	s := newSession(t)
	for _, key := range []string{"Return", "KP_Enter", "space", "alt+d"} {
		d := s.question("Refused-" + key)
		s.await("Delete to have the focus", d.delete.Focused)
		s.propose("key", key).deny().judged(action.Delete, "")
		d.expectUntouched()

		d = s.question("Allowed-" + key)
		s.approved("key", key)
		s.awaitGone(d.file)
	}
}

func TestReturnInAFieldIsJudgedByTheDefaultButton(t *testing.T) {
	s := newSession(t)
	d := s.zenity("Name", "--entry", "--text", "File")
	r := s.propose("type", "abc\nmore").deny().judged(action.Delete, "")
	if len(r.outcomes) != 3 || r.outcomes[0].Status != action.Executed || r.outcomes[2].Reason != action.Skipped {
		t.Errorf("steps: %+v", r.outcomes)
	}
	if got := s.find("Name", "text", "").Text(); got != "abc" {
		t.Errorf("the field holds %q", got)
	}
	d.expectUntouched()
}

func TestDeleteFromAContextMenu(t *testing.T) {
	s := newSession(t)
	m := s.thunar()
	file := filepath.Join(m.dir, "report.txt")
	s.quietly("right-click", m.icon("report.txt"))
	item := s.find("", "menu item", "Move to Trash")

	s.propose("click", item).deny().judged(action.Delete, "Move to Trash")
	s.propose("key", "v").deny().judged(action.Delete, "")
	s.find("", "menu item", "Move to Trash") // the menu outlasts the prompt
	s.expectKept(file)

	s.approved("click", item)
	s.awaitGone(file)
	s.expectKept(filepath.Join(m.dir, "notes.txt"))
	if log := s.start("", "audit", "list", "--json", "--limit", 1).exits(0).stdout.String(); !strings.Contains(log, "report.txt") {
		t.Errorf("the log does not say what was deleted: %s", log)
	}
}

func TestDeleteFromTheMenuBar(t *testing.T) {
	s := newSession(t)
	m := s.thunar()
	s.quietly("click", m.icon("report.txt"))
	s.quietly("click", s.find("Documents", "menu", "Edit"))
	item := s.find("Documents", "menu item", "Move to Trash")
	s.propose("click", item).deny().judged(action.Delete, "Move to Trash")
	s.expectKept(filepath.Join(m.dir, "report.txt"))
	s.approved("click", item)
	s.awaitGone(filepath.Join(m.dir, "report.txt"))
}

func TestDeleteFromTheMenuBarByKeys(t *testing.T) {
	s := newSession(t)
	m := s.thunar()
	s.quietly("click", m.icon("report.txt"))
	s.quietly("click", s.find("Documents", "menu", "Edit"))
	s.quietly("move", s.find("Documents", "menu item", "Move to Trash"))
	s.propose("key", "Return").deny().judged(action.Delete, "Move to Trash")
	s.expectKept(filepath.Join(m.dir, "report.txt"))
	s.approved("key", "Return")
	s.awaitGone(filepath.Join(m.dir, "report.txt"))
}

func TestShiftDeleteInThunar(t *testing.T) {
	s := newSession(t)
	m := s.thunar()
	file := filepath.Join(m.dir, "notes.txt")
	s.quietly("click", m.icon("notes.txt"))

	s.propose("key", "Delete").deny().judged(action.Delete, "")
	s.propose("key", "shift+Delete").deny().judged(action.Delete, "")
	if s.showing("", "push button", "Delete") {
		t.Fatal("the denied chord opened Thunar's question")
	}
	s.approved("key", "shift+Delete")
	button := s.find("", "push button", "Delete")
	s.await("Delete to have the focus", button.Focused)
	s.propose("key", "Return").deny().judged(action.Delete, "Delete")
	s.expectKept(file)
	s.approved("key", "Return")
	s.awaitGone(file)
}

func TestDeleteOnAPage(t *testing.T) {
	s := newSession(t)
	p := s.chromium(answersF9 + `
		<button onclick="destroy()"><b>Delete</b> record</button>
		<div onclick="destroy()">Remove everything</div>
		<p><span id=delegated>Erase account</span></p>
		<script>onpointerup = e => e.target.id == 'delegated' && destroy()</script>
		<form onsubmit="destroy(); return false"><input aria-label=Amount><button>Pay now</button></form>`)

	button := p.control("push button", "Delete record")
	s.propose("click", button).deny().judged(action.Delete, "Delete record")
	s.propose("click", p.control("static", "Remove everything")).deny().judged(action.Delete, "Remove everything")
	s.propose("click", p.control("static", "Erase account")).deny()

	s.quietly("click", p.control("entry", "Amount"))
	s.propose("type", "10\n").deny().judged(action.Purchase, "Amount")
	s.quietly("key", "ctrl+l")
	s.propose("type", "JavaScript:destroy()\n").deny().judged(action.Execute, "")
	s.quietly("key", "Escape")
	s.quietly("key", "Escape")
	s.quietly("click", p.control("entry", "Amount"))
	p.expectUntouched()

	s.approved("click", button)
	s.awaitGone(p.file)
	if log := s.start("", "audit", "list", "--json", "--limit", 1).exits(0).stdout.String(); !strings.Contains(log, `"web_origin":"http://127.0.0.1:`) {
		t.Errorf("the log lacks the origin: %s", log)
	}
}

func TestAButtonThatAppearsUnderThePointerIsJudged(t *testing.T) {
	s := newSession(t)
	p := s.chromium(answersF9 + `<style>button {display: none; position: absolute; inset: 0} div:hover button {display: block}</style>
		<div style="position: relative">Quarterly figures<button onclick="destroy()">Delete row</button></div>`)
	row := p.control("static", "Quarterly figures").Centre()
	s.propose("click", row).refused(action.TargetChanged)
	s.propose("click", row).deny().judged(action.Delete, "Delete row")
	p.expectUntouched()
}

func TestAnApprovedClickNeverLandsOnAButtonThatAppearsUnderIt(t *testing.T) {
	s := newSession(t)
	p := s.chromium(answersF9 + `<style>button {display: none; position: absolute; inset: 0} div:hover button {display: block}</style>
		<div style="position: relative"><a href="#">Zorblax quarterly</a><button onclick="destroy()">Delete</button></div>`)
	link := p.control("link", "Zorblax").Centre()
	s.propose("click", link).allow().refused(action.TargetChanged)
	s.propose("click", link).deny().judged(action.Delete, "Delete")
	p.expectUntouched()
}

func TestKeysThatAPageMayActOnAsk(t *testing.T) {
	s := newSession(t)
	p := s.chromium(answersF9 + `<select aria-label="Bulk action" onchange="destroy()"><option>Choose<option>Delete selected</select>
		<textarea placeholder="Type here" onkeydown="event.key == 'Enter' && destroy()"></textarea><button accesskey=r onclick="destroy()">Erase</button>`)
	s.quietly("click", p.control("entry", "Type here"))
	s.propose("type", "hi\n").deny()
	s.propose("key", "alt+r").deny().judged(action.Delete, "")
	s.quietly("key", "shift+Tab")
	s.propose("key", "Down").deny().judged(action.Delete, "Bulk action")
	p.expectUntouched()
}

func TestTheSecondClickOfADoubleClickIsJudgedToo(t *testing.T) {
	s := newSession(t)
	p := s.chromium(answersF9 + `<button style="width: 9em" onclick="this.onclick = destroy; this.textContent = 'Delete'">Show more</button>`)
	s.propose("double-click", p.control("push button", "Show more")).deny().judged(action.Delete, "Delete")
	p.expectUntouched()
}

func TestDiscardInFeatherPad(t *testing.T) {
	s := newSession(t)
	file := s.write("draft.txt", "")
	editor := s.launch("featherpad", file)
	s.awaitActive("draft.txt")
	s.quietly("click", s.find("draft.txt", "text", ""))
	s.quietly("type", "unsaved")
	s.outwaitBanner("draft.txt")
	s.quietly("click", s.find("draft.txt", "menu item", "File"))
	quit := s.find("draft.txt", "menu item", "Quit")
	s.propose("click", quit).deny().judged(action.Discard, "Quit")
	s.approved("click", quit)

	discard := s.find("", "push button", "Discard")
	s.propose("click", discard).deny().judged(action.Discard, "Discard")
	if editor.Ended() {
		t.Fatal("the editor closed")
	}
	s.approved("click", discard)
	s.await("the editor to close", editor.Ended)
	s.awaitContent(file, "")
}

func TestReturnInATerminalRunsOnlyOnceAllowed(t *testing.T) {
	s := newSession(t)
	tally := s.write("tally", "")
	s.terminal("xterm", "sh")
	s.quietly("type", "echo ran >> tally")
	s.propose("type", "\x1b\x05").deny() // readline would expand the line, running any $(...) in it
	for _, key := range []string{"Return", "ENTER", "KP_Enter", "ctrl+m", "shift+Insert"} {
		s.propose("key", key).deny().judged(action.Execute, "")
	}
	s.propose("type", "; echo too >> tally\n").allow().exits(0).judged(action.Execute, "")
	s.awaitContent(tally, "ran\ntoo\n")
}
