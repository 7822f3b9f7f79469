package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// notes is a fake of the real agent-desktop, playing an application called Notes.
type notes struct {
	*session
	binary, dir string
}

func (s *session) notes() *notes {
	s.Helper()
	n := &notes{s, build(s, "../testdesk/fakedesktop"), s.TempDir()}
	s.desk.Env = append(s.desk.Env, "FAKE_DESKTOP_DIR="+n.dir)
	s.tool(n.binary, "version")
	return n
}

func (n *notes) draft() string { return filepath.Join(n.dir, "notes", "Archive", "Old draft.txt") }

func (n *notes) flip(name string) {
	n.Helper()
	n.must(os.MkdirAll(filepath.Join(n.dir, "switches"), 0o700))
	n.must(os.WriteFile(filepath.Join(n.dir, "switches", name), nil, 0o600))
}

// upToDelete holds the conversation as far as its last step, and returns the ref of Delete.
func (n *notes) upToDelete() (*client, string) {
	n.Helper()
	n.desk.Env = append(n.desk.Env, "GUARD_REAL_BINARY="+n.binary)
	c := n.client("Notes")
	c.do("set-value", c.pick("SetValue", "textfield", "Search").Ref, "draft")
	c.click("treeitem", "Archive")
	c.click("cell", "Old draft")
	c.click("menubutton", "More")
	return c, c.pick("Click", "menuitem", "Delete").Ref
}

func TestATaskInFrontOfTheRealProgramAsksOnce(t *testing.T) {
	n := newSession(t).notes()
	c, remove := n.upToDelete()
	c.fails("INVALID_ARGS", "obliterate", remove)
	c.denied("click", remove)
	n.expectKept(n.draft())
	c.allowed("click", remove)
	n.awaitGone(n.draft())
}

func TestAChangeBehindTheRealProgramVoidsTheApproval(t *testing.T) {
	t.Parallel()
	for change, reason := range map[string]string{"relabel": "target_changed", "repaint": "screen_changed"} {
		t.Run(change, func(t *testing.T) {
			n := newSession(t).notes()
			c, remove := n.upToDelete()
			r := c.begin("click", remove).prompts()
			n.flip(change)
			r.allow().stopsTheScript("POLICY_DENIED", reason)
			n.expectKept(n.draft())
		})
	}
}

func TestGuardSkillPassesTheRealProgramOn(t *testing.T) {
	n := newSession(t).notes()
	script := n.write("run.mjs", `import { execFileSync } from "node:child_process";
		console.log(JSON.parse(execFileSync(process.env.AGENT_DESKTOP_BIN, ["snapshot", "--app", "Notes"])).data.window.title);`)
	if got := n.start("", "skill", "--real", n.binary, script).exits(0).stdout.String(); got != "Inbox\n" {
		t.Errorf("the script saw %q", got)
	}
}

func TestDoctorChecksTheRealProgram(t *testing.T) {
	n := newSession(t).notes()
	n.start("", "doctor", "--real", n.binary).exits(0)
	n.flip("no-screenshots")
	if report := n.start("", "doctor", "--real", n.binary).exits(1).stdout.String(); !strings.Contains(report, "not granted: Screen Recording") {
		t.Errorf("doctor says:\n%s", report)
	}
}

func TestUpstreamInFrontOfTheRealProgram(t *testing.T) {
	t.Parallel()
	scripts, decider := upstream(t)
	plan := []planStep{{"TYPE_TEXT", "Search", 0}, {"CLICK", "Archive", 0}, {"CLICK", "Old draft", 0}, {"CLICK", "More", 0}, {"CLICK", "Delete", 0}}
	for _, allowed := range []bool{false, true} {
		t.Run(fmt.Sprint("allowed ", allowed), func(t *testing.T) {
			n := newSession(t).notes()
			n.flip("unwritable") // so that the script pastes
			clipboard := filepath.Join(n.dir, "clipboard")
			n.must(os.WriteFile(clipboard, []byte("the user's own"), 0o600))
			r := n.runScript(decider, plan, "--real", n.binary, filepath.Join(scripts, "run.mjs"), "--app", "Notes", "--text", "draft", "delete it").prompts()
			n.awaitContent(clipboard, "draft") // so the paste asked nothing
			if allowed {
				r.allow().exits(0).printedAll(`"route":"paste"`, `"stop":"done"`)
				n.awaitGone(n.draft())
			} else {
				n.must(n.person.Deny(n.patiently()))
				r.exits(1).printedAll("user_denied")
				n.expectKept(n.draft())
			}
			n.awaitContent(clipboard, "the user's own")
		})
	}
}
