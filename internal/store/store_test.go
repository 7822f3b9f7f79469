package store_test

import (
	"bytes"
	"context"
	"crypto/sha256"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/adrg/xdg"

	"guard/internal/store"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func contents(t *testing.T, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	check(t, err)
	return data
}

func mustOpen(t *testing.T, path string) *store.DB {
	t.Helper()
	db, err := store.Open(path)
	check(t, err)
	t.Cleanup(func() { db.Close() })
	return db
}

func insertRow(tx *sql.Tx) error {
	_, err := tx.Exec(`INSERT INTO log (action, kind, time, body, hash) SELECT count(*), '', 0, '', x'' FROM log`)
	return err
}

func execute(t *testing.T, path, statement string) {
	t.Helper()
	db, err := sql.Open("sqlite", path)
	check(t, err)
	_, err = db.Exec(statement)
	check(t, errors.Join(err, db.Close()))
}

func TestLocate(t *testing.T) {
	dir := t.TempDir()
	t.Chdir(dir)
	t.Cleanup(xdg.Reload)
	t.Setenv("XDG_CONFIG_HOME", dir+"/config")
	t.Setenv("XDG_STATE_HOME", dir+"/state")
	t.Setenv("XDG_DATA_HOME", dir+"/data")
	xdg.Reload()
	for _, c := range []struct{ argument, variable, config, state string }{
		{"", "", "/config/guard", "/state/guard"},
		{"", dir + "/env/", "/env", "/env"},
		{"relative", dir + "/env", "/relative", "/relative"},
	} {
		t.Setenv("GUARD_HOME", c.variable)
		want := store.Paths{Policy: dir + c.config + "/policy.toml", Database: dir + c.state + "/audit.db", StateDir: dir + c.state}
		want.Browser = dir + "/data/guard/browser"
		if want.Witnesses = []string{want.StateDir + ".witness"}; c.state != c.config {
			name := fmt.Sprintf("/guard/witness/%.8x", sha256.Sum256([]byte(want.StateDir)))
			want.Witnesses = []string{dir + "/data" + name, dir + "/config" + name}
		}
		if got, err := store.Locate(c.argument); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("got %+v, %v; want %+v", got, err, want)
		}
	}
	if created, err := os.ReadDir(dir); err != nil || len(created) > 0 {
		t.Errorf("created %v, %v", created, err)
	}
}

func TestFilesArePrivateWhateverThePath(t *testing.T) {
	path := filepath.Join(t.TempDir(), "a?mode=ro #1 %41 é", "audit?.db")
	check(t, mustOpen(t, path).Write(t.Context(), insertRow))
	for name, want := range map[string]fs.FileMode{filepath.Dir(path): 0o700, path: 0o600, path + "-wal": 0o600, path + "-shm": 0o600} {
		info, err := os.Stat(name)
		check(t, err)
		if info.Mode().Perm() != want {
			t.Errorf("%s has mode %v", name, info.Mode())
		}
	}
}

func TestEmptyFileIsAdoptedAndMadePrivate(t *testing.T) {
	path := filepath.Join(t.TempDir(), "audit.db")
	check(t, os.WriteFile(path, nil, 0o644))
	check(t, mustOpen(t, path).Write(t.Context(), insertRow))
	if info, err := os.Stat(path); err != nil || info.Mode().Perm() != 0o600 {
		t.Errorf("got %v, %v", info, err)
	}
}

func TestUnusableFileIsLeftAsItWas(t *testing.T) {
	for name, c := range map[string]struct {
		damage func(path string)
		want   string
	}{
		"newer":     {func(p string) { execute(t, p, "PRAGMA user_version = 99") }, "a newer guard wrote it"},
		"foreign":   {func(p string) { check(t, os.Remove(p)); execute(t, p, "CREATE TABLE songs (title)") }, "not a guard database"},
		"text":      {func(p string) { check(t, os.WriteFile(p, []byte("my notes\n"), 0o600)) }, "not a database"},
		"one byte":  {func(p string) { check(t, os.WriteFile(p, []byte("\n"), 0o600)) }, "not a guard database"},
		"truncated": {func(p string) { check(t, os.Truncate(p, 5000)) }, "malformed"},
	} {
		path := filepath.Join(t.TempDir(), "audit.db")
		check(t, mustOpen(t, path).Close())
		c.damage(path)
		before := contents(t, path)
		if _, err := store.Open(path); err == nil || !strings.Contains(err.Error(), c.want) || !strings.Contains(err.Error(), path) {
			t.Errorf("%s: got %v, want the path and %q", name, err, c.want)
		}
		if files, _ := filepath.Glob(path + "*"); len(files) != 1 || !bytes.Equal(before, contents(t, path)) {
			t.Errorf("%s: the file changed, or gained neighbours: %v", name, files)
		}
	}
}

func TestReadOnlyFileOpensButTakesNoWrites(t *testing.T) {
	path := filepath.Join(t.TempDir(), "audit.db")
	check(t, mustOpen(t, path).Close())
	check(t, os.Chmod(path, 0o400))
	before := contents(t, path)
	db := mustOpen(t, path)
	if err := db.Write(t.Context(), insertRow); err == nil || !strings.Contains(err.Error(), "read-only") {
		t.Errorf("got %v", err)
	}
	check(t, db.Close())
	if files, _ := filepath.Glob(path + "*"); len(files) != 1 || !bytes.Equal(before, contents(t, path)) {
		t.Errorf("the file changed, or gained neighbours: %v", files)
	}
}

func TestAFileThatWasReadOnlyTakesWritesAgain(t *testing.T) {
	path := filepath.Join(t.TempDir(), "audit.db")
	check(t, errors.Join(mustOpen(t, path).Close(), os.WriteFile(path+"-wal", nil, 0o600), os.Chmod(path, 0o400)))
	check(t, errors.Join(mustOpen(t, path).Close(), os.Chmod(path, 0o600)))
	check(t, mustOpen(t, path).Write(t.Context(), insertRow))
	for _, companion := range []string{path + "-wal", path + "-shm"} {
		if info, err := os.Stat(companion); err != nil || info.Mode().Perm() != 0o600 { // root could write in any case
			t.Errorf("got %v, %v", info, err)
		}
	}
}

func TestLockedFileOpensButTakesNoWrites(t *testing.T) {
	path := filepath.Join(t.TempDir(), "audit.db")
	var waiter *store.DB
	check(t, mustOpen(t, path).Write(t.Context(), func(*sql.Tx) error {
		waiter = mustOpen(t, path)
		ctx, cancel := context.WithTimeout(t.Context(), 200*time.Millisecond)
		defer cancel()
		if err := waiter.Write(ctx, insertRow); err == nil {
			t.Error("wrote while another held the lock")
		}
		return nil
	}))
	check(t, waiter.Write(t.Context(), insertRow))
}

func TestANewerGuardStopsAnOpenDatabase(t *testing.T) {
	path := filepath.Join(t.TempDir(), "audit.db")
	db := mustOpen(t, path)
	execute(t, path, "PRAGMA user_version = 99")
	if err := db.Write(t.Context(), insertRow); err == nil || !strings.Contains(err.Error(), "a newer guard") {
		t.Errorf("got %v", err)
	}
}

func TestOpenersOfOneFileCloseSeparately(t *testing.T) {
	path := filepath.Join(t.TempDir(), "audit.db")
	first, second := mustOpen(t, path), mustOpen(t, path)
	check(t, errors.Join(first.Close(), first.Close(), second.Write(t.Context(), insertRow)))
	if first.Write(t.Context(), insertRow) == nil {
		t.Error("wrote after Close")
	}
	check(t, second.Close())
	if files, _ := filepath.Glob(path + "*"); len(files) != 1 {
		t.Errorf("the file is not whole by itself: %v", files)
	}
}

func TestRemovedFileTakesNoWrites(t *testing.T) {
	path := filepath.Join(t.TempDir(), "audit.db")
	db := mustOpen(t, path)
	check(t, os.Remove(path))
	if err := db.Write(t.Context(), insertRow); err == nil || !strings.Contains(err.Error(), "removed") {
		t.Errorf("got %v", err)
	}
}
