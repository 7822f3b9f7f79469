//go:build unix

package kept

import (
	"crypto/ed25519"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"golang.org/x/sys/unix"
)

func (d *desk) copies() []string {
	names, _ := filepath.Glob(d.copyPath("*"))
	return names
}

func (d *desk) wantCopies(want int) {
	d.t.Helper()
	if got := d.copies(); len(got) != want {
		d.t.Fatalf("%d copies, want %d: %q", len(got), want, got)
	}
}

func wantError(t testing.TB, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Fatalf("got %v, want %q", err, want)
	}
}

// refuses wants the forecast, the edit and the save to agree.
func (d *desk) refuses(path, why string) {
	d.t.Helper()
	wantError(d.t, d.CanKeep(path), why)
	wantError(d.t, d.BeforeEdit(d.t.Context(), path), why)
	_, err := d.BeforeSave(d.t.Context(), path)
	wantError(d.t, err, why)
}

func (d *desk) advance(by time.Duration) {
	before := d.now
	d.now = func() time.Time { return before().Add(by) }
}

// stamps changes with any write to the store.
func (d *desk) stamps() (all string) {
	_ = filepath.WalkDir(d.dir, func(path string, _ fs.DirEntry, _ error) error {
		v, _ := stat(path)
		all += v.stamp + "\n"
		return nil
	})
	return all
}

func TestReadingCreatesNothing(t *testing.T) {
	t.Parallel()
	d := newDesk(t, "text")
	must(t, d.CanKeep(d.doc))
	_, err := d.Histories(t.Context())
	must(t, err)
	_, _, err = d.Prune(t.Context(), time.Now(), false)
	must(t, err)
	if _, err := os.Stat(d.dir); err == nil {
		t.Fatal("the store was created")
	}
}

func TestLaterEditsWriteNothingUntilSomebodyElseChangesTheFile(t *testing.T) {
	t.Parallel()
	d := newDesk(t, "first")
	must(t, d.BeforeEdit(t.Context(), d.doc))
	d.save("saved")
	before := d.stamps()
	unlock, err := d.lock(t.Context()) // which a later edit must not need
	must(t, err)
	must(t, d.BeforeEdit(t.Context(), d.doc))
	if unlock(); d.stamps() != before {
		t.Fatal("a later edit wrote to the store")
	}
	d.wantCopies(1)

	info, _ := os.Stat(d.doc)
	d.put("other")
	must(t, os.Chtimes(d.doc, info.ModTime(), info.ModTime()))
	must(t, d.BeforeEdit(t.Context(), d.doc))
	d.wantCopies(2)
}

func TestCopiesArePrivateAndEqualOnesAreOne(t *testing.T) {
	defer unix.Umask(unix.Umask(0))
	d := newDesk(t, "same")
	must(t, d.BeforeEdit(t.Context(), d.doc))
	d.doc += ".twin"
	d.put("same")
	d.save("else")
	d.wantCopies(1)
	must(t, filepath.Walk(d.dir, func(path string, info fs.FileInfo, err error) error {
		if err == nil && info.Mode() != 0o600 && info.Mode() != fs.ModeDir|0o700 {
			t.Errorf("%s has mode %s", path, info.Mode())
		}
		return err
	}))
}

func TestOnlyRegularFilesAreKept(t *testing.T) {
	t.Parallel()
	d := newDesk(t, absent)
	must(t, unix.Mkfifo(d.doc, 0o600))
	must(t, os.Symlink(d.doc+".loop", d.doc+".loop"))
	for _, path := range []string{d.doc, d.doc + ".loop", filepath.Dir(d.doc), os.DevNull} {
		d.refuses(path, "not a regular file")
	}
	d.refuses("notes.txt", "not known")
}

func TestASecretIsNeverCopied(t *testing.T) {
	t.Parallel()
	_, key, _ := ed25519.GenerateKey(nil)
	der, _ := x509.MarshalPKCS8PrivateKey(key)
	armoured := func(kind string, headers map[string]string) string {
		return string(pem.EncodeToMemory(&pem.Block{Type: kind, Headers: headers, Bytes: der}))
	}
	d := newDesk(t, absent)
	for _, content := range []string{
		string(der), armoured("OPENSSH PRIVATE KEY", nil), armoured("PGP PRIVATE KEY BLOCK", map[string]string{"Comment": "canary"}),
		armoured("CERTIFICATE", nil) + armoured("RSA PRIVATE KEY", map[string]string{"Proc-Type": "4,ENCRYPTED"}),
		fmt.Sprintf(`{"private_key": %q}`, armoured("PRIVATE KEY", nil)), "PuTTY-User-Key-File-3: ssh-ed25519\n", "AGE-SECRET-KEY-1" + strings.Repeat("Q", 58),
	} {
		d.put(content)
		d.refuses(d.doc, "secret")
	}
	env := filepath.Join(filepath.Dir(d.doc), ".env")
	must(t, os.WriteFile(env, []byte("TOKEN=canary"), 0o600))
	must(t, os.Symlink(env, d.doc+".link"))
	d.refuses(d.doc+".link", "secret")
	d.wantCopies(0)

	d.put("A key begins with -----BEGIN PRIVATE KEY----- and a certificate does not.\n")
	must(t, d.BeforeEdit(t.Context(), d.doc))
	d.wantCopies(1)
}

func TestAFullStoreRefusesAndKeepsWhatItHas(t *testing.T) {
	t.Parallel()
	d := newDesk(t, strings.Repeat("x", 2*block+1))
	d.maxFile, d.maxTotal = 2*block, 2*block
	d.refuses(d.doc, "larger than")
	d.put("precious")
	d.save("one")
	d.save("two")
	d.put("too many")
	d.refuses(d.doc, "their limit")
	d.force(0)
	d.want("precious")

	d.put("three")
	d.advance(maxAge - time.Minute)
	d.refuses(d.doc, "their limit")
	d.advance(2 * time.Minute)
	wantError(t, d.history().Back(0).Impossible, "expired")
	d.save("four")
	d.wantCopies(1)
}

func TestPruneKeepsWhatALaterSaveNeeds(t *testing.T) {
	t.Parallel()
	d := newDesk(t, "shared")
	d.save("old")
	d.save("shared")
	d.advance(time.Hour)
	d.save("new")
	for _, dryRun := range []bool{true, false} {
		d.wantCopies(2)
		if n, _, err := d.Prune(t.Context(), d.now().Add(-time.Minute), dryRun); n != 1 || err != nil {
			t.Fatalf("pruned %d, %v", n, err)
		}
	}
	d.wantCopies(1)
	d.undo(0)
	d.want("shared")

	_, _, err := d.Prune(t.Context(), d.now(), false)
	must(t, err)
	d.wantCopies(0)
	for _, name := range []string{d.indexPath(), d.indexPath() + "-journal"} {
		if index, _ := os.ReadFile(name); strings.Contains(string(index), "notes.txt") {
			t.Errorf("%s still names the file", name)
		}
	}
}

func TestADamagedCopyIsMadeAgainBeforeASave(t *testing.T) {
	t.Parallel()
	d := newDesk(t, "sound")
	must(t, d.BeforeEdit(t.Context(), d.doc))
	time.Sleep(tick)
	must(t, os.WriteFile(d.copies()[0], []byte("s0und"), 0o600))
	d.save("saved")
	d.undo(0)
	d.want("sound")
}

func TestAFileThatChangesWhileItIsCopiedIsNotKept(t *testing.T) {
	t.Parallel()
	d := newDesk(t, "before")
	must(t, d.write(t.Context(), func(x index) error {
		v, err := look(t.Context(), d.doc)
		must(t, err)
		// The clock is read between opening the file and copying it.
		d.now = func() time.Time { d.put("during"); return time.Now() }
		_, err = d.copyIn(x, v, true)
		wantError(t, err, "changed while")
		return nil
	}))
	d.wantCopies(0)
}

func TestSavingFailsUnlessTheFileAndItsCopyAreAsJudged(t *testing.T) {
	t.Parallel()
	for name, change := range map[string]func(d *desk, link string) error{
		"rewritten": func(d *desk, _ string) error { return os.WriteFile(d.doc, []byte("txet"), 0o600) },
		"removed":   func(d *desk, _ string) error { return os.Remove(d.doc) },
		"pruned":    func(d *desk, _ string) error { return os.Remove(d.copies()[0]) },
		"relinked":  func(_ *desk, link string) error { return errors.Join(os.Remove(link), os.Symlink("other", link)) },
	} {
		d := newDesk(t, "text")
		must(t, os.Symlink(d.doc, d.doc+".link"))
		v, err := d.BeforeSave(t.Context(), d.doc+".link")
		must(t, errors.Join(err, change(d, d.doc+".link")))
		if d.Saving(t.Context(), v, Step{Action: 1}) == nil {
			t.Errorf("%s: the save may go ahead", name)
		}
	}
}

func TestAnIndexThatCannotBeUsedIsLeftAlone(t *testing.T) {
	t.Parallel()
	d := newDesk(t, "text")
	must(t, d.BeforeEdit(t.Context(), d.doc))
	must(t, d.write(t.Context(), func(x index) error { return x.exec(`PRAGMA user_version = 2`) }))
	d.refuses(d.doc, "newer guard")
	must(t, os.WriteFile(d.indexPath(), []byte(strings.Repeat("damage", 1000)), 0o600))
	d.refuses(d.doc, "index.db")
	d.wantCopies(1)
}

func TestManyShareAStore(t *testing.T) {
	t.Parallel()
	state := t.TempDir()
	var all sync.WaitGroup
	for i := range 8 {
		d := deskIn(t, state, t.TempDir(), fmt.Sprint(i%4))
		all.Go(func() {
			if err := errors.Join(d.CanKeep(d.doc), d.BeforeEdit(t.Context(), d.doc), d.BeforeEdit(t.Context(), d.doc)); err != nil {
				t.Error(err)
			}
		})
	}
	all.Wait()
	deskIn(t, state, state, absent).wantCopies(4)
}
