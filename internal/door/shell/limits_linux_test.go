package shell

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"guard/internal/desktop/command"
)

// runWithin runs a command under small limits, with its output in a file that has no name.
func runWithin(t *testing.T, dir, text string, adjust func(*limits)) (printed string, err error) {
	t.Helper()
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	temporary := t.TempDir()
	out, err := os.Create(filepath.Join(temporary, "out"))
	must(errors.Join(err, os.Remove(out.Name())))
	defer out.Close()
	t.Setenv("TMPDIR", temporary)
	bash, err := command.Bash()
	must(err)

	// If a limit fails, these end the command before it hurts the machine.
	p, streams := command.Proposal{Directory: dir, Command: "ulimit -v 600000 -f 400000 -t 60; " + text}, []*os.File{nil, out, out}
	k := &keeper{answered: true, limits: limitsFor(p, streams)}
	k.limits.memory, k.limits.temporary, k.limits.processes, k.limits.time = 64<<20, 32<<20, 30, time.Minute
	for i := range k.limits.outputs {
		k.limits.outputs[i].room = 40 << 20
	}
	adjust(k.limits)
	k.tree, err = k.limits.start(func(env ...string) (*tree, error) { return startTree(bash, p, streams, 0, env...) })
	must(err)
	_, ended := k.oversee(t.Context(), t.Context())
	k.limits.release()
	if left, _ := os.ReadDir(temporary); !k.tree.gone || len(left) > 0 {
		t.Errorf("the tree is gone: %t; files left: %v", k.tree.gone, left)
	}
	beginning := make([]byte, 200)
	n, _ := out.ReadAt(beginning, 0)
	return string(beginning[:n]), ended
}

func TestACommandIsEndedAtEachLimit(t *testing.T) {
	for text, want := range map[string]command.Limit{
		`tail /dev/zero`:                       command.Memory,
		`sort /dev/zero`:                       command.Memory,
		`x=$(seq 1e12)`:                        command.Memory,
		`: {1..999}{1..999}{1..9}`:             command.Memory,
		`true <(tail /dev/zero)`:               command.Memory,
		`seq 100 | xargs -P 0 -I{} sleep 1000`: command.Processes,
		`seq 1e12 | sort`:                      command.Temporary,
		`cat /dev/zero | tac`:                  command.Temporary,
		`cat /dev/zero`:                        command.Output,
		`sleep 1e9`:                            command.Time,
		`cat /dev/zero >/dev/null`:             command.Time,
		// Each of these is far within the limit.
		`seq 5 | xargs -P 5 -I{} sh -c 'head -c 20M /dev/zero | tail | sleep 1000'`: command.Memory,
	} {
		t.Run(text, func(t *testing.T) {
			printed, err := runWithin(t, t.TempDir(), text, func(l *limits) {
				if want == command.Time {
					l.time = 100 * time.Millisecond
				}
			})
			if excess, _ := errors.AsType[command.Excess](err); excess.Limit != want {
				t.Errorf("got %v, and it printed %q", err, printed)
			}
		})
	}
}

func TestRealWorkFitsTheLimits(t *testing.T) {
	dir := t.TempDir()
	line := strings.Repeat("x", 999) + "\n"
	if err := os.WriteFile(filepath.Join(dir, "large"), []byte(strings.Repeat(line, 100_000)+"a\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	// The file is larger than the limit of memory.
	for text, want := range map[string]string{
		`sort large | sed -n 1p`: "a\n",
		`grep -c x large`:        "100000\n",
		// What subshells share is counted once.
		`x=$(head -c 12M large); (sleep .2; :) | (sleep .2; :) | (sleep .2; :) | (sleep .2; :) | (sleep .2; :) | (sleep .2; echo done)`: "done\n",
	} {
		if printed, err := runWithin(t, dir, text, func(l *limits) { l.temporary = maxFiles }); printed != want || err != nil {
			t.Errorf("%s: got %v, and it printed %q", text, err, printed)
		}
	}
}
