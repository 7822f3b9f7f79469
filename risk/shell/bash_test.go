package shell

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"
)

// fragments are what parsers disagree about. None holds a slash, so whatever
// they make stays in the test's folder, and the only program there is hit.
var fragments = []string{
	" ", " ", "\t", "\n", "\r", ";", "#", " #", `\`, "\\\n", " \\\n", `'`, `'`, `"`, `"`, `''`, `""`, "`", `$`, `$'`, `\'`, `\"`, `$(`, `(`, `)`, `${`, `{`, `}`,
	`[`, `]`, `|`, `&&`, `&`, `<`, `<<<`, `<(`, `>&2`, `=`, `*`, `!`, `,`, `$x`, `${x}`, `$(echo)`, "a", "x", "echo ", " hit ", "; hit ", "\nhit\n", "$(hit)", " > made ", "é",
}

func TestBashChangesNothingWithWhatOnlyReads(t *testing.T) {
	bash, err := exec.LookPath("bash")
	if err != nil {
		t.Fatal(err)
	}
	programs, folder := t.TempDir(), t.TempDir()
	if err := os.WriteFile(filepath.Join(programs, "hit"), []byte("#!/bin/sh\n: > made\n"), 0o700); err != nil {
		t.Fatal(err)
	}
	changes := func(command string) bool {
		ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
		defer cancel()
		shell := exec.CommandContext(ctx, bash, "--norc", "-c", command)
		shell.Dir, shell.Env = folder, []string{"PATH=" + programs, "LANG=C.UTF-8", "x=a[$(hit)]"}
		_, _ = shell.CombinedOutput() // a syntax error is as good as any other end
		made, _ := os.ReadDir(folder)
		for _, file := range made {
			_ = os.Remove(filepath.Join(folder, file.Name()))
		}
		return len(made) > 0
	}
	for _, command := range []string{"echo a\r#; hit", "echo \"$\\\n(hit)\"", "echo $((x))", "echo > made"} {
		if !changes(command) || len(Read(command).Risks) == 0 {
			t.Fatalf("%q should both change the folder and ask", command)
		}
	}
	pieces, ran := rapid.SliceOfN(rapid.SampledFrom(fragments), 2, 10), 0
	rounds := 1500
	if testing.Short() {
		rounds = 100
	}
	for seed := 0; ran < rounds; seed++ {
		command := "echo " + strings.Join(pieces.Example(seed), "")
		if len(Read(command).Risks) > 0 || !strings.Contains(command, "hit") && !strings.ContainsAny(command, ">$") {
			continue
		}
		if ran++; changes(command) {
			t.Errorf("%q was taken to only read", command)
		}
	}
}
