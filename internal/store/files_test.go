package store_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"testing"
	"time"

	"guard/internal/store"
)

func TestAFailedWriteLeavesTheOldFileAndNoDraft(t *testing.T) {
	path := filepath.Join(t.TempDir(), "new", "state.json")
	if err := store.WriteJSON(path, "old"); err != nil {
		t.Fatal(err)
	}
	full := errors.New("full")
	err := store.Replace(path, func(draft *os.File) error {
		_, _ = draft.WriteString("half")
		return full
	})
	text, _ := os.ReadFile(path)
	names, _ := os.ReadDir(filepath.Dir(path))
	if !errors.Is(err, full) || string(text) != "\"old\"\n" || len(names) != 1 {
		t.Errorf("got %v, %q and the files %v", err, text, names)
	}
}

func TestALockIsHeldByOneAtATime(t *testing.T) {
	path := filepath.Join(t.TempDir(), "new", "lock")
	unlock, err := store.Lock(t.Context(), path, time.Millisecond)
	if err != nil {
		t.Fatal(err)
	}
	tired := errors.New("tired of waiting")
	ctx, cancel := context.WithTimeoutCause(t.Context(), 20*time.Millisecond, tired)
	defer cancel()
	if _, err := store.Lock(ctx, path, time.Millisecond); !errors.Is(err, tired) {
		t.Fatalf("a second holder got %v", err)
	}
	unlock()
	if unlock, err = store.Lock(t.Context(), path, time.Millisecond); err != nil {
		t.Fatal(err)
	}
	unlock()
}
