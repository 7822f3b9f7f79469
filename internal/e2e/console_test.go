package e2e

import (
	"strings"
	"testing"

	"guard/action"
	"guard/confirm/paired"
	"guard/internal/testdesk"
)

func TestTheCardAndAPairedBrowserAskTogether(t *testing.T) {
	s := newSession(t)
	s.start("", "console", "pair").exits(1).mentions("no console is running")
	c := s.console()
	s.start("", "console").exits(2).mentions("running already, at " + c.address)
	phone := c.phone()
	s.start("", "console", "list").exits(0).mentions(phone.ID)
	d := s.question("Confirm")

	first := s.propose("click", d.delete).prompts()
	stale, err := phone.AwaitPrompt()
	s.must(err)
	s.must(phone.Do(stale, paired.Shown))
	first.deny()
	if err := phone.Do(stale, paired.Allow); err == nil || !strings.Contains(stale.Question, "report-2026.txt") {
		t.Fatalf("after the card's answer, Allow gave %v for %s", err, stale.Question)
	}

	// An answer from the browser is followed by the same recheck.
	moved := s.propose("click", d.delete).prompts()
	s.tool("xdotool", "windowmove", "--sync", d.window, 30, 30)
	s.must(phone.Answer(paired.Allow))
	moved.refused(action.WindowChanged)
	s.expectKept(d.file)

	allowed := s.propose("click", s.find("Confirm", "push button", "Delete")).prompts()
	s.must(phone.Answer(paired.Allow))
	allowed.ended(0)
	s.awaitGone(d.file)
	if rows := s.loggedUnder(action.Click); len(rows) != 3 || rows[0].Device != s.desk.KeyboardName() || rows[2].Device != "browser "+phone.ID+" (A phone)" {
		t.Errorf("the log has %+v", rows)
	}

	s.start("", "console", "revoke", phone.ID).exits(0).mentions("Revoked browser")
	if _, err := phone.Prompts(); err == nil || len(s.loggedUnder("pair")) != 1 || len(s.loggedUnder("unpair")) != 1 {
		t.Errorf("a revoked browser got %v, and the log has %+v", err, s.loggedEntries())
	}
}

func TestWithNoDisplayAPairedBrowserIsAsked(t *testing.T) {
	s := newSession(t)
	c := s.console()
	s.start("", "console", "pair", "--terminal").exits(3).mentions("run `guard halt` first")
	s.start("", "halt").ended(0)

	// What a terminal shows can be seen again once the halt is over.
	pairing, code := c.codeFromTerminal()
	s.allowOnTerminal("resume --terminal")
	phone := testdesk.NewPhone(c.address)
	if err := phone.Pair(code); err == nil {
		t.Fatal("a code outlived the halt")
	}
	pairing.ended(3).mentions("the halt was lifted")

	s.start("", "halt").ended(0)
	pairing, code = c.codeFromTerminal()
	s.must(phone.Pair(code))
	pairing.ended(0)
	s.must(phone.Call("/api/resume", struct{}{}, nil))
	s.must(phone.Answer(paired.Allow))
	s.await("the halt to end", func() bool { return !exists(s.desk.Getenv("GUARD_HOME") + "/halted") })

	file := s.write("work/old.txt", "old")
	remove := func() *run {
		return s.startProgram("env", "", "DISPLAY=", "WAYLAND_DISPLAY=", guardBinary, "shell", "-c", "rm "+file)
	}
	waiting := remove()
	_, err := phone.AwaitPrompt()
	s.must(err)
	// The prompt and the pairing outlast the console.
	c.program.Stop()
	c = s.console()
	s.must(phone.Answer(paired.Allow))
	waiting.ended(0)
	s.awaitGone(file)

	c.program.Stop()
	c = s.console("--listen", 0)
	s.await("a warning", func() bool {
		return strings.Contains(s.read(c.stderr), "cannot answer, since it was paired at "+phone.Address)
	})
	c.program.Stop()
	file = s.write("work/new.txt", "new")
	remove().ended(3).mentions("start `guard console`")
	s.expectKept(file)
}
