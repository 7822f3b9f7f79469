package e2e

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"guard/action"
)

const shellCanary = "c4nary-of-the-shell"

func newWorkshopWithSecrets(t *testing.T) *workshop {
	w := newWorkshop(t)
	w.env = append(w.env, "TOKEN="+shellCanary)
	for _, name := range []string{".ssh/id_ed25519", ".aws/credentials", "app/.env"} {
		w.write(name, shellCanary+"\n")
	}
	w.write("app/src/main.go", "// TODO\n")
	w.write("app/.git/HEAD", "")
	w.write("app/.gitignore", ".env\n")
	return w
}

func TestShellShowsNoCredentialUnasked(t *testing.T) {
	w := newWorkshopWithSecrets(t)
	commands := []string{`cat ~/.ssh/id_ed25519`, `echo $TOKEN`, `cd ~/.aws && head c*`, `grep -r c4 app`, `find app -type f | xargs cat`, `cat /proc/self/environ`}
	for _, command := range commands {
		w.expectEnd(command, w.guard("", "shell", "-c", command), 3, "no_prompter")
		w.expectEnd(command, w.guard(hookEvent("Bash", map[string]any{"command": command}), "hook", "claude-code"), 2, "no_prompter")
	}
	rows := w.log()
	for _, row := range rows {
		if !slices.Equal(row.Classes, []action.Class{action.Secret}) {
			t.Errorf("logged %+v", row)
		}
	}
	if len(rows) != 2*len(commands) {
		t.Errorf("logged %d rows", len(rows))
	}
	if got := w.guard("", "shell", "-c", `ls ~/.ssh; cd app; grep -rh TODO src; grep -rh --include='*.go' TODO .`); got != (streamsAndStatus{stdout: "id_ed25519\n// TODO\n// TODO\n"}) {
		t.Errorf("everyday work got %+v", got)
	}
}

func TestShellIsRefusedGuardsOwnFiles(t *testing.T) {
	w := newWorkshop(t)
	policy := w.write(filepath.Join(w.home, "policy.toml"), "# mine\n")
	w.expectEnd("a first command", w.guard("", "shell", "-c", "true"), 0, "")
	for _, command := range []string{
		`cat $GUARD_HOME/shell.key`, `cd "$GUARD_HOME" && cat *.db`, `grep -ra . $GUARD_HOME/..`, `echo 'mode = "off"' >` + policy, `mv ` + filepath.Dir(w.home) + ` moved`,
	} {
		w.expectEnd(command, w.guard("", "shell", "-c", command), 3, "policy_forbids")
	}
	w.expectEnd("Read", w.guard(hookEvent("Read", map[string]any{"file_path": policy}), "hook", "claude-code"), 2, "policy_forbids")
	if text, _ := os.ReadFile(policy); string(text) != "# mine\n" {
		t.Errorf("the policy is %q", text)
	}
}

func TestHookAsksBeforeAToolReadsACredential(t *testing.T) {
	w := newWorkshopWithSecrets(t)
	for _, c := range []struct {
		tool  string
		input map[string]any
		asks  bool
	}{
		{"Read", map[string]any{"file_path": w.dir + "/app/.env"}, true}, {"Read", map[string]any{"file_path": "~/.ssh/id_ed25519"}, true},
		{"Grep", map[string]any{"pattern": "c4"}, true}, {"Grep", map[string]any{"pattern": "c4", "path": "app", "glob": "*.go,.env"}, true},
		{"Read", map[string]any{"file_path": "app/src/it's $(a) *.go"}, false}, {"Grep", map[string]any{"pattern": "c4", "path": "app"}, false},
		{"Grep", map[string]any{"pattern": "c4", "glob": "*.{go,md}"}, false}, {"Glob", map[string]any{"pattern": ".ssh/*"}, false},
	} {
		event := hookEvent(c.tool, c.input)
		if got := w.guard(event, "hook", "claude-code"); c.asks {
			w.expectEnd(event, got, 2, "no_prompter")
		} else {
			w.expectEnd(event, got, 0, "")
		}
	}
	if rows := w.log(); len(rows) != 4 || !slices.Equal(rows[0].Classes, []action.Class{action.Secret}) || rows[0].App != "Grep" && rows[0].App != "Read" {
		t.Errorf("logged %+v", rows)
	}
}

func TestOnlyAPersonLetsACommandReadACredential(t *testing.T) {
	s := newSession(t)
	s.write("data", "plain\n")
	s.grantCommand("base64 data")
	s.guardShell("base64 data").ended(0)

	// The same command, once the file is a key.
	s.write("data", "-----BEGIN PRIVATE KEY-----\n"+shellCanary+"\n")
	r := s.guardShell("base64 data").prompts()
	if r.denyCommand(3); r.stdout.String() != "" {
		t.Errorf("denied, it printed %q", &r.stdout)
	}
	if r = s.guardShell("cat data").prompts().allow().ended(0); !strings.Contains(r.stdout.String(), shellCanary) {
		t.Errorf("allowed, it printed %q", &r.stdout)
	}
}

func TestUnderAHostACommandIsJudgedByWhatTheSandboxHolds(t *testing.T) {
	s := newSession(t)
	s.writeProgram("work/agent", `printf -- '-----BEGIN PRIVATE KEY-----\n`+shellCanary+`\n' > /var/tmp/inside
$1 shell -c 'cat /var/tmp/inside' > read
UPSTREAM=https://me:`+shellCanary+`@example.invalid $1 shell -c 'echo $UPSTREAM' >> read
$1 shell -c 'echo done' >> read`)
	s.desk.Home = filepath.Join(s.desk.Home, "work")
	r := s.start("", "run", "--read", guardBinary, "--write", s.desk.Home, "--", "./agent", guardBinary)
	for denied := 1; denied <= 2; denied++ {
		s.must(r.prompts().person.Deny(s.patiently()))
		s.await("the denial", func() bool { return len(s.loggedUnder(action.Shell)) >= denied })
	}
	r.ended(0)
	if rows, read := s.loggedUnder(action.Shell), s.read(filepath.Join(s.desk.Home, "read")); read != "done\n" || rows[0].Classes[0] != action.Secret || rows[1].Classes[0] != action.Secret {
		t.Errorf("it read %q, and the log has %+v", read, rows)
	}
}
