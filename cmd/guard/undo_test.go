package main

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"guard/action"
	"guard/audit"
	"guard/internal/kept"
)

// undoHome is a GUARD_HOME whose agent has documents to save.
type undoHome struct {
	auditHome
	folder string
	// agent is who takes the next step.
	agent audit.Intent
}

func newUndoHome(t *testing.T, files ...string) *undoHome {
	h := &undoHome{newAuditHome(t), t.TempDir(), audit.Intent{Agent: "writer", Run: "R1"}}
	for _, name := range files {
		h.put(name, "old "+name)
	}
	return h
}

func (h *undoHome) put(name, content string) {
	auditMust(h, os.WriteFile(filepath.Join(h.folder, name), []byte(content), 0o600))
}

// step logs an action that was sent.
func (h *undoHome) step(class action.Class) kept.Step {
	log, err := audit.Open(h.database)
	auditMust(h, err)
	intent := h.agent
	intent.Operation, intent.Detail, intent.Classes = action.Key, "ctrl+s", []action.Class{class}
	id, err := log.Record(h.Context(), intent, audit.Result{Status: action.Executed, Delivery: action.DeliveredUnverified})
	auditMust(h, errors.Join(err, log.Close()))
	return kept.Step{Action: id, Run: intent.Run}
}

func (h *undoHome) edit(name string) {
	copies, path := kept.Open(h.dir), filepath.Join(h.folder, name)
	auditMust(h, copies.BeforeEdit(h.Context(), path))
	copies.Editing(h.Context(), path, h.step(action.Ordinary))
}

func (h *undoHome) save(name, content string) {
	copies := kept.Open(h.dir)
	v, err := copies.BeforeSave(h.Context(), filepath.Join(h.folder, name))
	step := h.step(action.Ordinary)
	auditMust(h, errors.Join(err, copies.Saving(h.Context(), v, step)))
	h.put(name, content)
	copies.Saved(h.Context(), step, true)
}

func (h *undoHome) undo(status int, args string, wanted ...string) string {
	h.Helper()
	command := exec.CommandContext(h.Context(), "guard", strings.Fields("undo "+args)...)
	command.Env = h.command().Env
	out, err := command.CombinedOutput()
	if command.ProcessState.ExitCode() != status {
		h.Fatalf("undo %s: %v, want status %d\n%s", args, err, status, out)
	}
	h.Logf("$ guard undo %s\n%s", args, out)
	for _, want := range wanted {
		if !strings.Contains(string(out), want) {
			h.Errorf("undo %s does not say %q", args, want)
		}
	}
	return string(out)
}

// holds takes empty content for a file that is not there.
func (h *undoHome) holds(name, want string) {
	h.Helper()
	if got, err := os.ReadFile(filepath.Join(h.folder, name)); string(got) != want || (err != nil) != (want == "") {
		h.Fatalf("%s holds %q (%v), want %q", name, got, err, want)
	}
}

func TestUndoTakesBackOneSaveAtATimeAndCanBeUndone(t *testing.T) {
	h := newUndoHome(t, "a")
	h.undo(0, "", "no save to undo")
	h.edit("a")
	h.save("a", "one")
	h.save("a", "two")
	h.undo(0, "--dry-run 2", "Would put back", "1 later save too (3)")
	h.holds("a", "two")
	h.undo(0, "", "Will put back", "before action 3", "`guard undo 4`")
	h.holds("a", "one")
	h.undo(0, "")
	h.holds("a", "old a")
	h.undo(0, "", "no save to undo")
	h.undo(0, "2", "Nothing to do")
	h.says(0, "show 2", "already undone, in action 5")
	h.says(0, "show 4", "put a file back", "to before action 3", filepath.Join(h.folder, "a"), "executed")
	h.undo(0, "4")
	h.holds("a", "two")
	h.says(0, "verify", "6 actions")
}

func TestUndoChoosesByRunAndTimeAndSaysWhatItCannot(t *testing.T) {
	h := newUndoHome(t, "a", "b")
	h.save("a", "new")
	h.agent.Run = "R2"
	h.save("b", "new")
	h.save("made\x1b[2J", "new")
	h.step(action.Delete)
	h.step(action.Send)
	h.step(action.Overwrite)
	h.step(action.Ordinary)
	h.undo(0, "--dry-run", "Would remove", "Cannot undo action 6")
	out := h.undo(0, "--run r2", "Will remove", "action 4", "no copy of what is deleted", "what was sent", "no copy of what it overwrote")
	if strings.Contains(out, "\x1b") || strings.Contains(out, "action 7") {
		t.Errorf("got %q", out)
	}
	h.holds("a", "new")
	h.holds("b", "old b")
	h.holds("made\x1b[2J", "")
	h.undo(0, "9")
	h.holds("made\x1b[2J", "new")

	h.undo(1, "4 7", "Cannot undo action 4", "not a save")
	for _, bad := range []string{"1 99", "1 x", "--run R9", "--run=", "--since=", "--since soon", "--run R2 1"} {
		h.undo(2, bad)
	}
	h.undo(0, "--since 2999-01-01", "no save to undo")
	h.holds("a", "new")
	lines := auditLines[struct{ File, Status string }](t, h.undo(0, "--since 1h --json"))
	if len(lines) != 6 || lines[0].Status != "restored" || lines[1].Status != "unchanged" || lines[5].Status != "cannot_undo" {
		t.Errorf("got %v", lines)
	}
	h.holds("a", "old a")
}

func TestUndoStopsAtWhatSomebodyElseChanged(t *testing.T) {
	h := newUndoHome(t, "a", "b", "c")
	h.save("a", "new")
	h.save("b", "new")
	h.save("c", "new")
	h.put("a", "mine")
	h.agent = audit.Intent{Agent: "other", Run: "R2"}
	h.save("c", "theirs")
	h.says(0, "show 1", "guard undo --force 1")
	h.undo(3, "--run R1", "changed by somebody else", "another agent, other", "--force")
	h.holds("a", "mine")
	h.holds("b", "old b")
	h.holds("c", "theirs")
	h.undo(0, "--force 1")
	h.holds("a", "old a")
	h.undo(0, "6")
	h.holds("a", "mine")
}

func TestUndoOffersWhatAnEditorSavedByItself(t *testing.T) {
	h := newUndoHome(t, "a")
	h.edit("a")
	h.undo(1, "1", "not a save")
	h.put("a", "autosaved")
	for _, args := range []string{"", "1", "--run R1", "--since 1h"} {
		h.undo(3, args, "its editor saved it")
	}
	h.edit("a")
	h.save("a", "saved")
	h.undo(0, "--run R1", "also changed after action 1")
	h.holds("a", "autosaved")
	h.undo(0, "--force 1")
	h.holds("a", "old a")
}

func TestANoteDoesNotAttachToAnActionOfANewLog(t *testing.T) {
	h := newUndoHome(t, "a")
	h.save("a", "new")
	lost, _ := filepath.Glob(filepath.Join(h.dir, "audit.*"))
	for _, name := range lost {
		auditMust(t, os.Remove(name))
	}
	h.step(action.Ordinary)
	h.says(0, "show 1 --json", `"undoable":false`)
	h.undo(1, "1", "not a save")
	h.holds("a", "new")
	h.undo(0, "--run R1")
	h.holds("a", "old a")
}

func TestUndoNeedsTheLogAndNoHost(t *testing.T) {
	h := newUndoHome(t, "a")
	h.save("a", "new")
	behind := exec.CommandContext(t.Context(), "guard", "undo")
	behind.Env = []string{"GUARD_HOME=" + h.dir, "GUARD_SOCKET=" + filepath.Join(h.dir, "socket")}
	if out, _ := behind.CombinedOutput(); behind.ProcessState.ExitCode() != 2 || !strings.Contains(string(out), "behind a host") {
		t.Errorf("behind a host: %s", out)
	}
	auditMust(t, os.Chmod(h.database, 0o400))
	h.undo(1, "", "could not be logged")
	h.holds("a", "new")
}

func TestAnAgentsShellCannotUndoUnasked(t *testing.T) {
	h := newUndoHome(t, "a")
	h.save("a", "new")
	shell := exec.CommandContext(t.Context(), "guard", "shell", "-c", "guard undo")
	shell.Env, shell.Dir = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + h.folder, "GUARD_HOME=" + h.dir}, h.folder
	if out, _ := shell.CombinedOutput(); !strings.Contains(string(out), "needs a person's approval") {
		t.Errorf("got %s", out)
	}
	h.holds("a", "new")
}

func TestReviewSaysWhatCanBeUndoneUntilItIsPruned(t *testing.T) {
	h := newUndoHome(t, "b")
	h.edit("b")
	h.save("b", "new")
	h.says(0, "show 1", "Undo cannot be undone")
	h.says(0, "show 2", "Undo can be undone: `guard undo 2`")
	h.says(0, "show 2 --json", `"undoable":true`)
	if page := h.exits(0, "report"); strings.Count(page, `"undoable":true`) != 1 || strings.Contains(page, h.folder) {
		t.Error("the report does not mark the one save, or names a file where the log has no labels")
	}

	elsewhere := filepath.Join(h.dir, "other.db")
	log, err := os.ReadFile(h.database)
	auditMust(t, errors.Join(err, os.WriteFile(elsewhere, log, 0o600)))
	if told := h.exits(0, "show", "2", "--db", elsewhere) + h.exits(0, "prune", "--before", "0s", "--db", elsewhere); strings.Contains(told, "undo") {
		t.Errorf("of another log: %s", told)
	}
	h.says(0, "prune --before 0s --dry-run", "Would remove the copies of 1 file version (5 B)")
	h.says(0, "prune --before 0s", "Pruned 2 actions", "Removed the copies of 1 file version")
	if left, _ := filepath.Glob(filepath.Join(h.dir, "kept/copies/*")); len(left) > 0 {
		t.Errorf("left: %s", left)
	}
	h.undo(0, "", "no save to undo")
}

func TestUndoTellsOddNamesApart(t *testing.T) {
	names := []string{"a b", "a\nb", "a  b", "a \u202eb", "a \x1b[2Jb", "a \xffb", "a\\nb", "é 日本"}
	if runtime.GOOS == "darwin" {
		t.Skip("its names are UTF-8")
	}
	h := newUndoHome(t, names...)
	for _, name := range names {
		h.save(name, "new")
	}
	h.undo(0, "--run R1", `/a b”`, `/a\nb”`, `/a \x20b”`, `/a \u202eb”`, `/a \x1b[2Jb”`, `/a \xffb”`, `/a\\nb”`, `/é 日本”`)
	for _, name := range names {
		h.holds(name, "old "+name)
	}
}
