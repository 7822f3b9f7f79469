package main

import (
	"bufio"
	"bytes"
	"database/sql"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"guard/action"
	"guard/audit"
	"guard/internal/testlog"
)

type shippedLine struct {
	Cursor, Desktop, Log, Event, Agent, Status string
	Seq, ID, Missed                            int64
}

func (h auditHome) tamper(statement string) {
	h.Helper()
	db, err := sql.Open("sqlite", h.database)
	auditMust(h, err)
	_, err = db.Exec(statement)
	auditMust(h, errors.Join(err, db.Close()))
}

func (h auditHome) files() map[string]string {
	files := map[string]string{}
	entries, err := os.ReadDir(h.dir)
	auditMust(h, err)
	for _, entry := range entries {
		content, err := os.ReadFile(filepath.Join(h.dir, entry.Name()))
		auditMust(h, err)
		files[entry.Name()] = string(content)
	}
	return files
}

// follow starts a tail. next takes lines from it, and stop ends it and returns the rest.
func (h auditHome) follow(args ...string) (next func(int) []shippedLine, stop func() []shippedLine) {
	command := h.command(append([]string{"tail", "--follow"}, args...)...)
	pipe, err := command.StdoutPipe()
	auditMust(h, errors.Join(err, command.Start()))
	watchdog := time.AfterFunc(2*time.Minute, func() { _ = command.Process.Kill() })
	out := bufio.NewScanner(pipe)
	next = func(count int) (lines []shippedLine) {
		for len(lines) != count && out.Scan() {
			lines = append(lines, auditLines[shippedLine](h.T, out.Text())...)
		}
		return lines
	}
	return next, func() []shippedLine {
		auditMust(h, command.Process.Signal(syscall.SIGTERM))
		rest := next(-1)
		auditMust(h, command.Wait())
		watchdog.Stop()
		return rest
	}
}

func TestAuditTailHasNoGapOrRepeat(t *testing.T) {
	h := newAuditHome(t)
	next, stop := h.follow("--cursor-file", "cursor", "--desktop", "desk-1")
	log, err := audit.Open(h.database)
	auditMust(t, err)
	defer log.Close()
	late, err := log.Begin(t.Context(), audit.Intent{Agent: "slow"})
	auditMust(t, err)
	h.record(2)
	lines := slices.Concat(next(5), stop())

	h.record(300)
	auditMust(t, log.Finish(t.Context(), late, audit.Result{Status: action.Executed}))
	next, stop = h.follow("--cursor-file", "cursor", "--desktop", "desk-1")
	lines = slices.Concat(lines, next(1), stop())
	h.record(1)
	lines = append(lines, auditLines[shippedLine](t, h.exits(0, "tail", "--cursor-file", "cursor", "--desktop", "desk-1"))...)

	h.record(1)
	h.says(0, "prune --before now --cursor-file cursor", "Pruned 304 actions")
	next, stop = h.follow("--cursor", lines[len(lines)-1].Cursor, "--desktop", "desk-1")
	lines = append(lines, next(5)...)
	h.record(1)
	lines = slices.Concat(lines, next(2), stop())

	for i, line := range lines {
		if line.Seq != int64(i+1) || line.Missed != 0 || line.Desktop != "desk-1" || line.Log != lines[0].Log || (line.Status != "") != (line.Event == "outcome") {
			t.Fatalf("line %d is %+v", i+1, line)
		}
	}
	if ended := lines[605]; len(lines) != 615 || ended.ID != late || ended.Agent != "slow" || ended.Status != "executed" || lines[611].Event != "prune" {
		t.Errorf("%d lines, and the late result is %+v", len(lines), ended)
	}
	h.says(0, "tail --cursor "+lines[9].Cursor, `"missed":598`, "rows 11 to 608 were pruned")
	h.says(0, "tail --json=false -n 1", "DELIVERY 307 ")
	h.tamper(`DELETE FROM log WHERE seq = 615`)
	h.says(1, "tail --cursor "+lines[614].Cursor, "does not fit the cursor", "cut off")
}

func TestAuditTailPrintsNothingThatItWouldRepeat(t *testing.T) {
	h := newAuditHome(t)
	h.record(1)
	if out := h.exits(1, "tail", "--cursor-file", "no/such/cursor"); strings.Contains(out, "later") {
		t.Errorf("with nowhere to keep its place, it printed %s", out)
	}
}

func TestAuditPruneSaysWhatACursorHoldsBack(t *testing.T) {
	h := newAuditHome(t)
	h.record(1)
	h.says(0, "prune --before now --cursor-file cursor", "Nothing to prune", "yet to print them: 2 old rows")
	h.exits(0, "tail", "--cursor-file", "cursor")
	h.record(2)
	h.says(0, "prune --before now --cursor-file cursor", "Pruned 1 action ", "yet to print them: 4 old rows")
}

func TestAuditVerifyAgainstKeptCheckpoints(t *testing.T) {
	h := newAuditHome(t)
	h.record(2)
	h.says(0, "verify --save kept", "2 actions, in rows 1 to 4", "checkpoint beside it, of row 4")
	h.record(1)
	last := auditLines[auditVerdict](t, h.exits(0, "verify", "--json", "--save", "kept", "--checkpoint", "kept"))[0].Checkpoint
	kept := h.files()["kept"]
	auditMust(t, os.WriteFile(filepath.Join(h.dir, "mailed"), []byte("\ufeff"+strings.ToUpper(strings.ReplaceAll(kept, "\n", "\r\n"))), 0o600))
	h.says(0, "verify --checkpoint mailed", "given checkpoint, of row 6")

	h.tamper(`DELETE FROM log WHERE seq > 4`)
	h.says(1, "verify --json --save kept", `"verified":false`, "row 5 is missing", "audit.checkpoint")
	h.says(1, "prune --before now", "nothing was pruned", "row 5 is missing")
	h.says(1, "report", "row 5 is missing", "</html>")
	auditMust(t, os.Remove(filepath.Join(h.dir, "audit.checkpoint")))
	h.says(0, "verify", "no checkpoint")
	h.says(1, "verify --checkpoint kept", "row 5 is missing")
	h.says(1, "verify --checkpoint "+last, "row 5 is missing")
	if h.files()["kept"] != kept {
		t.Error("a log that does not verify gave a checkpoint")
	}
}

func TestAuditPruneErasesTheBytes(t *testing.T) {
	end := time.Date(2026, 3, 2, 0, 0, 0, 0, time.UTC).Add(100 * testlog.Pace)
	entries := slices.Collect(testlog.Busy(1000, end))
	for i := range entries[:900] {
		entries[i].Window, entries[i].Run = "kanarie window", fmt.Sprint("kanarie-", i)
	}
	h := newAuditHome(t, entries...)
	before, rest := h.files(), h.exits(0, "export", "--limit", "100")
	h.says(0, "prune --before 2026-03-02 --dry-run", "Would prune 900 actions")
	h.says(0, "prune --before 2026-03-01", "Nothing to prune")
	if !strings.Contains(before["audit.db"], "kanarie") || !reflect.DeepEqual(h.files(), before) {
		t.Fatal("the canary cannot be seen, or the log changed")
	}
	// An open connection keeps the journal from being removed.
	log, err := audit.Open(h.database)
	auditMust(t, err)
	defer log.Close()
	h.says(0, "prune --before 2026-03-02", "Pruned 900 actions")
	after := h.files()
	for name, content := range after {
		if strings.Contains(content, "kanarie") || len(content) > len(before["audit.db"])/4 {
			t.Errorf("%s has %d bytes, or the canary", name, len(content))
		}
	}
	if kept := h.exits(0, "export"); !strings.HasPrefix(kept, rest) || after["audit.db-shm"] == "" {
		t.Errorf("what is left begins %.300s", kept)
	}
	h.says(0, "verify", "101 actions", "were pruned")
	h.says(0, "show 1001", "prune the log: before 2026-03-02T00:00:00Z", "900 actions", "done by")
	h.says(2, "show 900", "actions 901 to 1001")
}

func TestAuditReadsACopyWithoutChangingIt(t *testing.T) {
	live := newAuditHome(t)
	log, err := audit.Open(live.database)
	auditMust(t, err)
	defer log.Close()
	live.record(3)
	running := live.files()
	version1, err := os.ReadFile("../../audit/testdata/v1.db")
	auditMust(t, err)
	for name, files := range map[string]map[string]string{
		"version 1": {"copy.db": string(version1)}, "with its journal": {"copy.db": running["audit.db"], "copy.db-wal": running["audit.db-wal"]},
	} {
		for _, mode := range []os.FileMode{0o700, 0o500} {
			t.Run(fmt.Sprint(name, mode), func(t *testing.T) {
				h := newAuditHome(t)
				for name, content := range files {
					auditMust(t, os.WriteFile(filepath.Join(h.dir, name), []byte(content), mode&^0o100))
				}
				auditMust(t, os.Chmod(h.dir, mode))
				t.Cleanup(func() { _ = os.Chmod(h.dir, 0o700) })
				for args, want := range map[string]string{
					"list --since 2020-01-01 --status failed,dry_run": " 3 ", "show 3": "Action 3", "stats": "3 actions", "report": "3 actions",
					"export": `"id":3`, "tail": `"id":3`, "verify": "3 actions", "prune --dry-run --before 2999-01-01": "3 actions",
				} {
					h.says(0, args+" --db copy.db", want)
				}
				after := h.files()
				if files["copy.db-wal"] != "" {
					delete(after, "copy.db-shm") // SQLite's index of the journal
				}
				if !reflect.DeepEqual(after, files) {
					t.Errorf("the %d files are now %d, or differ", len(files), len(after))
				}
			})
		}
	}
}

func TestAuditListStreams(t *testing.T) {
	h := newAuditHome(t, slices.Collect(testlog.Busy(1200, time.Now()))...)
	h.tamper(`UPDATE log SET body = 'broken' WHERE kind = 'intent' AND action = 1200`)
	out, err := h.command("list").Output()
	if lines := bytes.Count(out, []byte("\n")); lines != 1200 || err == nil {
		t.Errorf("%d lines came before the broken row, and then %v", lines, err)
	}
	h.says(1, "export --limit 1 -o out", "action 1200")
	if _, made := h.files()["out"]; made {
		t.Error("half an export was left")
	}
}
