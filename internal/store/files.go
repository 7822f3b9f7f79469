package store

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
)

// Lock waits until nobody else holds the lock file at path, trying once in each pace.
// It makes the file and its folder. If ctx ends first, the error is ctx's cause.
func Lock(ctx context.Context, path string, pace time.Duration) (unlock func(), err error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return nil, err
	}
	lock := flock.New(path)
	if _, err := lock.TryLockContext(ctx, pace); err != nil {
		return nil, cmp.Or(context.Cause(ctx), err)
	}
	return func() { _ = lock.Close() }, nil // the end of the process releases it in any case
}

// Replace puts a private file at path once write has filled it, or leaves the old one as it was.
// It is on disk only if write syncs it. The libraries for this all sync, which would slow every step.
func Replace(path string, write func(draft *os.File) error) error {
	draft, err := os.CreateTemp(filepath.Dir(path), ".guard-*")
	if err != nil {
		return fmt.Errorf("cannot write %s: %w", path, errors.Unwrap(err))
	}
	err = cmp.Or(write(draft), draft.Close())
	if err == nil {
		err = os.Rename(draft.Name(), path)
	}
	if err != nil {
		_ = os.Remove(draft.Name())
	}
	return err
}

// WriteJSON replaces a small file, so that a reader in another process sees the old value or the new one.
// Unlike the database it is not synced.
func WriteJSON(path string, value any) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	return Replace(path, func(draft *os.File) error { return json.NewEncoder(draft).Encode(value) })
}

// SyncFolder puts on disk the names that a folder holds.
func SyncFolder(path string) error {
	folder, err := os.Open(path)
	if err != nil {
		return err
	}
	return errors.Join(folder.Sync(), folder.Close())
}
