package e2e

import (
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"guard/action"
)

func TestAShellMandateCoversOneMeaning(t *testing.T) {
	s := newSession(t)
	tally := filepath.Join(s.desk.Home, "tally")
	script := `echo "$1" >> ` + tally
	s.writeProgram("first/note", script)
	s.writeProgram("second/note", script)
	home, path := s.desk.Home, s.desk.Getenv("PATH")
	usePath := func(dir string) { s.desk.Env = append(s.desk.Env, "PATH="+filepath.Join(home, dir)+":"+path) }
	usePath("first")
	s.grantCommand("note 'a b' && true")
	s.setPolicy(`mode = "auto"`)

	for _, same := range []string{"note 'a b' && true", `  note   "a b"&&true # again`, "n\\ote a\\ b &&\n\t'true'"} {
		s.guardShell(same).exits(0)
	}
	uncovered := func(command string) { s.Helper(); s.guardShell(command).exits(3).says("approval_needed") }
	uncovered("note a b && true")
	uncovered("note 'a c' && true")
	uncovered("note 'a b' && true; note c")

	s.desk.Home = filepath.Join(home, "second")
	uncovered("note 'a b' && true")
	s.desk.Home = home

	usePath("second")
	uncovered("note 'a b' && true")
	usePath("first")
	s.guardShell("note 'a b' && true").exits(0)
	s.writeProgram("first/note", script+" # edited")
	uncovered("note 'a b' && true")

	if got := s.read(tally); got != strings.Repeat("a b\n", 4) {
		t.Errorf("what ran: %q", got)
	}
	if row := s.loggedUnder(action.Shell)[0]; row.Mandate == "" {
		t.Errorf("the row names no mandate: %+v", row)
	}
}

func TestNoMandateCoversWhatCannotBeKnown(t *testing.T) {
	w := newWorkshop(t)
	for _, command := range []string{`rm "$x"`, `$x a`, `rm $(cat list)`, `rm *`, `sudo ls`} {
		if got := w.guard("", "mandate", "grant", "--agent", "a", "--command", command); got.status != 2 {
			t.Errorf("%s: got %+v", command, got)
		}
	}
}

func TestEndingAuthorityEndsACommandsWholeTree(t *testing.T) {
	s := newSession(t)
	s.writeProgram("ticker", tickerScript)
	for _, c := range []struct {
		end    []any
		reason action.Reason
	}{{[]any{"mandate", "revoke", "--all"}, action.AuthorityChanged}, {[]any{"halt"}, action.Halted}} {
		for _, command := range []string{tickingCommand + "; sleep 1000; touch after", tickingCommand} {
			s.grantCommand(command)
			r := s.guardShell(command)
			if command == tickingCommand {
				r.exits(0) // the tickers outlive it
			}
			s.awaitTicking()
			s.tool(guardBinary, c.end...)
			s.await("the tickers to end", s.tickersGone)
			if command != tickingCommand {
				r.ended(3).says(string(c.reason))
			}
			s.await("the reason in the log", func() bool {
				rows := s.loggedUnder(action.Shell)
				return rows[len(rows)-1].Reason == c.reason && rows[len(rows)-1].Delivery == action.DeliveryUncertain
			})
			if c.reason == action.Halted {
				s.guardShell("ls").exits(3).says("halted")
				s.start("", "resume").allow().exits(0)
			}
		}
	}
	if exists(filepath.Join(s.desk.Home, "after")) {
		t.Error("the command went on")
	}
}

func TestACommandEndsWithItsCaller(t *testing.T) {
	s := newSession(t)
	s.writeProgram("ticker", tickerScript)
	s.writeProgram("tidy", "trap ': > tidied; exit' TERM; : > ready; while :; do sleep 0.05; done")
	const command = tickingCommand + "; ./tidy"
	s.grantCommand(command)

	r := s.guardShell(command)
	s.awaitTicking()
	s.await("the trap", func() bool { return exists(filepath.Join(s.desk.Home, "ready")) })
	s.must(syscall.Kill(r.program.PID, syscall.SIGTERM))
	s.await("guard to exit", r.program.Ended)
	if !s.tickersGone() || !exists(filepath.Join(s.desk.Home, "tidied")) {
		t.Fatalf("after SIGTERM, tickers gone: %t; %s", s.tickersGone(), &r.stderr)
	}

	r = s.guardShell(command)
	s.awaitTicking()
	s.must(syscall.Kill(-r.program.PID, syscall.SIGKILL))
	s.await("the tickers to end", s.tickersGone)
}

func TestNestingStopsAtItsDepth(t *testing.T) {
	s := newSession(t)
	// Each level clears its environment and leaves its parent, and none is refused for that.
	s.writeProgram("hook", `echo level >> levels
echo '`+hookEvent("Bash", map[string]any{"command": "ls"})+`' | `+guardBinary+` hook claude-code 2>>reasons
exec setsid -f env -i PATH="$PATH" GUARD_HOME="$GUARD_HOME" sh -c '`+guardBinary+` shell -c ./hook 2>>reasons; :'`)
	s.grantCommand("./hook")
	s.grantMandate(programBehind(s, "/bin/sh"), "--command", "./hook")
	s.guardShell("./hook").exits(0)
	s.await("the hook and the shell to be refused", func() bool {
		return strings.Count(s.read(filepath.Join(s.desk.Home, "reasons")), "nested inside 4 others") == 2
	})
	if got := s.read(filepath.Join(s.desk.Home, "levels")); got != strings.Repeat("level\n", 4) {
		t.Errorf("got %q", got)
	}
}

func programBehind(s *session, program string) string {
	path, err := filepath.EvalSymlinks(program)
	s.must(err)
	return filepath.Base(path)
}

// BenchmarkShellStop measures from starting guard halt, or guard mandate revoke,
// until no process of a command is left. The baseline is kill of an unguarded group.
func BenchmarkShellStop(b *testing.B) {
	for name, end := range map[string][]string{"halt": {"halt"}, "revoke": {"mandate", "revoke", "--all"}} {
		b.Run(name, func(b *testing.B) {
			s := newSession(b)
			s.writeProgram("ticker", tickerScript)
			untilGone := func(program string, args ...string) time.Duration {
				s.awaitTicking()
				stopper := s.desk.Command(program, args...)
				defer func() { s.must(stopper.Wait()) }()
				return timed(func() {
					for s.must(stopper.Start()); !s.tickersGone(); {
						time.Sleep(time.Millisecond)
					}
				})
			}
			var own, baseline, worst time.Duration
			for b.Loop() {
				s.grantCommand(tickingCommand)
				s.guardShell(tickingCommand).exits(0)
				took := untilGone(guardBinary, end...)
				own, worst = own+took, max(worst, took)
				if name == "halt" {
					s.start("", "resume").allow().exits(0)
				}
				group := s.launch("sh", "-c", "./ticker a & ./ticker b & wait")
				baseline += untilGone("bash", "-c", "kill -KILL -- -"+strconv.Itoa(group.PID))
			}
			report(b, name, own, baseline)
			b.ReportMetric(worst.Seconds()*1000, "worst-ms")
		})
	}
}

func TestUnderAHostACommandRunsInTheSandbox(t *testing.T) {
	s := newSession(t)
	s.writeProgram("work/ticker", tickerScript)
	secret := s.write("secret", "precious")
	s.desk.Home = filepath.Join(s.desk.Home, "work")
	s.writeProgram("agent", `guard=$1
$guard shell -c 'cat `+secret+`' > read
echo '`+hookEvent("Bash", map[string]any{"command": "ls"})+`' | $guard hook claude-code; echo $? >> statuses
$guard shell -c 'rm ticker'; echo $? >> statuses
$guard shell -c '`+tickingCommand+`; sleep 1000'; echo $? >> statuses
until [ -e checked ]; do sleep 0.05; done`)
	r := s.start("", "run", "--agent", "worker", "--read", guardBinary, "--write", s.desk.Home, "--", "./agent", guardBinary)
	s.must(r.prompts().person.Deny(s.patiently()))
	r.allow()
	s.awaitTicking()
	s.must(s.person.Press("ctrl+alt+Escape"))
	s.await("the tickers to end", s.tickersGone)
	s.awaitContent(filepath.Join(s.desk.Home, "statuses"), "0\n3\n3\n")
	s.write("checked", "")
	r.ended(0)

	var got []string
	for _, row := range s.loggedUnder(action.Shell) {
		got = append(got, strings.Join([]string{row.Agent, row.Origin, row.Sandbox, string(row.Status), string(row.Reason)}, " "))
	}
	want := []string{"worker agent on executed ", "worker hook on allowed ", "worker agent on refused user_denied", "worker agent on refused halted"}
	if !slices.Equal(got, want) || s.read(filepath.Join(s.desk.Home, "read")) != "" {
		t.Errorf("logged %q, and read %q", got, s.read(filepath.Join(s.desk.Home, "read")))
	}
}

func TestACommandEndsWithItsHost(t *testing.T) {
	s := newSession(t)
	s.writeProgram("ticker", tickerScript)
	socket := filepath.Join(s.desk.Home, "host", "guard.sock")
	host := s.start("", "serve", "--dir", filepath.Dir(socket))
	s.await("the host", func() bool { return exists(socket) })
	s.desk.Env = append(s.desk.Env, "GUARD_SOCKET="+socket)

	s.writeProgram("build", "true")
	r := s.guardShell("./build").prompts()
	s.writeProgram("build", "false")
	r.allow().ended(3).says("target_changed")

	r = s.guardShell(tickingCommand + "; sleep 1000").allow()
	s.awaitTicking()
	s.must(syscall.Kill(r.program.PID, syscall.SIGTERM))
	s.await("an interrupted command to be logged as cut short", func() bool {
		rows := s.loggedUnder(action.Shell)
		return rows[len(rows)-1].Delivery == action.DeliveryUncertain && s.tickersGone()
	})

	s.guardShell(tickingCommand).allow().ended(0)
	s.awaitTicking()
	s.must(syscall.Kill(host.program.PID, syscall.SIGKILL))
	s.await("the tickers to end", s.tickersGone)
}
