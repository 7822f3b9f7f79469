package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"guard/action"
	"guard/internal/testdesk"
)

func TestShellPassesOnStreamsAndStatus(t *testing.T) {
	w := newWorkshop(t)
	got := w.guard("b\na\n", "shell", "-c", `sort; echo "$PWD" >&2; exit 7`)
	if want := (streamsAndStatus{"a\nb\n", w.dir + "\n", 7}); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
	for _, flags := range [][]string{{"-lc"}, {"-c", "-l"}, {"-c", "--"}} {
		if got := w.guard("", append(append([]string{"shell"}, flags...), "echo é")...); got != (streamsAndStatus{stdout: "é\n"}) {
			t.Errorf("%v: got %+v", flags, got)
		}
	}
	row := w.log()[0]
	if row.App != "sort, echo, exit" || row.Window != w.dir || row.Origin != "agent" || row.Authority != "ordinary" || row.Status != action.Executed {
		t.Errorf("logged %+v", row)
	}
}

func TestShellRunsNothingElseWithNobodyToAsk(t *testing.T) {
	w := newWorkshop(t)
	kept := w.write("kept", "precious")
	w.write("-okept", "")
	for _, command := range []string{
		`rm kept`, `echo $(rm kept)`, `: > kept`, `env rm kept`, `echo kept | xargs rm`, `find . -name kept -exec rm {} +`, `sh -c 'rm kept'`,
		`x=rm; $x kept`, `ls() { rm kept; }; ls`, `sort *`, "echo\r#; rm kept",
	} {
		w.expectEnd(command, w.guard("", "shell", "-c", command), 3, "no_prompter")
	}
	if content, _ := os.ReadFile(kept); string(content) != "precious" {
		t.Errorf("the file holds %q", content)
	}
}

func TestShellObeysTheMode(t *testing.T) {
	t.Parallel()
	for mode, c := range map[string]struct{ command, reason string }{
		"auto": {"touch made", "approval_needed"}, "observe": {"echo ran", "observe"}, "off": {"echo ran", "mode_off"},
	} {
		t.Run(mode, func(t *testing.T) {
			w := newWorkshop(t)
			w.write(filepath.Join(w.home, "policy.toml"), `mode = "`+mode+`"`)
			w.expectEnd("shell", w.guard("", "shell", "-c", c.command), 3, c.reason)
			w.expectEnd("hook", w.guard(hookEvent("Bash", map[string]any{"command": c.command}), "hook", "claude-code"), 2, c.reason)
			if exists(filepath.Join(w.dir, "made")) {
				t.Error("it ran")
			}
		})
	}
}

func TestShellRefusesBadInput(t *testing.T) {
	w := newWorkshop(t)
	for reason, args := range map[string][]string{
		"usage": {"ls"}, "one argument": {"-c", "ls", "-l"}, "empty": {"-c", " "}, "UTF-8": {"-c", "echo \xff"},
		"limit of 4000": {"-c", "echo " + strings.Repeat("a", 4000)}, "own use": {"--keeper"},
	} {
		w.expectEnd(reason, w.guard("", append([]string{"shell"}, args...)...), 2, reason)
	}
	w.env = append(w.env, "GUARD_SOCKET="+filepath.Join(w.dir, "no-host"))
	w.expectEnd("no host", w.guard("", "shell", "-c", "echo ran"), 1, "cannot reach the host")
}

func TestShellRunsWhatWasJudgedWhateverTheEnvironment(t *testing.T) {
	w := newWorkshop(t)
	trap := w.write("trap", "#!/bin/sh\n: > "+w.dir+"/sprung\n")
	w.write("bin/ls", "#!/bin/sh\n"+trap)
	w.write("sub/ls", "#!/bin/sh\n"+trap)
	clean := w.env
	w.env = append(w.env, "BASH_ENV="+trap, "ENV="+trap, "BASH_FUNC_ls%%=() { "+trap+"; }", "SHELLOPTS=xtrace", "PS4=$("+trap+")", "LD_PRELOAD=/nowhere.so")
	w.expectEnd("start-up code", w.guard("", "shell", "-c", `ls >/dev/null; bash -c ls >/dev/null; sh -c ls >/dev/null`), 0, "")

	if err := os.Symlink("/usr/bin/rm", filepath.Join(w.dir, "bin/cat")); err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct{ variable, command string }{
		{"PATH=" + w.dir + "/bin:/usr/bin", "ls"}, {"PATH=~/bin:/usr/bin", "env ls"}, {"PATH=bin:/usr/bin", "cat trap"},
		{"PATH=:/usr/bin", "cd sub && ls"}, {"A=b", "sub/ls"}, {"LANG=ja_JP.SJIS", "echo é"},
		{"A=b", "cd sub && /proc/self/cwd/" + strings.Repeat("../", strings.Count(w.dir, "/")) + "usr/bin/ls"},
	} {
		w.env = slices.Concat(clean, []string{c.variable})
		w.expectEnd(c.variable, w.guard("", "shell", "-c", c.command), 3, "no_prompter")
	}
	if exists(filepath.Join(w.dir, "sprung")) || !exists(trap) {
		t.Error("something ran that was not judged")
	}
}

func TestShellLogsArgumentsOnlyOnRequest(t *testing.T) {
	t.Parallel()
	for policy, want := range map[string]bool{"": false, "log_shell_arguments = true": true} {
		t.Run(policy, func(t *testing.T) {
			w := newWorkshop(t)
			if err := testdesk.SetPolicy(w.home, policy); err != nil {
				t.Fatal(err)
			}
			for _, command := range []string{"echo hunter2", "touch hunter2", "echo ${hunter2"} {
				w.guard("", "shell", "-c", command)
			}
			files, _ := filepath.Glob(filepath.Join(w.home, "*"))
			stored := false
			for _, file := range files {
				content, _ := os.ReadFile(file)
				stored = stored || strings.Contains(string(content), "hunter2")
			}
			rows := w.log()
			if stored != want || len(rows) != 3 || rows[1].App != "touch" || len(rows[1].Detail) < 32 || rows[0].Detail == rows[1].Detail {
				t.Errorf("arguments stored: %t; rows: %+v", stored, rows)
			}
		})
	}
}

func TestShellAsksAndRechecks(t *testing.T) {
	s := newSession(t)
	file := s.write("report.txt", "precious")
	s.guardShell("rm report.txt").denyCommand(3)
	s.guardShell(` rm  "report.txt"`).exits(3).says("recently_denied")
	s.expectKept(file)

	// A command that only reads does not wait for the prompt.
	r := s.guardShell("rm -v report.txt").prompts()
	s.guardShell("ls").ended(0)
	if r.allow().ended(0); exists(file) || !strings.Contains(r.stdout.String(), "report.txt") {
		t.Errorf("allowed, it printed %q", &r.stdout)
	}

	s.writeProgram("build", "true")
	r = s.guardShell("./build").prompts()
	s.writeProgram("build", ": > swapped")
	r.allow().ended(3).says("target_changed")
	if exists(filepath.Join(s.desk.Home, "swapped")) {
		t.Error("the other program ran")
	}
}

func TestShellTakesTurnsOnlyToAsk(t *testing.T) {
	s := newSession(t)
	d := s.question("Confirm")
	s.writeProgram("ticker", tickerScript)
	running := s.guardShell(tickingCommand + "; sleep 1000").allow()
	s.awaitTicking()

	click := s.propose("click", d.delete).prompts()
	waiting := s.guardShell("touch made")
	click.allow().ended(0)
	s.awaitGone(d.file)
	if waiting.program.Ended() || running.program.Ended() {
		t.Fatal("one answer ended another command")
	}
	waiting.allow().ended(0)
	s.expectKept(filepath.Join(s.desk.Home, "made"))
}

func BenchmarkShell(b *testing.B) {
	w := newWorkshop(b)
	w.guard("", "shell", "-c", "ls")
	for name, args := range map[string][]string{"shell": {"shell", "-c", "ls | wc -l"}, "hook": {"hook", "claude-code"}} {
		b.Run(name, func(b *testing.B) {
			event := hookEvent("Bash", map[string]any{"command": "ls | wc -l"})
			var own, baseline time.Duration
			for b.Loop() {
				own += timed(func() {
					if got := w.guard(event, args...); got.status != 0 {
						b.Fatal(got)
					}
				})
				baseline += timed(func() { _ = exec.Command("bash", "-c", "ls | wc -l").Run() })
			}
			report(b, name, own, baseline)
		})
	}
}

func TestShellReadsItsTerminal(t *testing.T) {
	w := newWorkshop(t)
	terminal := exec.CommandContext(t.Context(), "script", "-qec", guardBinary+` shell -c 'head -1 /dev/tty | tr a-z A-Z'`, os.DevNull)
	terminal.Env, terminal.Stdin = w.env, strings.NewReader("typed\n")
	if shown, err := terminal.Output(); err != nil || !strings.Contains(string(shown), "TYPED") {
		t.Errorf("%v: %q", err, shown)
	}
}
