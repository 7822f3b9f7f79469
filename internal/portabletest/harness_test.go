//go:build portable

package portabletest

import (
	"bytes"
	"encoding/json"
	"fmt"
	"image"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"guard/action"
	"guard/internal/desktop"
	"guard/internal/desktop/x11"
	"guard/internal/testdesk"
)

var guardBinary string

func TestMain(m *testing.M) {
	_ = os.Setenv("CGO_ENABLED", "1") // the name is valid
	os.Exit(testdesk.WithGuard([]string{"-tags", "portable"}, func(binary string) int {
		guardBinary = binary
		return m.Run()
	}))
}

// session is a desktop with a person at it.
type session struct {
	*testing.T
	desk    *testdesk.Desk
	person  *testdesk.Person
	display *x11.Display
}

func newSession(t *testing.T) *session {
	t.Helper()
	t.Parallel()
	s := &session{T: t}
	var err error
	s.desk, err = testdesk.Start(image.Pt(1280, 800))
	s.must(err)
	t.Cleanup(s.desk.Close)
	s.person, err = testdesk.NewPerson(s.desk.Display)
	s.must(err)
	t.Cleanup(s.person.Close)
	s.display, err = x11.Open(s.desk.Display)
	s.must(err)
	t.Cleanup(s.display.Close)
	t.Cleanup(s.keepEvidence)
	return s
}

// keepEvidence saves the screen of a failed test.
func (s *session) keepEvidence() {
	if s.Failed() {
		s.Log(s.person.KeepEvidence(s.Name()))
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

func (s *session) write(path, content string) {
	s.Helper()
	s.must(os.MkdirAll(filepath.Dir(path), 0o700))
	s.must(os.WriteFile(path, []byte(content), 0o600))
}

// tool runs a program such as xdotool, behind guard's back.
func (s *session) tool(name string, args ...string) {
	s.Helper()
	if out, err := s.desk.Command(name, args...).CombinedOutput(); err != nil {
		s.Fatalf("%s %v: %v\n%s", name, args, err, out)
	}
}

func (s *session) focused() desktop.Window {
	window, _ := s.display.FocusWindow() // an error means that it has just gone
	return window
}

func (s *session) awaitFocus(title string) (window desktop.Window) {
	s.Helper()
	s.await(title+" to have the focus", func() bool { window = s.focused(); return window.Title == title })
	return window
}

// dialog is a zenity dialog whose default button, Delete, removes file.
type dialog struct {
	*session
	program *testdesk.Program
	file    string
	window  desktop.Window
	delete  image.Point
}

func (s *session) question(title string) *dialog {
	s.Helper()
	d := &dialog{session: s, file: filepath.Join(s.desk.Home, title+".txt")}
	s.write(d.file, "precious")
	var err error
	d.program, err = s.desk.Launch(s.desk.Command("sh", "-c", `zenity "$@" && rm "$0"`, d.file,
		"--question", "--title", title, "--text", "Permanently delete report-2026.txt?", "--ok-label", "Delete", "--cancel-label", "Cancel"))
	s.must(err)
	d.window = s.awaitFocus(title)
	d.delete = d.findDelete()
	return d
}

func (d *dialog) findDelete() image.Point {
	d.Helper()
	button, err := d.desk.Find(testdesk.Wanted{Window: d.window.Title, Role: "push button", Name: "Delete"})
	d.must(err)
	d.await("Delete to have the focus", button.Focused)
	return button.Centre()
}

// moveAside takes the dialog from under the prompt, which opens in the middle.
func (d *dialog) moveAside() *dialog {
	d.Helper()
	d.tool("xdotool", "windowmove", "--sync", fmt.Sprint(d.window.ID), "20", "40")
	d.delete = d.findDelete()
	return d
}

func (d *dialog) fileExists() bool {
	_, err := os.Lstat(d.file)
	return err == nil
}

func (d *dialog) expectDeleted() {
	d.Helper()
	d.await("the file to go", func() bool { return !d.fileExists() })
}

// expectUntouched cancels the dialog, so that any input sent before has had its effect.
func (d *dialog) expectUntouched() {
	d.Helper()
	if d.program.Ended() {
		d.Fatal("the dialog was answered")
	}
	d.tool("xdotool", "windowactivate", "--sync", fmt.Sprint(d.window.ID), "key", "Escape")
	d.await("the dialog to close", d.program.Ended)
	if !d.fileExists() {
		d.Fatal("the file is gone")
	}
}

// run is one guard process.
type run struct {
	*session
	command        *exec.Cmd
	program        *testdesk.Program
	stdout, stderr bytes.Buffer
}

func (s *session) prepare(args ...any) *run {
	r := &run{session: s, command: s.desk.Command(guardBinary, "act", "--execute", "--json", "--confidence", "0.99")}
	for _, arg := range args {
		if point, ok := arg.(image.Point); ok {
			r.command.Args = append(r.command.Args, fmt.Sprint(point.X), fmt.Sprint(point.Y))
		} else {
			r.command.Args = append(r.command.Args, fmt.Sprint(arg))
		}
	}
	r.command.Stdout, r.command.Stderr = &r.stdout, &r.stderr
	return r
}

func (r *run) with(variable string) *run {
	r.command.Env = append(r.command.Env, variable)
	return r
}

func (r *run) start() *run {
	r.Helper()
	var err error
	r.program, err = r.desk.Launch(r.command)
	r.must(err)
	return r
}

func (s *session) propose(args ...any) *run {
	s.Helper()
	return s.prepare(args...).start()
}

// prompts waits for the prompt, and fails if guard ends without one.
func (r *run) prompts() *prompt {
	r.Helper()
	r.await("a prompt", func() bool { return r.program.Ended() || r.focused().Title == promptName })
	if r.program.Ended() {
		r.Fatalf("guard did not ask:\n%s%s", &r.stdout, &r.stderr)
	}
	return r.awaitPrompt()
}

// exits gives the last outcome. Standard error may hold only guard's one line on why it stopped.
func (r *run) exits(status int) (last action.Outcome) {
	r.Helper()
	r.await("guard to exit", r.program.Ended)
	noise := r.stderr.String()
	if status != 0 && strings.HasPrefix(noise, "guard: ") {
		_, noise, _ = strings.Cut(noise, "\n")
	}
	if got := r.command.ProcessState.ExitCode(); got != status || noise != "" {
		r.Fatalf("guard exited %d, want %d\nstdout: %sstderr: %s", got, status, &r.stdout, &r.stderr)
	}
	for line := range strings.Lines(r.stdout.String()) {
		r.must(json.Unmarshal([]byte(line), &last))
	}
	return last
}

func (r *run) refused(reason action.Reason) action.Outcome {
	r.Helper()
	got := r.exits(3)
	if got.Reason != reason || got.Delivery != action.NotDelivered {
		r.Fatalf("got %+v, want a refusal as %s with nothing delivered", got, reason)
	}
	return got
}
