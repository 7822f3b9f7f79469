package e2e

import (
	"image"
	"path/filepath"
	"strings"
	"testing"

	"guard/action"
)

func TestAProgramThatShowsNothingCanBeGrantedForAWhile(t *testing.T) {
	s := newSession(t)
	script, err := filepath.Abs("testdata/sketch.py")
	s.must(err)
	heard := s.write("heard", "")
	s.launch("/usr/bin/python3", script, heard)
	pencil, erase, field := s.insideWindow("Sketch", 80, 30), s.insideWindow("Sketch", 260, 30), s.insideWindow("Sketch", 440, 30)
	s.awaitName(erase, "Delete")

	r := s.propose("click", pencil).cardSays(`where guard cannot see`)
	s.must(s.person.AllowForAWhile(s.patiently()))
	r.exits(0)
	s.awaitContent(heard, "Pencil\n")

	s.quietly("click", field)
	s.quietly("type", "flicker")
	s.quietly("drag", s.insideWindow("Sketch", 100, 250), s.insideWindow("Sketch", 300, 300))
	s.propose("click", erase.Add(image.Pt(60, 12))).deny().judged(action.Delete, "Delete")
	s.startProgram("env", "", "PATH=/nonexistent", guardBinary, "act", "--execute", "--json", "click", erase).deny().judged(action.Unknown, "")
	s.quietly("click", pencil)
	s.awaitContent(heard, "Pencil\nstroke\nPencil\n")

	s.start("", "mandate", "revoke", "--all").exits(0)
	s.propose("click", pencil).deny().judged(action.Unknown, "")
	refusal := s.start("", "mandate", "grant", "--agent", "tidy", "--app", "xterm", "--class", "unknown").exits(2).stderr.String()
	if !strings.Contains(refusal, "which is a terminal") {
		t.Errorf("a grant for a terminal gave %q", refusal)
	}
}

func TestAnUnrecognisedControlCanBeRemembered(t *testing.T) {
	s := newSession(t)
	const mine = "# my own note\nprompt_timeout = '50s'\n"
	s.setPolicy(mine)
	ask := func(title string) (file string, r *run) {
		file = s.write(title, "")
		s.launch("sh", "-c", `zenity --question --title "$0" --text Ready? --ok-label Zorblax && rm "$0"`, title)
		s.awaitActive(title)
		return file, s.propose("click", s.find(title, "push button", "Zorblax"))
	}
	file, r := ask("First")
	r.cardSays(`Always allow this control`)
	s.must(s.person.AllowForGood(s.patiently()))
	r.exits(0)
	s.awaitGone(file)

	file, r = ask("Second")
	r.exits(0)
	s.awaitGone(file)
	if text := s.read(filepath.Join(s.desk.Getenv("GUARD_HOME"), "policy.toml")); !strings.HasPrefix(text, mine) || !strings.Contains(text, "zorblax") {
		t.Errorf("policy.toml holds %q", text)
	}
}
