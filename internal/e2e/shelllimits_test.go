package e2e

import (
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"guard/action"
	"guard/internal/testdesk"
)

// crowd has 300 processes at once, until each has read a byte from the pipe named gate.
const crowd = `seq 300 | xargs -P 0 -I{} head -c 1 gate`

func (w *workshop) expectLastRow(status action.Status, reason action.Reason, message string) {
	w.Helper()
	rows := w.log()
	if row := rows[len(rows)-1]; row.Status != status || row.Reason != reason || !strings.Contains(row.Message, message) {
		w.Errorf("logged %+v", row)
	}
}

func TestAnUnaskedCommandCannotTakeAllTheMemory(t *testing.T) {
	w := newWorkshop(t)
	// The outer limit spares the machine if guard's fails.
	command := exec.Command("bash", "-c", `ulimit -v 6000000; exec "$0" shell -c 'tail /dev/zero'`, guardBinary)
	command.Env = w.env
	if said, _ := command.CombinedOutput(); command.ProcessState.ExitCode() != 3 || !strings.Contains(string(said), "limit of memory") {
		t.Errorf("%v: %s", command.ProcessState, said)
	}
	w.expectLastRow(action.Refused, action.OverLimit, "limit of memory")
	w.expectEnd("the hook", w.guard(hookEvent("Bash", map[string]any{"command": "tail /dev/zero"}), "hook", "claude-code"), 2, "no_prompter")
}

func TestOnlyAPersonLiftsACommandsLimits(t *testing.T) {
	s := newSession(t)
	w, pipe := s.reviewer(), filepath.Join(s.desk.Home, "gate")
	s.must(syscall.Mkfifo(pipe, 0o600))
	socket := filepath.Join(s.desk.Home, "host", "guard.sock")
	s.start("", "serve", "--dir", filepath.Dir(socket))
	s.await("the host", func() bool { return exists(socket) })

	for _, env := range [][]string{slices.Clone(s.desk.Env), append(slices.Clone(s.desk.Env), "GUARD_SOCKET="+socket)} {
		s.desk.Env = slices.Concat(env, []string{"GUARD_LIMITS=off"}) // which counts only in a command's text
		s.guardShell(crowd).exits(3).says("limit of processes (256)")
		w.expectLastRow(action.Refused, action.OverLimit, "limit of processes (256)")

		r := s.guardShell("GUARD_LIMITS=off " + crowd).allow()
		s.await("all the processes", func() bool { return len(s.descendants(r.program.PID)) > 300 })
		gate, err := os.OpenFile(pipe, os.O_RDWR, 0)
		s.must(err)
		_, err = gate.Write(make([]byte, 300))
		s.must(err)
		if r.ended(0); r.stdout.Len() != 300 {
			t.Errorf("it printed %d bytes", r.stdout.Len())
		}
		gate.Close()

		if r := s.guardShell("no-such-program").allow().ended(127); strings.Contains(r.stderr.String(), "guard") {
			t.Errorf("it said %q", &r.stderr)
		}
		w.expectLastRow(action.Failed, "", "could not be found or started")
	}
}

// descendants come a generation at a time.
func (s *session) descendants(pid int) (found []int) {
	children := map[string][]int{}
	for line := range strings.Lines(s.tool("ps", "-eo", "ppid=,pid=")) {
		child, _ := strconv.Atoi(strings.Fields(line)[1])
		children[strings.Fields(line)[0]] = append(children[strings.Fields(line)[0]], child)
	}
	found = children[strconv.Itoa(pid)]
	for i := 0; i < len(found); i++ {
		found = append(found, children[strconv.Itoa(found[i])]...)
	}
	return found
}

func TestKillingOneOfGuardsProcessesSetsNoCommandFree(t *testing.T) {
	s := newSession(t)
	s.writeProgram("ticker", tickerScript)
	const command, reaper, keeper = tickingCommand + "; sleep 1000", 0, 1
	s.grantCommand(command)

	r := s.guardShell(command)
	s.awaitTicking()
	s.must(syscall.Kill(s.descendants(r.program.PID)[keeper], syscall.SIGKILL))
	if r.ended(1); !s.tickersGone() {
		t.Fatal("the command outlived its keeper")
	}

	r = s.guardShell(command)
	s.awaitTicking()
	s.must(syscall.Kill(s.descendants(r.program.PID)[reaper], syscall.SIGKILL))
	s.tool(guardBinary, "halt")
	r.ended(3).says("halted")
	s.await("the tickers to end", s.tickersGone)
}

func TestAProgramThatAppearsAfterTheCheckDoesNotRunUnasked(t *testing.T) {
	w := newWorkshop(t)
	w.env = append(w.env, "PATH="+w.dir+"/bin:/usr/bin:/bin")
	printed, err := os.Create(filepath.Join(w.dir, "printed"))
	if err != nil {
		t.Fatal(err)
	}
	defer printed.Close()
	command := w.command("shell", "-c", "echo begun; head -c 1; basename a/real")
	command.Stdout = printed
	input, err := command.StdinPipe()
	if err != nil || command.Start() != nil {
		t.Fatal("cannot start guard")
	}
	output := func() string { content, _ := os.ReadFile(printed.Name()); return string(content) }
	waited := testdesk.Await("the command to begin", func() bool { return output() != "" })
	w.write("bin/basename", "#!/bin/sh\necho swapped")
	_, _ = io.WriteString(input, "-")
	if err := command.Wait(); err != nil || waited != nil || output() != "begun\n-real\n" {
		t.Errorf("%v, %v: %q", err, waited, output())
	}
	if got := w.guard("", "shell", "-c", "which basename; echo $PATH").stdout; got != w.dir+"/bin/basename\n"+w.dir+"/bin:/usr/bin:/bin\n" {
		t.Errorf("PATH is shown as %q", got)
	}
}
