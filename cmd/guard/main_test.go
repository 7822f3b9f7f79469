package main

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"guard/audit/review"
	"guard/internal/testdesk"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"guard": func() { os.Exit(run()) }})
}

// These scripts run with no display.
func TestScripts(t *testing.T) {
	screens, err := filepath.Abs("../../testdata/screens")
	if err != nil {
		t.Fatal(err)
	}
	testscript.Run(t, testscript.Params{
		Dir: "testdata",
		Setup: func(env *testscript.Env) error {
			env.Setenv("GUARD_HOME", filepath.Join(env.WorkDir, "home"))
			env.Setenv("HOME", filepath.Join(env.WorkDir, "user"))
			env.Setenv("SCREENS", screens)
			env.Setenv("DBUS_SESSION_BUS_ADDRESS", "unix:path="+filepath.Join(env.WorkDir, "no-bus"))
			env.Setenv("LANG", "C.UTF-8")
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"exits": exits, "accepted": accepted},
	})
}

// exits STATUS COMMAND... runs a command and checks its exit status.
func exits(ts *testscript.TestScript, _ bool, args []string) {
	status := 0
	if err := ts.Exec(args[1], args[2:]...); err != nil {
		status = -1
		if exit, ok := errors.AsType[*exec.ExitError](err); ok {
			status = exit.ExitCode()
		}
	}
	if strconv.Itoa(status) != args[0] {
		ts.Fatalf("exit status %d, want %s", status, args[0])
	}
}

// accepted FILE makes that the policy, as if a person had accepted it.
func accepted(ts *testscript.TestScript, _ bool, args []string) {
	ts.Check(testdesk.SetPolicy(ts.Getenv("GUARD_HOME"), ts.ReadFile(args[0])))
}

func TestTheProgramHoldsNoSimulatedPerson(t *testing.T) {
	list := exec.Command("go", "list", "-deps", ".")
	list.Stderr = os.Stderr
	packages, err := list.Output()
	if err != nil || !strings.Contains(string(packages), "guard/gate\n") || strings.Contains(string(packages), "testdesk") {
		t.Fatalf("%v:\n%s", err, packages)
	}
}

func TestJSONOutputCannotDriveATerminal(t *testing.T) {
	var out strings.Builder
	if err := review.WriteJSON(&out, "é\x1b\u009b\u202e"); err != nil || out.String() != `"é\u001b\u009b\u202e"`+"\n" {
		t.Errorf("got %q, %v", &out, err)
	}
}
