package e2e

import (
	"bytes"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/gofrs/flock"

	"guard/audit"
)

// workshop is a folder and a home for guard, with no display.
type workshop struct {
	testing.TB
	dir, home string
	env       []string
}

func newWorkshop(t testing.TB) *workshop {
	onlyOnX11(t) // it needs no desktop, so once is enough
	if test, ok := t.(*testing.T); ok {
		test.Parallel()
	}
	w := &workshop{TB: t, dir: t.TempDir(), home: t.TempDir()}
	w.env = []string{"PATH=/usr/bin:/bin", "LANG=C.UTF-8", "HOME=" + w.dir, "GUARD_HOME=" + w.home}
	return w
}

func (w *workshop) write(name, content string) string {
	w.Helper()
	path := name
	if !filepath.IsAbs(name) {
		path = filepath.Join(w.dir, name)
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		w.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(content), 0o700); err != nil {
		w.Fatal(err)
	}
	return path
}

// streamsAndStatus is all that a caller gets from a program.
type streamsAndStatus struct {
	stdout, stderr string
	status         int
}

func (w *workshop) command(args ...string) *exec.Cmd {
	command := exec.Command(guardBinary, args...)
	command.Dir, command.Env = w.dir, slices.Clone(w.env)
	return command
}

func (w *workshop) guard(stdin string, args ...string) streamsAndStatus {
	w.Helper()
	var stdout, stderr bytes.Buffer
	command := w.command(args...)
	command.Stdin, command.Stdout, command.Stderr = strings.NewReader(stdin), &stdout, &stderr
	if err := command.Run(); command.ProcessState == nil {
		w.Fatal(err)
	}
	return streamsAndStatus{stdout.String(), stderr.String(), command.ProcessState.ExitCode()}
}

// expectEnd checks that guard printed nothing but its reason.
func (w *workshop) expectEnd(what string, got streamsAndStatus, status int, reason string) {
	w.Helper()
	if got.status != status || got.stdout != "" || !strings.Contains(got.stderr, reason) || (got.stderr == "") != (reason == "") {
		w.Errorf("%.100q: got %+v, want status %d and the reason %q", what, got, status, reason)
	}
}

func (w *workshop) log() (rows []audit.Entry) {
	w.Helper()
	for listing := json.NewDecoder(strings.NewReader(w.guard("", "audit", "list", "--json").stdout)); listing.More(); {
		rows = append(rows, audit.Entry{})
		if err := listing.Decode(&rows[len(rows)-1]); err != nil {
			w.Fatal(err)
		}
	}
	return rows
}

func (s *session) guardShell(command string) *run {
	s.Helper()
	return s.start("", "shell", "-c", command)
}

// says checks guard's reason, once it has ended.
func (r *run) says(reason string) {
	r.Helper()
	if !strings.Contains(r.stderr.String(), reason) {
		r.Fatalf("%v said %q, want %q", r.command.Args[1:], &r.stderr, reason)
	}
}

func (r *run) denyCommand(status int) {
	r.Helper()
	r.must(r.prompts().person.Deny(r.patiently()))
	r.ended(status).says("user_denied")
}

func (s *session) grantCommand(command string) {
	s.Helper()
	s.grantMandate(ownAgentName(), "--command", command)
}

func (s *session) writeProgram(name, script string) {
	s.Helper()
	s.must(os.Chmod(s.write(name, "#!/bin/sh\n"+script), 0o700))
}

// tickerScript appends to a file every 50 ms, deaf to every signal that it can
// ignore. It and its children hold a lock on that file while they live.
const tickerScript = `trap '' TERM HUP INT
exec 9>>"$1" >/dev/null 2>&1 </dev/null
flock 9
while [ -e "$1" ]; do echo tick >&9; sleep 0.05; done
`

// tickingCommand starts tickers in the background, and in a session of their own with no parent.
const tickingCommand = `./ticker a & setsid -f ./ticker b`

func (s *session) tickerFiles() []string {
	return []string{filepath.Join(s.desk.Home, "a"), filepath.Join(s.desk.Home, "b")}
}

func (s *session) awaitTicking() {
	s.Helper()
	for _, file := range s.tickerFiles() {
		before := len(s.read(file))
		s.await("a ticker to write", func() bool { return len(s.read(file)) > before })
	}
}

// tickersGone is true once no process of any ticker is left.
func (s *session) tickersGone() bool {
	return !slices.ContainsFunc(s.tickerFiles(), func(file string) bool {
		lock := flock.New(file)
		defer lock.Close()
		free, err := lock.TryLock()
		s.must(err)
		return !free
	})
}
