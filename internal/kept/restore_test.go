//go:build unix

package kept

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"testing"
	"time"

	"golang.org/x/sys/unix"
)

func (d *desk) content() string {
	content, err := os.ReadFile(d.doc)
	if errors.Is(err, fs.ErrNotExist) {
		return absent
	}
	must(d.t, err)
	return string(content)
}

func (d *desk) want(content string) {
	d.t.Helper()
	if got := d.content(); got != content {
		d.t.Fatalf("the file holds %.40q, want %.40q", got, content)
	}
}

func (d *desk) history() *History {
	d.t.Helper()
	all, err := d.Histories(d.t.Context())
	if err != nil || len(all) != 1 {
		d.t.Fatalf("%d histories, %v", len(all), err)
	}
	return all[0]
}

func (d *desk) restore(r Restoration) error {
	d.action++
	return d.Restore(d.t.Context(), r, Step{Action: d.action})
}

// undo goes back to before a note, and wants nothing in the way.
func (d *desk) undo(note int) {
	d.t.Helper()
	r := d.history().Back(note)
	if r.Done || r.Changed != nil || r.Impossible != nil {
		d.t.Fatalf("cannot go straight back: %+v", r)
	}
	must(d.t, errors.Join(d.CanRestore(d.t.Context(), r), d.restore(r)))
}

// force goes back past somebody else's change.
func (d *desk) force(note int) {
	d.t.Helper()
	r := d.history().Back(note)
	if r.Changed == nil {
		d.t.Fatalf("the change went unnoticed: %+v", r)
	}
	must(d.t, d.restore(r))
}

func TestUndoGoesBackAndForth(t *testing.T) {
	t.Parallel()
	d := newDesk(t, absent)
	d.save("one")
	d.save("two")
	d.save("three")
	if later := d.history().Back(0).Later; len(later) != 2 {
		t.Fatalf("the later saves are %+v", later)
	}
	for _, step := range []struct {
		note int
		want string
	}{{2, "two"}, {0, absent}, {4, "two"}, {3, "three"}, {1, "one"}} {
		d.undo(step.note)
		d.want(step.want)
	}
}

func TestSomebodyElsesChangeIsToldApart(t *testing.T) {
	t.Parallel()
	d := newDesk(t, "first")
	d.save("agent")
	d.put("human") // at once, and of the same size
	d.force(0)
	d.want("first")
	d.undo(1)
	d.want("human")

	// Their change lies under a later save.
	d.save("again")
	d.undo(3)
	d.want("human")
	d.force(0)
}

func TestAChangeThatWasForcedAsideDoesNotStopAnEarlierUndo(t *testing.T) {
	t.Parallel()
	d := newDesk(t, "first")
	d.save("one")
	d.save("two")
	d.put("human")
	d.force(1)
	d.undo(0)
	d.want("first")
}

func TestAWriteThatComesTooLateIsNotTakenForTheAgents(t *testing.T) {
	t.Parallel()
	d := newDesk(t, "first")
	d.saveBy(false, func() {})
	if h := d.history(); !h.Idle(0) || !h.Back(0).Done {
		t.Fatal("a save that wrote nothing has something to undo")
	}
	d.put("whose?")
	d.force(0)
	d.want("first")
}

func TestSavedWaitsForEachWayOfWriting(t *testing.T) {
	t.Parallel()
	for name, stages := range map[string][2]func(d *desk) error{
		"late":    {func(*desk) error { return nil }, nil},
		"emptied": {func(d *desk) error { return os.Truncate(d.doc, 0) }, nil},
		"moved":   {func(d *desk) error { return os.Rename(d.doc, d.doc+"~") }, nil},
		"linked":  {func(d *desk) error { return os.Link(d.doc, d.doc+"~") }, nil},
		"drafted": {func(d *desk) error { return os.WriteFile(d.doc+"~", []byte("saved"), 0o600) }, func(d *desk) error { return os.Rename(d.doc+"~", d.doc) }},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			d := newDesk(t, "first")
			// A draft is waited for however soon patience ends.
			if stages[1] == nil {
				d.patience = time.Minute
				stages[1] = func(d *desk) error { return os.WriteFile(d.doc, []byte("saved"), 0o600) }
			}
			written := make(chan error, 1)
			d.saveBy(false, func() {
				must(t, stages[0](d))
				time.AfterFunc(3*quiet, func() { written <- stages[1](d) })
			})
			must(t, <-written)
			d.undo(0)
			d.want("first")
		})
	}
}

func TestAWriteOfTheSameContentEndsTheWait(t *testing.T) {
	t.Parallel()
	d := newDesk(t, "same")
	d.save("same")
	if h := d.history(); !h.Notes[0].Wrote() || !h.Idle(0) {
		t.Fatalf("got %+v", h.Notes)
	}
}

func TestASaveThatWasNotSentLeavesNoNote(t *testing.T) {
	t.Parallel()
	d := newDesk(t, "first")
	v, err := d.BeforeSave(t.Context(), d.doc)
	must(t, errors.Join(err, d.Saving(t.Context(), v, Step{Action: 1})))
	d.Saved(t.Context(), Step{Action: 1}, false)
	if all, err := d.Histories(t.Context()); len(all) != 0 || err != nil {
		t.Fatalf("%d histories, %v", len(all), err)
	}
}

func TestUndoRestoresModeAndOwnerAndLeavesLinks(t *testing.T) {
	t.Parallel()
	d := newDesk(t, "first")
	file, owner := d.doc, os.Getuid()
	if owner == 0 {
		owner = 4321
		must(t, os.Chown(file, owner, owner))
	}
	d.doc += ".link"
	must(t, errors.Join(os.Chmod(file, 0o604), os.Symlink(file, d.doc)))
	d.saveBy(false, func() { must(t, errors.Join(os.Remove(file), os.WriteFile(file, []byte("saved"), 0o666))) })
	must(t, os.Link(file, file+".hard"))
	tagged := unix.Setxattr(file, "user.tag", []byte("red"), 0) == nil
	if others := d.history().Back(0).OtherNames(); others != 1 {
		t.Errorf("%d other names", others)
	}
	d.undo(0)
	d.want("first")
	if v, _ := stat(file); v.mode != 0o604 || int(v.uid) != owner {
		t.Errorf("mode %o, owner %d", v.mode, v.uid)
	}
	if n, err := unix.Getxattr(file, "user.tag", make([]byte, 9)); tagged && n != 3 {
		t.Errorf("the attribute is lost: %v", err)
	}
	if _, err := os.Readlink(d.doc); err != nil {
		t.Error("the link was replaced")
	}
}

func TestAFileWhoseFolderIsGoneComesBackByForce(t *testing.T) {
	t.Parallel()
	d := newDesk(t, "first")
	d.save("saved")
	must(t, os.RemoveAll(filepath.Dir(d.doc)))
	d.force(0)
	d.want("first")
}

func TestUndoDoesNotWriteThroughALinkThatCameLater(t *testing.T) {
	t.Parallel()
	d := newDesk(t, "first")
	d.save("saved")
	folder := filepath.Dir(d.doc)
	must(t, errors.Join(os.Rename(folder, folder+".moved"), os.Symlink(folder+".moved", folder)))
	wantError(t, d.history().Back(0).Impossible, "link")
}

func TestADamagedCopyIsNeverRestored(t *testing.T) {
	t.Parallel()
	d := newDesk(t, "first")
	d.save("saved")
	name := d.copies()[0]
	info, _ := os.Stat(name)
	must(t, errors.Join(os.WriteFile(name, []byte("f1rst"), 0o600), os.Chtimes(name, info.ModTime(), info.ModTime())))
	r := d.history().Back(0)
	wantError(t, d.CanRestore(t.Context(), r), "damaged")
	wantError(t, d.restore(r), "damaged")
	d.want("saved")
	if h := d.history(); len(h.Notes) != 1 || h.Notes[0].UndoneBy != 0 {
		t.Errorf("the failed undo stands: %+v", h.Notes)
	}
}

func TestAFileThatChangedSinceThePlanOrHoldsAKeyIsLeft(t *testing.T) {
	t.Parallel()
	d := newDesk(t, "first")
	d.save("saved")
	r := d.history().Back(0)
	d.put("human")
	wantError(t, d.restore(r), "changed")
	d.want("human")

	const key = "PuTTY-User-Key-File-3: canary"
	d.put(key)
	r = d.history().Back(0)
	wantError(t, d.CanRestore(t.Context(), r), "secret")
	wantError(t, d.restore(r), "secret")
	d.want(key)
}
