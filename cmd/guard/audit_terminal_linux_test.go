package main

import (
	"bufio"
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"guard/internal/testlog"
)

// onTerminal runs a shell command on a pseudo-terminal.
func (h auditHome) onTerminal(line string) *exec.Cmd {
	command := exec.CommandContext(h.Context(), "script", "--quiet", "--return", "--command", line, "/dev/null")
	command.Env, command.Dir = h.command().Env, h.dir
	command.Env = append(command.Env, "SHELL=/bin/sh")
	return command
}

func TestAuditShowsProgressOnATerminal(t *testing.T) {
	h := newAuditHome(t, slices.Collect(testlog.Busy(1200, time.Now()))...)
	// The export stalls on this pipe until it is read, which makes it long work on any machine.
	auditMust(t, syscall.Mkfifo(filepath.Join(h.dir, "slow"), 0o600))
	command := h.onTerminal("guard audit export -o slow")
	terminal, err := command.StdoutPipe()
	auditMust(t, errors.Join(err, command.Start()))
	slow, err := os.Open(filepath.Join(h.dir, "slow"))
	auditMust(t, err)
	defer slow.Close()
	defer time.AfterFunc(2*time.Minute, func() { _ = command.Process.Kill() }).Stop()
	screen := bufio.NewReader(terminal)
	shown, _ := screen.ReadString('%')
	exported, _ := io.ReadAll(slow)
	rest, _ := io.ReadAll(screen)
	auditMust(t, command.Wait())
	if !strings.Contains(shown, "reading the log: 0%") || !strings.HasSuffix(string(rest), "\r\x1b[K") || strings.Count(string(exported), "\n") != 1200 {
		t.Errorf("the terminal got %q and %q", shown, rest)
	}
}

func TestAuditSuitsAPersonAtATerminal(t *testing.T) {
	h := newAuditHome(t, auditNight()...)
	out, err := h.onTerminal("guard audit tail -n 3 && guard audit report").Output()
	for _, want := range []string{"DELIVERY", "begun", "type 41 characters", "Wrote guard-report.html"} {
		if err != nil || !strings.Contains(string(out), want) || !strings.Contains(h.files()["guard-report.html"], "report.txt") {
			t.Errorf("no %q in %s, or no report: %v", want, out, err)
		}
	}
}
