package e2e

import (
	"bufio"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"guard/action"
	"guard/internal/testdesk"
)

func (s *session) reviewer() *workshop {
	return &workshop{TB: s.TB, dir: s.desk.Home, home: s.desk.Getenv("GUARD_HOME"), env: s.desk.Env}
}

// audit checks what a command of guard audit prints.
func (w *workshop) audit(args string, wanted ...string) string {
	w.Helper()
	got := w.guard("", strings.Fields("audit "+args)...)
	for _, text := range wanted {
		if got.status != 0 || !strings.Contains(got.stdout, text) {
			w.Errorf("audit %s lacks %q: %.2000v", args, text, got)
		}
	}
	return got.stdout
}

func TestAHaltedAgentsBatchesShareRows(t *testing.T) {
	s := newSession(t)
	s.tool(guardBinary, "halt")
	batch := func(n int) string {
		var steps []string
		for i := range 10 {
			steps = append(steps, fmt.Sprintf(`{"op":"click","x":%d,"y":%d},{"op":"type","text":%q}`, n, i, strings.Repeat("a", n+i+1)))
		}
		return "[" + strings.Join(steps, ",") + "]\n"
	}
	for n := range 5 {
		s.proposeJSON("%s", batch(n)).ended(3)
	}

	// A stream that is killed has lost none of what it answered.
	stream := s.desk.Command(guardBinary, "act", "--execute", "--format", "anthropic")
	calls, err := stream.StdinPipe()
	s.must(err)
	replies, err := stream.StdoutPipe()
	s.must(err)
	s.must(stream.Start())
	for n, lines := 0, bufio.NewReader(replies); n < 20; n++ {
		const click = `{"type":"tool_use","id":"t%d","name":"computer","input":{"action":"left_click","coordinate":[%d,9]}}`
		fmt.Fprintf(calls, "["+click+","+click+"]\n", 2*n, n, 2*n+1, n+50)
		_, err := lines.ReadString('\n')
		s.must(err)
	}
	s.must(stream.Process.Kill())
	_ = stream.Wait() // it was killed

	w, attempts := s.reviewer(), map[action.Reason]int64{}
	rows := w.log()
	for _, row := range rows[1:] {
		attempts[row.Reason] += row.Count
	}
	if len(rows) > 8 || attempts[action.Halted] != 25 || attempts[action.Skipped] != 115 {
		t.Errorf("%d rows for %v", len(rows), attempts)
	}
	w.audit("stats", "140 actions", "skipped 115, halted 25")
	w.audit("verify", "The log verifies")
}

func TestEveryReaderShowsACount(t *testing.T) {
	w := newWorkshop(t)
	w.write(filepath.Join(w.home, "policy.toml"), `mode = "auto"`)
	w.guard("", "shell", "-c", "ls")
	feed, err := os.Create(filepath.Join(w.dir, "feed"))
	if err != nil {
		t.Fatal(err)
	}
	defer feed.Close()
	tail := w.command("audit", "tail", "--follow", "--cursor", "start")
	if tail.Stdout = feed; tail.Start() != nil {
		t.Fatal("cannot start the tail")
	}
	defer func() { _, _ = tail.Process.Kill(), tail.Wait() }()
	type line struct {
		Event, Reason string
		Seq, Count    int64
	}
	ships := func(want line) {
		t.Helper()
		err := testdesk.Await(fmt.Sprint(want), func() bool {
			shipped, _ := os.ReadFile(feed.Name())
			return slices.ContainsFunc(strings.Split(string(shipped), "\n"), func(text string) bool {
				var got line
				return json.Unmarshal([]byte(text), &got) == nil && got == want
			})
		})
		if err != nil {
			t.Fatal(err)
		}
	}

	for range 7 {
		w.expectEnd("rm", w.guard("", "shell", "-c", "rm a"), 3, "approval_needed")
	}
	w.guard("", "shell", "-c", "rm b")
	readers := func() {
		t.Helper()
		w.audit("list --reason approval_needed", "refused (approval_needed) ×7", "refused (approval_needed)  ")
		w.audit("show 2", "7 times in all")
		w.audit("stats --class delete", "8 actions", "8, of which 0 sent")
		w.audit("export", `"count":7,"last":"`)
		w.audit("export --format csv", "message,count,last", ",7,20")
		w.audit("report", `"count":7`, `"refused":8`)
		w.audit("tail --json=false", "×7")
	}
	readers()
	ships(line{"counting", "approval_needed", 0, 7})
	w.audit("verify", "Not in the chain until the next action")

	w.guard("", "shell", "-c", "ls")
	readers()
	ships(line{"repeat", "approval_needed", 7, 7})
	if got := w.audit("verify", "4 actions, in rows 1 to 9"); strings.Contains(got, "Not in the chain") {
		t.Error(got)
	}
}

func TestTheLogDoesNotSayThatGuardRanWhatItOnlyAllowed(t *testing.T) {
	s := newSession(t)
	w := s.reviewer()
	s.grantMandate("claude-code", "--command", "rm x")
	s.start(hookEvent("Bash", map[string]any{"command": "rm x"}), "hook", "claude-code").exits(0)

	socket := filepath.Join(s.desk.Home, "host", "guard.sock")
	host := s.start("", "serve", "--dir", filepath.Dir(socket))
	s.await("the host", func() bool { return exists(socket) })
	client := *w
	client.env = append(slices.Clone(w.env), "GUARD_SOCKET="+socket)
	client.expectEnd("through a host", client.guard(hookEvent("Bash", map[string]any{"command": "ls"}), "hook", "claude-code"), 0, "")
	s.must(host.command.Process.Signal(os.Interrupt))
	if host.ended(0); host.stderr.Len() > 0 {
		t.Errorf("the host complained: %s", &host.stderr)
	}

	rows := s.loggedUnder(action.Shell)
	if len(rows) != 2 {
		t.Fatalf("logged %+v", rows)
	}
	for _, row := range rows {
		if row.Status != action.Allowed || row.Delivery != action.LeftToAgent || !strings.Contains(row.Message, "did not run it") {
			t.Errorf("logged %+v", row)
		}
	}
	w.audit("list --status allowed --delivery left_to_agent", "allowed (mandate)")
	w.audit("list --status executed --class delete", "No action matches")
	w.audit(fmt.Sprint("show ", rows[0].ID), "guard did not run it, and does not know whether the agent did")
	w.audit("stats", "1, of which 0 sent; 1 allowed, and left to the agent to run", "left_to_agent 2")
}

func TestAttemptsOnALockedScreenShareRows(t *testing.T) {
	s := newSession(t)
	s.whileLocked(func() {
		for n := range 3 {
			s.propose("click", 10+n, 10).refused(action.ScreenLocked)
			s.guardShell("rm x").ended(3).says("screen_locked")
		}
	})
	if rows := s.loggedEntries(); len(rows) != 2 || rows[0].Count != 3 || rows[1].Count != 3 {
		t.Errorf("logged %+v", rows)
	}
}
