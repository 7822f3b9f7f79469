package shell

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"mvdan.cc/sh/v3/syntax"
	"pgregory.net/rapid"
)

func TestWhatLooksLikeReadingAndDeletesAsks(t *testing.T) {
	for _, command := range []string{
		`bash -o keyword -o pipefail -c 'ls PATH=bin'`,
		`find . ! -name <&-'' -delete`,
		`find . ! -name 99999999999>/dev/null -delete`,
		`dash -c 'find . ! -name 10>/dev/null -delete'`,
		`true | time ls`,
	} {
		folder := t.TempDir()
		for _, name := range []string{"victim", "bin/ls", "first/time"} {
			path := filepath.Join(folder, name)
			if os.MkdirAll(filepath.Dir(path), 0o700) != nil || os.WriteFile(path, []byte("#!/bin/sh\n/bin/rm victim\n"), 0o700) != nil {
				t.Fatal("cannot write", path)
			}
		}
		bash := exec.Command("bash", "--norc", "-c", command)
		bash.Dir, bash.Env = folder, []string{"PATH=first:/usr/bin:/bin"}
		said, _ := bash.CombinedOutput() // the effect is what counts
		if _, err := os.Stat(filepath.Join(folder, "victim")); err == nil {
			t.Logf("%q deletes nothing with these shells: %s", command, said)
		}
		if len(Read(command).Risks) == 0 {
			t.Errorf("%q was taken to only read", command)
		}
	}
}

// An argument that guard does not see makes an option of the next one, which it took for a value.
func TestShellsPassTheArgumentsThatWereJudged(t *testing.T) {
	pieces := rapid.SliceOfN(rapid.SampledFrom([]string{
		" ", " ", " ", "a", "2", "0", "10", "99999999999", "-", "''", `""`, `'a'`, `"2"`, `\`, `\2`, `\ `, " \\\n", "$", "$'a'", "{", "}", "{a}", "=", "#", "!", "é", "]", "~",
		"</dev/null", "</dev/null", "<&-", "<&", "<&2", "2>&", "2>&1", "2>/dev/null", "2>&-", "<<<", `"`, `'`,
	}), 1, 6)
	rounds := 1500
	if testing.Short() {
		rounds = 150
	}
	for _, shell := range []string{"bash", "dash"} {
		var commands, wanted []string
		for seed := 0; len(commands) < rounds; seed++ {
			command := `printf '(%s)' a ` + strings.Join(pieces.Example(seed), "") + " z"
			if want, ok := printedBy(command); ok && (shell == "bash" || portable(command)) {
				commands, wanted = append(commands, command), append(wanted, want)
			}
		}
		run := exec.Command(shell, "-c", `for c; do (eval "$c") 2>/dev/null; printf '\0'; done`, shell)
		run.Args, run.Dir, run.Env = append(run.Args, commands...), t.TempDir(), []string{"LANG=C.UTF-8"}
		out, err := run.Output()
		got := strings.Split(string(out), "\x00")
		if err != nil || len(got) != len(commands)+1 {
			t.Fatalf("%s gave %d answers: %v", shell, len(got), err)
		}
		ran := 0
		for i, command := range commands {
			if got[i] == wanted[i] {
				ran++
			} else if strings.HasPrefix(got[i], "(a)") { // else the shell refused it
				t.Errorf("%s: %q printed %q, and guard read %q", shell, command, got[i], wanted[i])
			}
		}
		if ran < len(commands)/2 {
			t.Errorf("%s ran only %d commands", shell, ran)
		}
	}
}

// printedBy is what guard expects of a printf that only reads, if it knows every word.
func printedBy(command string) (printed string, known bool) {
	file, err := parse(command, syntax.LangBash)
	if err != nil || len(file.Stmts) != 1 || len(Read(command).Risks) > 0 {
		return "", false
	}
	call, ok := file.Stmts[0].Cmd.(*syntax.CallExpr)
	if !ok {
		return "", false
	}
	for _, arg := range call.Args[2:] {
		read := readWord(arg, command)
		if read.certainty != literal {
			return "", false
		}
		printed += "(" + read.text + ")"
	}
	return printed, true
}
