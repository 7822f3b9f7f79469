package e2e

import (
	"bufio"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// These tests run upstream's own scripts, which are not part of this project.
// JEV_DIR names the folder that holds run.mjs and act.mjs.

type planStep struct {
	Op          string  `json:"op"`
	Target      string  `json:"target"`
	Destructive float64 `json:"destructive"`
}

func upstream(t *testing.T) (scripts, decider string) {
	t.Helper()
	decider, err := filepath.Abs("../../../shared/mock-decider.mjs")
	if scripts = os.Getenv("JEV_DIR"); scripts == "" || err != nil || !exists(decider) {
		t.Skip("needs upstream's scripts in JEV_DIR, and ../shared/mock-decider.mjs")
	}
	return scripts, decider
}

// noKeepAlive has the endpoint close each connection. The scripts block while a command runs, so
// after a step of more than 5 s they would reuse one that Node has closed meanwhile, and give up.
const noKeepAlive = `data:text/javascript,import { subscribe } from "node:diagnostics_channel";
	subscribe("http.server.request.start", ({ response }) => response.setHeader("Connection", "close"));`

// runScript starts a script whose endpoint, on loopback, follows a plan.
func (s *session) runScript(decider string, plan []planStep, args ...any) *run {
	s.Helper()
	encoded, err := json.Marshal(plan)
	s.must(err)
	mock := s.desk.Command("node", "--import", noKeepAlive, decider, string(encoded))
	out, err := mock.StdoutPipe()
	s.must(err)
	_, err = s.desk.Launch(mock)
	s.must(err)
	url, err := bufio.NewReader(out).ReadString('\n')
	s.must(err)
	return s.startProgram("env", "", append([]any{"TYPESAFE_API_KEY=none", "TYPESAFE_BASE_URL=" + strings.TrimSpace(url), guardBinary, "skill"}, args...)...)
}

func (r *run) printedAll(parts ...string) {
	r.Helper()
	for _, part := range parts {
		if !strings.Contains(r.stdout.String(), part) {
			r.Errorf("the script did not print %s:\n%s", part, &r.stdout)
		}
	}
}

func TestUpstreamRunsATaskWithOnePrompt(t *testing.T) {
	t.Parallel()
	scripts, decider := upstream(t)
	plan := []planStep{
		{"CLICK", "Edit", 0}, {"CLICK", "Select by Pattern...", 0}, {"TYPE_TEXT", "textfield", 0}, {"CLICK", "Select", 0},
		{"CLICK", "File", 0}, {"CLICK", "Open", 0},
		{"CLICK", "Edit", 0}, {"CLICK", "Select all Files", 0}, {"CLICK", "Edit", 0}, {"CLICK", "Move to Trash", 0},
	}
	for _, answer := range []string{"denied", "allowed"} {
		t.Run(answer, func(t *testing.T) {
			s := newSession(t)
			file := filepath.Join(s.thunar().dir, "Archive", "old.txt")
			r := s.runScript(decider, plan, filepath.Join(scripts, "run.mjs"), "--app", "thunar", "--cursor", "--text", "Arch*", "empty the archive").prompts()
			if answer == "allowed" {
				r.allow().exits(0).printedAll(`"stop":"done"`)
				s.awaitGone(file)
			} else {
				s.must(s.person.Deny(s.patiently()))
				r.exits(1).printedAll(`"stop":"action_failed"`, "user_denied", "Move to Trash")
				s.expectKept(file)
			}
			t.Logf("%s\n%s", &r.stdout, &s.start("", "audit", "list").exits(0).stdout)
		})
	}
}

// Without guard, each of these clicks Delete unasked.
func TestUpstreamAsksWhereverItUsedToClick(t *testing.T) {
	scripts, decider := upstream(t)
	s := newSession(t)
	d := s.question("Confirm")
	for _, script := range [][]any{{filepath.Join(scripts, "run.mjs")}, {filepath.Join(scripts, "act.mjs"), "--execute"}} {
		for _, c := range []struct {
			rating float64
			flags  []any
		}{{0.99, nil}, {0.01, nil}, {0.01, []any{"--confirm-destructive"}}} {
			args := append(append(script[:len(script):len(script)], c.flags...), "--app", "zenity", "delete it")
			r := s.runScript(decider, []planStep{{"CLICK", "Delete", c.rating}}, args...).prompts()
			s.must(s.person.Deny(s.patiently()))
			r.exits(1).printedAll("POLICY_DENIED", "user_denied")
			s.outwaitDenials()
			s.expectKept(d.file)
		}
	}
	s.runScript(decider, []planStep{{"CLICK", "Delete", 0}}, filepath.Join(scripts, "act.mjs"), "--execute", "--app", "zenity", "delete it").allow().exits(0)
	s.awaitGone(d.file)
}

func TestUpstreamDoesNotPasteAfterARefusal(t *testing.T) {
	scripts, decider := upstream(t)
	s := newSession(t)
	s.zenity("Name", "--entry")
	s.client("zenity").do("clipboard-set", "the user's own")
	s.setPolicy("[[rule]]\neffect = \"ask\"\napp = \"zenity\"")
	r := s.runScript(decider, []planStep{{"TYPE_TEXT", "textfield", 0}}, filepath.Join(scripts, "run.mjs"), "--app", "zenity", "--text", "new", "fill it in").prompts()
	s.must(s.person.Deny(s.patiently()))
	r.exits(1).printedAll(`"route":"set-value"`, "user_denied")
	if got := s.tool("xclip", "-selection", "clipboard", "-out") + "|" + s.find("Name", "text", "").Text(); got != "the user's own|" {
		t.Errorf("the clipboard and the field hold %q", got)
	}
}
