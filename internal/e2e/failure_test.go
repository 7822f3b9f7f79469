package e2e

import (
	"bufio"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"guard/action"
)

func TestBadInputSendsNothing(t *testing.T) {
	s := newSession(t)
	s.zenity("Name", "--entry")
	s.tool("xdotool", "mousemove", 7, 9)
	const good = `{"op":"type","text":"sent"}`
	for cause, start := range map[string]func() *run{
		`"NoSuchKey"`:     func() *run { return s.propose("key", "ctrl+NoSuchKey") },
		"1280,10 is off":  func() *run { return s.propose("click", 1280, 10) },
		"-1,10 is off":    func() *run { return s.propose("move", -1, 10) },
		"65546,10 is off": func() *run { return s.propose("move", 65546, 10) },
		"10,800 is off":   func() *run { return s.propose("drag", 10, 10, 10, 800) },
		"9999,1 is off":   func() *run { return s.proposeJSON(`%s`+"\n"+`{"op":"click","x":9999,"y":1}`, good) },
		"line 2":          func() *run { return s.proposeJSON(`%s`+"\n"+`{"op":"click","x":1,`, good) },
		`"y" is missing`:  func() *run { return s.proposeJSON(`[%s,{"op":"click","x":1}]`, good) },
		`"button"`:        func() *run { return s.proposeJSON(`{"op":"click","x":1,"y":1,"button":"right"}`) },
		"1 MiB":           func() *run { return s.proposeJSON(`{"op":"type","text":"%s"}`, strings.Repeat("a", 2<<20)) },
		"4096 steps":      func() *run { return s.propose("type", strings.Repeat("a\n", 3000)) },
		"between 0 and 1": func() *run { return s.propose("move", 1, 1, "--confidence", "99") },
		"no-such-program": func() *run { return s.propose("launch", "no-such-program") },
	} {
		if r := start().exits(2); !strings.Contains(r.stderr.String(), cause) || r.stdout.Len() > 0 {
			t.Errorf("want an error with %s, got %q and %q", cause, &r.stdout, &r.stderr)
		}
	}
	s.quietly("type", "only this")
	if got := s.find("Name", "text", "").Text(); got != "only this" {
		t.Errorf("the field holds %q", got)
	}
	if got := s.tool("xdotool", "getmouselocation"); !strings.HasPrefix(got, "x:7 y:9 ") {
		t.Errorf("the pointer is at %s", got)
	}
}

func TestModesAndRules(t *testing.T) {
	s := newSession(t)
	d := s.zenity("Name", "--entry")
	s.setPolicy(`mode = "off"`)
	s.propose("type", "off").refused(action.ModeOff)
	s.setPolicy(`mode = "observe"`)
	s.quietly("type", "observe")
	s.quietly("click", d.delete).judged(action.Delete, "Delete")
	s.setPolicy(`mode = "auto"`)
	s.quietly("type", "auto")
	s.propose("click", d.delete).refused(action.ApprovalNeeded)
	s.setPolicy("[[rule]]\neffect = \"forbid\"\nlabel = \"delete\"")
	s.propose("click", d.delete).refused(action.PolicyForbids)
	s.propose("key", "Return").refused(action.PolicyForbids)
	s.setPolicy("[[rule]]\neffect = \"ask\"\napp = \"zenity\"")
	s.propose("type", "asked").deny()
	s.setPolicy("mode = \"ask\"\nprompt_timout = \"5s\"")
	if r := s.propose("type", "broken").exits(2); !strings.Contains(r.stderr.String(), "line 2") || !strings.Contains(r.stderr.String(), "prompt_timout") {
		t.Errorf("a broken policy gave %q", &r.stderr)
	}
	if got := s.find("Name", "text", "").Text(); got != "auto" {
		t.Errorf("the field holds %q", got)
	}
	d.expectUntouched()
}

func TestWithoutTheLogNothingIsSent(t *testing.T) {
	s := newSession(t)
	s.zenity("Name", "--entry")
	s.setPolicy("")
	database := filepath.Join(s.desk.Getenv("GUARD_HOME"), "audit.db")
	s.must(os.WriteFile(database, []byte("not a database, but long enough to have a header"), 0o600))
	s.propose("type", "lost\nand more").refused(action.AuditUnavailable)
	if report := s.start("", "doctor").exits(1).stdout.String(); !strings.Contains(report, "FAIL  store") {
		t.Errorf("doctor says:\n%s", report)
	}
	s.must(os.Remove(database))
	s.start("", "doctor").exits(1).mentions("a log has gone missing")
	s.quietly("type", "logged")
	if got := s.find("Name", "text", "").Text(); got != "logged" {
		t.Errorf("the field holds %q", got)
	}
}

func TestAHungApplicationGetsNothing(t *testing.T) {
	s := newSession(t)
	d := s.question("Confirm")
	cancel := d.cancel.Centre()
	s.must(syscall.Kill(-d.program.PID, syscall.SIGSTOP))
	got := s.propose("click", cancel).exits(1).decisive()
	s.must(syscall.Kill(-d.program.PID, syscall.SIGCONT))
	if got.Delivery != action.NotDelivered || !strings.Contains(got.Message, "does not answer") {
		t.Errorf("got %+v", got)
	}
	s.find("Confirm", "push button", "Cancel")
	d.expectUntouched()
}

func TestProcessesTakeTurns(t *testing.T) {
	s := newSession(t)
	s.zenity("Name", "--entry")
	var runs []*run
	for _, letter := range "abcd" {
		runs = append(runs, s.propose("type", strings.Repeat(string(letter), 20)))
	}
	for _, r := range runs {
		r.exits(0)
	}
	text := s.find("Name", "text", "").Text()
	for _, letter := range "abcd" {
		if !strings.Contains(text, strings.Repeat(string(letter), 20)) {
			t.Fatalf("the texts were mixed: %q", text)
		}
	}
}

func TestALiveStreamIsAnsweredLineByLine(t *testing.T) {
	s := newSession(t)
	s.zenity("Name", "--entry")
	command := s.desk.Command(guardBinary, "act", "--execute", "--json", "--format", "guard")
	in, err := command.StdinPipe()
	s.must(err)
	out, err := command.StdoutPipe()
	s.must(err)
	_, err = s.desk.Launch(command)
	s.must(err)
	replies := bufio.NewScanner(out)
	for _, word := range []string{"one", "two"} {
		_, err := fmt.Fprintf(in, "{\"op\":\"type\",\"text\":%q}\r\n", word)
		s.must(err)
		if !replies.Scan() || !strings.HasSuffix(s.find("Name", "text", "").Text(), word) {
			t.Fatalf("after %q the reply is %q", word, replies.Text())
		}
	}
}
