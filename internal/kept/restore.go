package kept

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"syscall"

	"github.com/zeebo/blake3"

	"guard/internal/store"
)

var errMoved = errors.New("it changed while guard was putting it back")

// CanRestore reads the whole copy, and forecasts whether the present version can be kept.
func (s *Store) CanRestore(ctx context.Context, r Restoration) error {
	if old := r.From.Before; old.Exists() {
		if err := verify(ctx, s.copyPath(old.digest), old.digest, old.Size); err != nil {
			return cmp.Or(context.Cause(ctx), errDamaged)
		}
	}
	if !r.Now.Exists() {
		return nil
	} else if s.places.Survey().Secret(r.Now.Path) {
		return unkept(errSecret)
	}
	file, err := r.Now.openToKeep()
	if err != nil {
		return unkept(err)
	}
	return file.Close()
}

func unkept(cause error) error {
	return fmt.Errorf("its present version cannot be kept first: %w", plain(cause))
}

// Restore keeps the file as it is, as the version before step, and then puts the old one in its place.
// Stopped at any moment, it leaves the one or the other.
func (s *Store) Restore(ctx context.Context, r Restoration, step Step) error {
	unlock, err := s.lock(ctx)
	if err != nil {
		return err
	}
	defer unlock()
	note := Note{Kind: Undo, Step: step, Time: s.now(), undoes: r.From.id}
	note.Approved = true
	err = s.transact(ctx, toWrite, func(x index) error {
		err := s.keepFor(x, &note, r.Now.Path)
		if err == nil && note.Before.digest != r.Now.digest {
			return errMoved
		}
		return err
	})
	if errors.Is(err, errMoved) {
		return err
	} else if err != nil {
		return unkept(err)
	}
	if err := s.replace(ctx, note.Before, r.From.Before); err != nil {
		return plain(err)
	}
	// The undo has happened, and Histories can tell so without this.
	_ = s.transact(context.WithoutCancel(ctx), toWrite, func(x index) error {
		return cmp.Or(x.setAfter(note, r.From.Before), x.exec(`DELETE FROM files WHERE path = ?`, []byte(r.Now.Path)))
	})
	return nil
}

// replace is not store.Replace, since it checks the file between writing the draft and renaming it.
func (s *Store) replace(ctx context.Context, now, old Version) error {
	folder := filepath.Dir(now.Path)
	// The name is always the same, so that what a killed undo left goes at the next.
	draft := filepath.Join(folder, fmt.Sprintf(".guard-undo-%.8x", blake3.Sum256([]byte(s.dir+now.Path))))
	_ = os.Remove(draft)
	defer os.Remove(draft)
	swap := func() error { return syscall.Unlink(now.Path) }
	if old.Exists() {
		if err := s.writeDraft(ctx, draft, old); err != nil {
			return err
		}
		swap = func() error { return syscall.Rename(draft, now.Path) }
	}
	if _, err := now.again(); err != nil {
		return errMoved
	}
	if err := swap(); err != nil {
		return err
	}
	return store.SyncFolder(folder)
}

func (s *Store) writeDraft(ctx context.Context, draft string, old Version) error {
	if err := os.MkdirAll(filepath.Dir(draft), 0o700); err != nil {
		return err
	}
	from, err := os.Open(s.copyPath(old.digest))
	if err != nil {
		return errDamaged
	}
	defer from.Close()
	digest, err := duplicate(ctx, draft, from, old.Size, old.applyTo)
	if errors.Is(err, errChanging) || err == nil && digest != old.digest {
		return errDamaged
	}
	return err
}
