//go:build unix

package kept

import (
	"os"
	"path/filepath"
	"testing"
	"time"
)

// desk is a store, and a document beside it.
type desk struct {
	*Store
	t      testing.TB
	doc    string
	action int64
}

func newDesk(t testing.TB, content string) *desk {
	return deskIn(t, t.TempDir(), t.TempDir(), content)
}

func deskIn(t testing.TB, stateDir, folder, content string) *desk {
	d := &desk{Store: Open(stateDir), t: t, doc: filepath.Join(folder, "notes.txt")}
	d.patience = 20 * time.Millisecond
	if content != absent {
		d.put(content)
	}
	return d
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (d *desk) put(content string) {
	d.t.Helper()
	must(d.t, os.WriteFile(d.doc, []byte(content), 0o640))
}

// saveBy takes a save through the store as the gate does, with write as the editor.
func (d *desk) saveBy(approved bool, write func()) {
	d.t.Helper()
	d.action++
	step := Step{Action: d.action, Run: "run", Approved: approved}
	v, err := d.BeforeSave(d.t.Context(), d.doc)
	must(d.t, err)
	must(d.t, d.Saving(d.t.Context(), v, step))
	write()
	d.Saved(d.t.Context(), step, true)
}

func (d *desk) save(content string) {
	d.t.Helper()
	d.saveBy(false, func() { d.put(content) })
}

func (d *desk) wantOriginal(want string) {
	d.t.Helper()
	must(d.t, d.BeforeEdit(d.t.Context(), d.doc))
	must(d.t, d.read(d.t.Context(), func(x index) error {
		known, err := x.known(d.doc)
		if got, _ := os.ReadFile(d.copyPath(known.original)); string(got) != want {
			d.t.Fatalf("the original is %q, want %q", got, want)
		}
		return err
	}))
}

func TestOriginalIsWhatTheRunOfSavesBeganWith(t *testing.T) {
	t.Parallel()
	d := newDesk(t, "the person's text")
	d.wantOriginal("the person's text")
	must(t, d.BeforeEdit(t.Context(), d.doc))
	d.save("the person's")
	must(t, d.BeforeEdit(t.Context(), d.doc))
	d.save("the")
	d.wantOriginal("the person's text")

	d.put("new")
	d.wantOriginal("new")
	d.save("ne")
	d.wantOriginal("new")

	d.saveBy(true, func() { d.put("allowed") })
	d.wantOriginal("allowed")
	d.save("all")
	d.wantOriginal("allowed")
}

func TestALateWriteDoesNotHideAWipe(t *testing.T) {
	t.Parallel()
	d := newDesk(t, "the person's text")
	d.saveBy(false, func() {})
	d.put("the person's")
	d.wantOriginal("the person's text")
	must(t, d.BeforeEdit(t.Context(), d.doc))
	d.save("the")
	d.wantOriginal("the person's text")
}

func TestANewFileHasAnEmptyOriginal(t *testing.T) {
	t.Parallel()
	d := newDesk(t, absent)
	must(t, d.CanKeep(d.doc))
	d.save("the agent's")
	d.wantOriginal("")
}
