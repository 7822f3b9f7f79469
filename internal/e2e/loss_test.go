package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"guard/action"
)

const (
	forbidDelete = "[[rule]]\neffect = 'forbid'\nclass = 'delete'\n"
	missingLog   = "a log has gone missing"
)

func mandateToDelete(uses int) string {
	return fmt.Sprintf("[[mandate]]\nagent = %q\napp = 'zenity'\nclass = 'delete'\nuses = %d\nexpires = 2999-01-01T00:00:00Z\n", ownAgentName(), uses)
}

// inUsualFolders leaves GUARD_HOME unset, and gives the state folder.
func (s *session) inUsualFolders() string {
	s.desk.Env = slices.DeleteFunc(s.desk.Env, func(entry string) bool { return strings.HasPrefix(entry, "GUARD_HOME=") })
	s.setUpAgain()
	return filepath.Join(s.desk.Home, ".local/state/guard")
}

func (s *session) expectLossReported(reported bool) {
	s.Helper()
	for _, command := range [][]any{{"doctor"}, {"audit", "verify"}, {"audit", "report"}} {
		if reported {
			s.start("", command...).ended(1).mentions(missingLog).mentions("guard audit acknowledge")
		} else {
			s.start("", command...).ended(0)
		}
	}
}

func TestEditingThePolicyAndLosingTheStoreLoosensNothing(t *testing.T) {
	s := newSession(t)
	state := s.inUsualFolders()
	d := s.question("Confirm")
	s.expectLossReported(false)
	s.write(".config/guard/policy.toml", forbidDelete)
	s.propose("click", d.delete).refused(action.PolicyForbids)

	// Looking into it starts no new log, so the old one can be put back.
	s.must(os.Rename(state, state+".old"))
	s.expectLossReported(true)
	s.must(os.Rename(state+".old", state))
	s.expectLossReported(false)

	s.write(".config/guard/policy.toml", mandateToDelete(5))
	s.must(os.Rename(state, state+".old"))
	s.setUpAgain()
	s.propose("click", d.delete).refused(action.PolicyForbids)
	s.expectKept(d.file)
	s.expectLossReported(true)
	s.start("", "policy", "check").ended(0).mentions("A new mandate lets").mentions("The forbid rule for class “delete” is removed")

	r := s.start("", "audit", "acknowledge").prompts()
	s.must(s.person.Deny(s.patiently()))
	r.ended(3)
	s.expectLossReported(true)
	s.start("", "audit", "acknowledge").allow().exits(0)
	s.expectLossReported(false)
	s.start("", "audit", "acknowledge").exits(0).mentions("No log is missing")
	if rows := s.loggedUnder("acknowledge-loss"); len(rows) != 2 || rows[1].Authority != "person" {
		t.Errorf("the log has %+v", rows)
	}
	s.propose("click", d.delete).refused(action.PolicyForbids)

	s.start("", "policy", "accept").allow().exits(0)
	s.quietly("click", d.delete)
	s.awaitGone(d.file)
}

// setUpAgain follows the advice of a guard on GNOME that has lost its secret, and so can do nothing.
func (s *session) setUpAgain() {
	s.Helper()
	if s.desk.IsGNOME() && !exists(s.desk.Session().StateDir+"/gnome.secret") {
		s.must(s.desk.InstallExtension())
	}
}

func TestAStoreThatIsLostUnderAServerLoosensNothing(t *testing.T) {
	t.Parallel()
	for name, lose := range map[string]func(home string) error{
		"renamed": func(home string) error { return os.Rename(home, home+".old") },
		"deleted": func(home string) error { return os.Remove(home + "/audit.db") },
		"emptied": func(home string) error { return os.Truncate(home+"/audit.db", 0) },
	} {
		t.Run(name, func(t *testing.T) {
			s := newSession(t)
			s.setPolicy(forbidDelete)
			d := s.question("Confirm")
			c := s.connectMCP(s.mcpConfig())
			c.begin("click", mcpPoint(d.delete.Centre())).refused(action.PolicyForbids)
			s.must(lose(s.desk.Getenv("GUARD_HOME")))
			s.setUpAgain()
			s.editPolicyFile(mandateToDelete(5))
			c.begin("click", mcpPoint(d.delete.Centre())).refused(action.AuditUnavailable)
			s.start("", "audit", "verify").ended(1)
			if name != "emptied" { // the server's lock would keep another guard waiting
				s.propose("click", d.delete).exits(3)
			}
			c.begin("click", mcpPoint(d.delete.Centre())).failsWith("refused")

			s.must(c.orders.Close())
			s.await("the server to end", func() bool { return !exists(fmt.Sprintf("/proc/%d/fd/0", c.server)) })
			if name == "emptied" { // the server's journal has left it damaged
				s.propose("click", d.delete).exits(3)
				s.must(os.Remove(s.auditPath()))
			}
			s.propose("click", d.delete).refused(action.PolicyForbids)
			s.expectLossReported(true)
			d.expectUntouched()
		})
	}
}

func TestAFirstPolicyIsAcceptedWithOnlyATerminal(t *testing.T) {
	s := newSession(t)
	s.editPolicyFile("log_shell_arguments = true")
	s.startProgram("env", "", "DISPLAY=", "WAYLAND_DISPLAY=", guardBinary, "policy", "accept").ended(3).mentions("run `guard halt` and then `guard policy accept --terminal`")
	s.start("", "halt").ended(0)
	s.allowOnTerminal("policy accept --terminal")
	s.start("", "policy", "check").ended(0).mentions("It is in force")

	s.must(os.RemoveAll(s.desk.Getenv("GUARD_HOME")))
	if s.desk.IsGNOME() {
		s.propose("move", 5, 5).exits(1).complained("does not know this guard's secret; run `guard setup`")
	}
	s.setUpAgain()
	s.propose("move", 5, 5).refused(action.Halted)
	s.allowOnTerminal("audit acknowledge --terminal")
	s.allowOnTerminal("resume --terminal")
	s.quietly("move", 5, 5)
	s.expectLossReported(false)
}

// mounted runs guard in a mount namespace of its own, with bwrap's options.
func (s *session) mounted(options []any, args ...any) *run {
	s.Helper()
	return s.startProgram("bwrap", "", slices.Concat([]any{"--dev-bind", "/", "/"}, options, []any{guardBinary}, args)...)
}

func TestAReadOnlyConfigFolderStillShowsALoss(t *testing.T) {
	s := newSession(t)
	state := s.inUsualFolders()
	config := filepath.Dir(filepath.Dir(s.write(".config/guard/policy.toml", `mode = "auto"`)))
	readOnly := []any{"--ro-bind", config, config}
	s.mounted(readOnly, "shell", "-c", "ls").ended(0)
	s.mounted(readOnly, "audit", "verify").ended(0)
	s.must(os.RemoveAll(state))
	s.mounted(readOnly, "shell", "-c", "ls").ended(0)
	s.mounted(readOnly, "audit", "verify").ended(1).mentions(missingLog)

	// With nowhere to write a witness, guard works and doctor says so.
	s.must(os.RemoveAll(filepath.Join(s.desk.Home, ".local")))
	s.setUpAgain()
	data := filepath.Dir(s.write(".local/share/other", ""))
	readOnly = append(readOnly, "--ro-bind", data, data)
	s.mounted(readOnly, "shell", "-c", "ls").ended(0)
	s.mounted(readOnly, "doctor").ended(0).mentions("the loss of the store would not show")
}

// provisioned gives the options for a machine whose /etc holds nothing but a new folder, as /etc/guard.
func (s *session) provisioned(policy string) (options []any, folder string) {
	s.Helper()
	if os.Geteuid() != 0 {
		s.Skip("only root can make root's files")
	}
	folder = filepath.Dir(s.write("etc/policy.toml", policy))
	return []any{"--perms", "0755", "--tmpfs", "/etc", "--bind", folder, "/etc/guard"}, folder
}

func TestANewStoreTakesTheSystemsPolicy(t *testing.T) {
	s := newSession(t)
	machine, folder := s.provisioned("mode = 'auto'\nlog_shell_arguments = true\n[[mandate]]\nagent = 'bwrap'\napp = 'zenity'\nclass = 'delete'\nuses = 1\nexpires = 2999-01-01T00:00:00Z")
	s.must(os.Rename(folder+"/policy.toml", folder+"/real.toml"))
	s.must(os.Symlink("real.toml", folder+"/policy.toml"))
	click := func(d *dialog) *run { return s.mounted(machine, "act", "--execute", "--json", "click", d.delete) }
	s.mounted(machine, "policy", "check").ended(0).mentions("starts from /etc/guard/policy.toml").mentions("It is in force")
	first := s.question("First")
	click(first).exits(0)
	s.awaitGone(first.file)

	// Its mandate stays used up, and the user's own file can only add to it.
	s.must(os.RemoveAll(s.desk.Getenv("GUARD_HOME")))
	s.setUpAgain()
	second := s.question("Second")
	click(second).refused(action.ApprovalNeeded)
	s.editPolicyFile(forbidDelete)
	click(second).refused(action.PolicyForbids)
	s.mounted(machine, "policy", "check").ended(0).mentions("mode auto").mentions("It is in force")
	s.editPolicyFile("mode = 'ask'\n" + forbidDelete)
	s.mounted(machine, "policy", "check").ended(0).mentions("mode goes from auto to ask")
	second.expectUntouched()
}

func TestASystemPolicyThatOthersCouldWriteLoosensNothing(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		spoil func(folder string) error
		cause string
	}{
		"another's file":    {func(f string) error { return os.Chown(f+"/policy.toml", 1234, 0) }, "/etc/guard/policy.toml is not owned by root"},
		"a group's file":    {func(f string) error { return os.Chmod(f+"/policy.toml", 0o660) }, "/etc/guard/policy.toml can be written by its group"},
		"everyone's folder": {func(f string) error { return os.Chmod(f, 0o707) }, "/etc/guard can be written"},
		"a link into /tmp": {func(f string) error {
			if err := os.Rename(f+"/policy.toml", f+"/real.toml"); err != nil {
				return err
			}
			return os.Symlink(f+"/real.toml", f+"/policy.toml")
		}, os.TempDir() + " can be written"},
	} {
		t.Run(name, func(t *testing.T) {
			s := newSession(t)
			machine, folder := s.provisioned("accept_synthetic_input = true\n[[rule]]\neffect = 'forbid'\napp = 'ls'")
			s.must(c.spoil(folder))
			s.mounted(machine, "shell", "-c", "ls").ended(3).mentions("policy_forbids")
			s.mounted(machine, "policy", "check").ended(0).mentions(c.cause).mentions("accept_synthetic_input goes from false to true")
			s.mounted(machine, "doctor").ended(0).mentions("warn  system policy").mentions(c.cause)
		})
	}
}

func TestABrokenSystemPolicyStopsGuard(t *testing.T) {
	s := newSession(t)
	machine, _ := s.provisioned("mdoe = 'off'")
	const cause = "/etc/guard/policy.toml: line 1: unknown key"
	s.mounted(machine, "act", "--execute", "move", 5, 5).ended(2).mentions(cause)
	s.mounted(machine, "policy", "check").ended(2).mentions(cause)
	s.mounted(machine, "doctor").ended(1).mentions(cause)
}

func TestASystemRuleThatCannotApplyIsNamed(t *testing.T) {
	s := newSession(t)
	machine, _ := s.provisioned("[[rule]]\neffect = 'ordinary'\napp = 'zenity'\nlabel = 'Copy Password'")
	const cause = "/etc/guard/policy.toml: line 4: the label “Copy Password” is of the class secret"
	s.mounted(machine, "policy", "check").ended(2).mentions(cause).mentions("a person must approve it each time")
	s.mounted(machine, "doctor").ended(0).mentions(cause)
}
