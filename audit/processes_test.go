package audit_test

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strconv"
	"testing"

	"guard/action"
	"guard/audit"
)

const actionsPerWriter = 10

// TestMain lets the test binary stand in for another guard process.
func TestMain(m *testing.M) {
	var err error
	switch os.Getenv("AUDIT_TEST_ROLE") {
	case "writer":
		err = writeWhenReleased(os.Args[1], os.Args[2])
	case "victim":
		err = beginAndHang(os.Args[1])
	default:
		os.Exit(m.Run())
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func logOneAction(path string, intent audit.Intent) error {
	log, err := audit.Open(path)
	if err != nil {
		return err
	}
	id, err := log.Begin(context.Background(), intent)
	if err == nil {
		err = log.Finish(context.Background(), id, audit.Result{Status: action.Executed, Message: intent.Agent})
	}
	return errors.Join(err, log.Close())
}

func readyAndWait() error {
	fmt.Println("ready")
	_, err := io.ReadAll(os.Stdin)
	return err
}

func writeWhenReleased(path, agent string) error {
	err := readyAndWait()
	for i := 0; i < actionsPerWriter && err == nil; i++ {
		err = logOneAction(path, audit.Intent{Agent: agent})
	}
	return err
}

func beginAndHang(path string) error {
	log, err := audit.Open(path)
	if err != nil {
		return err
	}
	if _, err := log.Begin(context.Background(), deletion); err != nil {
		return err
	}
	return readyAndWait()
}

// start returns once the process is ready; closing release lets it go on.
func start(t *testing.T, role string, args ...string) (cmd *exec.Cmd, release io.Closer) {
	t.Helper()
	cmd = exec.CommandContext(t.Context(), os.Args[0], args...)
	cmd.Env, cmd.Stderr = append(os.Environ(), "AUDIT_TEST_ROLE="+role), os.Stderr
	stdin, err := cmd.StdinPipe()
	check(t, err)
	stdout, err := cmd.StdoutPipe()
	check(t, err)
	check(t, cmd.Start())
	_, err = bufio.NewReader(stdout).ReadString('\n')
	check(t, err)
	return cmd, stdin
}

func TestEightProcessesCreateAndShareOneChain(t *testing.T) {
	const writers = 8
	path := newPath(t)
	running := map[*exec.Cmd]io.Closer{}
	for i := range writers {
		cmd, release := start(t, "writer", path, strconv.Itoa(i))
		running[cmd] = release
	}
	for _, release := range running {
		check(t, release.Close())
	}
	for cmd := range running {
		check(t, cmd.Wait())
	}
	log := mustOpen(t, path)
	check(t, log.Verify(t.Context()))
	entries := list(t, log, 0)
	if len(entries) != writers*actionsPerWriter {
		t.Fatalf("got %d entries", len(entries))
	}
	for i, e := range entries {
		if e.ID != int64(i+1) || e.Message != e.Agent {
			t.Errorf("entry %d has id %d, the intent of %q and the outcome of %q", i+1, e.ID, e.Agent, e.Message)
		}
	}
}

func TestIntentSurvivesAKill(t *testing.T) {
	path := newPath(t)
	cmd, _ := start(t, "victim", path)
	check(t, cmd.Process.Kill())
	if cmd.Wait() == nil {
		t.Fatal("the process ended by itself")
	}
	log := mustOpen(t, path)
	check(t, log.Verify(t.Context()))
	if got := list(t, log, 0); len(got) != 1 || got[0].Delivery != action.DeliveryUncertain {
		t.Errorf("got %+v", got)
	}
}
