package e2e

import (
	"bytes"
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"image"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"guard/action"
	"guard/internal/testdesk"
)

var guardBinary string

func TestMain(m *testing.M) {
	debug.SetGCPercent(800) // the heap is small, and most of what it gets is pictures
	// The most at once, unless -parallel is given. testdesk.AwaitRoom decides how many do run.
	_ = flag.Set("test.parallel", strconv.Itoa(3*runtime.GOMAXPROCS(0)))
	os.Exit(testdesk.WithGuard(nil, func(binary string) int {
		guardBinary = binary
		return m.Run()
	}))
}

// session is a desktop with a person at it.
type session struct {
	testing.TB
	desk   *testdesk.Desk
	person testdesk.Sitter
	// printed is all that guard has written to its streams.
	printed strings.Builder
}

// newSession is on X11 or, with TEST_DESKTOP=gnome, on GNOME.
func newSession(t testing.TB) *session {
	t.Helper()
	return newSessionOfSize(t, image.Pt(1280, 800))
}

// newX11Session is for a test of X11 itself.
func newX11Session(t testing.TB) *session {
	t.Helper()
	onlyOnX11(t)
	return newSession(t)
}

func onlyOnX11(t testing.TB) {
	t.Helper()
	if testdesk.OnGNOME() {
		t.Skip("it is about X11 itself")
	}
}

// newGNOMESession is for a test of GNOME itself.
func newGNOMESession(t testing.TB) *session {
	t.Helper()
	if !testdesk.OnGNOME() {
		t.Skip("it is about GNOME itself; set TEST_DESKTOP=gnome")
	}
	return newSession(t)
}

func newSessionOfSize(t testing.TB, size image.Point) *session {
	t.Helper()
	if test, ok := t.(*testing.T); ok {
		test.Parallel()
		t.Cleanup(testdesk.AwaitRoom())
	}
	return newSessionOn(t, testdesk.StartChosen, size)
}

func newSessionOn(t testing.TB, start func(image.Point) (*testdesk.Desk, error), size image.Point) *session {
	t.Helper()
	s := &session{TB: t}
	var err error
	s.desk, err = start(size)
	s.must(err)
	t.Cleanup(s.desk.Close)
	s.person, err = s.desk.Seat()
	s.must(err)
	t.Cleanup(s.person.Close)
	t.Cleanup(s.keepEvidence)
	return s
}

// keepEvidence saves the screen of a failed test.
func (s *session) keepEvidence() {
	if s.Failed() {
		s.Logf("%s; guard printed:\n%s", s.person.KeepEvidence(s.Name()), s.printed.String())
	}
}

func (s *session) must(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

func (s *session) await(what string, condition func() bool) {
	s.Helper()
	s.must(testdesk.Await(what, condition))
}

func (s *session) patiently() context.Context {
	ctx, cancel := context.WithTimeout(s.Context(), testdesk.Patience)
	s.Cleanup(cancel)
	return ctx
}

func (s *session) launch(name string, args ...string) *testdesk.Program {
	s.Helper()
	program, err := s.desk.Launch(s.desk.Command(name, args...))
	s.must(err)
	return program
}

// tool runs a program such as xdotool, behind guard's back.
func (s *session) tool(name string, args ...any) string {
	s.Helper()
	out, err := s.desk.Output(name, words(args)...)
	if err != nil {
		s.Fatalf("%s %v: %v\n%s", name, args, err, out)
	}
	return out
}

func words(args []any) []string {
	var all []string
	for _, arg := range args {
		switch arg := arg.(type) {
		case testdesk.Control:
			all = append(all, words([]any{arg.Centre()})...)
		case image.Point:
			all = append(all, strconv.Itoa(arg.X), strconv.Itoa(arg.Y))
		default:
			all = append(all, fmt.Sprint(arg))
		}
	}
	return all
}

func (s *session) find(window, role, name string) testdesk.Control {
	s.Helper()
	control, err := s.desk.Find(testdesk.Wanted{Window: window, Role: role, Name: name})
	s.must(err)
	return control
}

func (s *session) showing(window, role, name string) bool {
	_, ok := s.desk.Lookup(testdesk.Wanted{Window: window, Role: role, Name: name})
	return ok
}

// awaitActive waits for a window to have the keyboard, and returns its id.
func (s *session) awaitActive(title string) (id string) {
	s.Helper()
	s.await("the window "+title+" to be active", func() bool {
		active, err := s.desk.Output("xdotool", "getactivewindow", "getwindowname")
		return err == nil && strings.Contains(active, title)
	})
	return s.tool("xdotool", "getactivewindow")
}

// awaitInCorner is awaitActive for a window that asks to be at 0,0, which on Wayland it cannot.
func (s *session) awaitInCorner(title string) {
	s.Helper()
	if id := s.awaitActive(title); s.desk.IsGNOME() {
		s.tool("xdotool", "windowmove", id, 0, 0)
	}
}

// awaitIdle waits until the active window's program has done what it put off, such as filling its tool bars.
// It goes by the time that the program ran or waited to, so a loaded machine does not pass for rest.
func (s *session) awaitIdle() {
	s.Helper()
	const rest, mostBusy = 700 * time.Millisecond, 100 * time.Millisecond
	stat := "/proc/" + s.tool("xdotool", "getactivewindow", "getwindowpid") + "/schedstat"
	var since time.Time
	var before time.Duration
	_ = testdesk.Await("", func() bool { // an animation on a crowded machine may never pass for rest
		var ran, waited time.Duration
		_, err := fmt.Sscan(s.read(stat), &ran, &waited)
		s.must(err)
		if busy := ran + waited; since.IsZero() || busy-before > mostBusy {
			since, before = time.Now(), busy
		}
		return time.Since(since) > rest
	})
}

func (s *session) write(name, content string) string {
	s.Helper()
	path := filepath.Join(s.desk.Home, name)
	s.must(os.MkdirAll(filepath.Dir(path), 0o700))
	s.must(os.WriteFile(path, []byte(content), 0o600))
	return path
}

func (s *session) setPolicy(text string) {
	s.Helper()
	s.must(testdesk.SetPolicy(s.desk.Getenv("GUARD_HOME"), text))
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

func (s *session) awaitGone(path string) {
	s.Helper()
	s.await(filepath.Base(path)+" to be gone", func() bool { return !exists(path) })
}

func (s *session) awaitContent(path, want string) {
	s.Helper()
	var got []byte
	if testdesk.Await("", func() bool { got, _ = os.ReadFile(path); return string(got) == want }) != nil {
		s.Fatalf("%s holds %q, want %q", filepath.Base(path), got, want)
	}
}

func (s *session) expectKept(path string) {
	s.Helper()
	if !exists(path) {
		s.Fatalf("%s is gone", filepath.Base(path))
	}
}

// run is one guard process.
type run struct {
	*session
	command        *exec.Cmd
	program        *testdesk.Program
	stdout, stderr bytes.Buffer
	outcomes       []action.Outcome
}

func (s *session) start(stdin string, args ...any) *run {
	s.Helper()
	return s.startProgram(guardBinary, stdin, args...)
}

func (s *session) startProgram(binary, stdin string, args ...any) *run {
	s.Helper()
	r := &run{session: s, command: s.desk.Command(binary, words(args)...)}
	r.command.Stdin, r.command.Stdout, r.command.Stderr = strings.NewReader(stdin), &r.stdout, &r.stderr
	var err error
	r.program, err = s.desk.Launch(r.command)
	s.must(err)
	return r
}

// propose starts an action whose endpoint is sure of itself.
func (s *session) propose(args ...any) *run {
	s.Helper()
	return s.start("", append([]any{"act", "--execute", "--json", "--confidence", "0.99"}, args...)...)
}

func (s *session) proposeJSON(format string, args ...any) *run {
	s.Helper()
	return s.start(fmt.Sprintf(format, args...), "act", "--execute", "--json", "--format", "guard")
}

// exits waits for the end, and fails at the sight of an unanswered prompt.
func (r *run) exits(status int) *run {
	r.Helper()
	r.await("guard to exit", func() bool { return r.program.Ended() || r.person.PromptShowing() })
	if !r.program.Ended() {
		r.deny()
		r.Fatalf("%v prompted: %s", r.command.Args[1:], &r.stdout)
	}
	return r.ended(status)
}

func (r *run) ended(status int) *run {
	r.Helper()
	r.await("guard to exit", r.program.Ended)
	r.printed.WriteString(r.stdout.String() + r.stderr.String())
	if got := r.command.ProcessState.ExitCode(); got != status {
		r.Fatalf("%v exited %d, want %d\n%s%s", r.command.Args[1:], got, status, &r.stdout, &r.stderr)
	}
	if slices.Contains(r.command.Args, "--json") {
		for line := range strings.Lines(r.stdout.String()) {
			var outcome action.Outcome
			r.must(json.Unmarshal([]byte(line), &outcome))
			r.outcomes = append(r.outcomes, outcome)
		}
	}
	return r
}

// prompts waits for the prompt, and fails if guard ends without one.
func (r *run) prompts() *run {
	r.Helper()
	r.await("a prompt", func() bool { return r.program.Ended() || r.person.PromptShowing() })
	if r.program.Ended() {
		r.Fatalf("%v did not ask:\n%s%s", r.command.Args[1:], &r.stdout, &r.stderr)
	}
	return r
}

// promptsBriefly is prompts for a card that times out soon, and might come and go between its looks.
func (r *run) promptsBriefly() *run {
	r.Helper()
	_, err := r.person.AwaitPrompt(r.patiently())
	r.must(err)
	return r
}

func (r *run) allow() *run {
	r.Helper()
	r.must(r.prompts().person.Allow(r.patiently()))
	return r
}

func (r *run) deny() *run {
	r.Helper()
	r.must(r.prompts().person.Deny(r.patiently()))
	defer r.outwaitDenials()
	return r.refused(action.UserDenied)
}

func (r *run) refused(reason action.Reason) *run {
	r.Helper()
	r.ended(3)
	if got := r.decisive(); got.Status != action.Refused || got.Reason != reason || got.Delivery != action.NotDelivered {
		r.Fatalf("got %+v, want a refusal as %s with nothing delivered", got, reason)
	}
	return r
}

// decisive is the last step that was not skipped.
func (r *run) decisive() action.Outcome {
	r.Helper()
	for _, outcome := range slices.Backward(r.outcomes) {
		if outcome.Reason != action.Skipped {
			return outcome
		}
	}
	r.Fatalf("no outcome in %q", &r.stdout)
	return action.Outcome{}
}

func (r *run) judged(class action.Class, name string) *run {
	r.Helper()
	if got := r.decisive(); got.Class != class || !strings.Contains(got.Target.Name, name) {
		r.Fatalf("got %+v, want class %s and a target named %q", got, class, name)
	}
	return r
}

// quietly runs an action that must need no prompt.
func (s *session) quietly(args ...any) *run {
	s.Helper()
	return s.propose(args...).exits(0)
}

// approved runs an action that must ask, and allows it.
func (s *session) approved(args ...any) *run {
	s.Helper()
	return s.propose(args...).allow().exits(0)
}

func (s *session) read(path string) string {
	content, _ := os.ReadFile(path)
	return string(content)
}
