package kept

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"guard/internal/store"
)

const (
	// block is the least that a copy counts for.
	block = 4096
	// leftFree stays free on the disk, for the log and the index.
	leftFree = 1 << 20
)

var (
	errFull    = errors.New("the disk is full")
	errDamaged = errors.New("its copy is damaged or missing")
)

func inUnits(bytes int64) string {
	return strings.Replace(humanize.Bytes(uint64(bytes)), ".0 ", " ", 1)
}

func (s *Store) copyPath(digest string) string { return filepath.Join(s.dir, "copies", digest) }

// expiry is the time since which a copy must have been used, to be in date.
func (s *Store) expiry() time.Time { return s.now().Add(-maxAge) }

// holds reports whether a copy is there, in date, and untouched since it was made.
func (s *Store) holds(x index, digest string) bool {
	if digest == absent {
		return true
	}
	c, err := x.copy(digest)
	if err != nil || s.now().Sub(c.used) > maxAge {
		return false
	}
	info, err := os.Lstat(s.copyPath(digest))
	if err != nil || info.Size() != c.size {
		return false
	}
	return info.ModTime().Equal(c.written) || verify(x.ctx, s.copyPath(digest), digest, c.size) == nil
}

func verify(ctx context.Context, path, digest string, size int64) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	if found, _ := digestOf(ctx, file, size); found != digest {
		return cmp.Or(context.Cause(ctx), errDamaged)
	}
	return nil
}

// equalCopy gives the digest of a sound copy with the file's content, if there is one.
func (s *Store) equalCopy(x index, file *os.File, size int64) (string, error) {
	if likely, err := x.number(`SELECT count(*) FROM copies WHERE size = ?`, size); err != nil || likely == 0 {
		return "", err
	}
	digest, err := digestOf(x.ctx, file, size)
	if err != nil || !s.holds(x, digest) || verify(x.ctx, s.copyPath(digest), digest, size) != nil {
		return "", err
	}
	return digest, nil
}

// room fails if a copy would pass the limit, or take the space that the save itself needs.
func (s *Store) room(x index, bytes int64) error {
	used, err := x.number(`SELECT coalesce(sum(max(size, ?)), 0) FROM copies WHERE used >= ?`, block, s.expiry().UnixNano())
	if err != nil {
		return err
	}
	if used+max(bytes, block) > s.maxTotal {
		return fmt.Errorf("the copies would pass their limit of %s (`guard audit prune` makes room)", inUnits(s.maxTotal))
	}
	if !diskHas(s.dir, 2*bytes+leftFree) {
		return errors.New("the disk is too full")
	}
	return nil
}

// copyIn keeps v, unless it changes meanwhile.
func (s *Store) copyIn(x index, v Version, limited bool) (Version, error) {
	v, err := v.aged()
	if err != nil {
		return v, err
	}
	file, err := v.openToKeep()
	if err != nil {
		return v, err
	}
	defer file.Close()
	v.digest, err = s.equalCopy(x, file, v.Size)
	if err != nil {
		return v, err
	}
	if v.digest != "" {
		_, err = v.again()
		return v, cmp.Or(err, x.use(v.digest, s.now()))
	}
	err = s.sweep(x)
	if err == nil && limited {
		err = s.room(x, v.Size)
	}
	if err != nil {
		return v, err
	}
	// This is not store.Replace, since a copy is named by its digest, which is known only once it is written.
	draft := s.copyPath("draft")
	defer os.Remove(draft)
	v.digest, err = duplicate(x.ctx, draft, file, v.Size, nil)
	if err != nil {
		return v, err
	}
	if _, err := v.again(); err != nil {
		return v, err
	}
	// Where the stamp would not show a write, the content has to.
	if v.fresh && verify(x.ctx, draft, v.digest, v.Size) != nil {
		return v, errChanging
	}
	info, err := os.Stat(draft)
	if err != nil {
		return v, err
	}
	if err := os.Rename(draft, s.copyPath(v.digest)); err != nil {
		return v, err
	}
	if err := store.SyncFolder(filepath.Dir(draft)); err != nil {
		return v, err
	}
	return v, x.exec(`REPLACE INTO copies VALUES (?, ?, ?, ?)`, v.digest, v.Size, info.ModTime().UnixNano(), s.now().UnixNano())
}

// duplicate puts a new private file on disk, and meanwhile takes the digest of its source.
func duplicate(ctx context.Context, path string, from *os.File, size int64, finish func(*os.File) error) (string, error) {
	to, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return "", err
	}
	written := make(chan error)
	go func() {
		var err error
		if !clone(to, from) {
			_, err = io.Copy(to, io.LimitReader(from, size+1))
		}
		if err == nil && finish != nil {
			err = finish(to)
		}
		written <- cmp.Or(err, to.Sync(), to.Close())
	}()
	digest, err := digestOf(ctx, from, size)
	return digest, cmp.Or(err, <-written)
}

// noteAge is how long a note outlives its copy, to say what became of it.
const noteAge = 365 * 24 * time.Hour

func (s *Store) expire(x index) error {
	old, err := x.number(`SELECT count(*) FROM copies WHERE used < ?`, s.expiry().UnixNano())
	if err != nil || old == 0 {
		return err
	}
	return s.sweep(x)
}

// sweep removes what has expired, and what a killed process left.
func (s *Store) sweep(x index) error {
	return s.forget(x, s.expiry(), s.now().Add(-noteAge))
}

// forget removes the files first, since on a full disk the index cannot change until they are gone.
func (s *Store) forget(x index, copiesBefore, notesBefore time.Time) error {
	wanted, err := x.digestsUsedSince(copiesBefore)
	if err != nil {
		return err
	}
	entries, err := os.ReadDir(s.copyPath(""))
	if err != nil {
		return err
	}
	for _, entry := range entries {
		if !wanted[entry.Name()] {
			if err := os.Remove(s.copyPath(entry.Name())); err != nil {
				return err
			}
		}
	}
	return cmp.Or(
		x.exec(`DELETE FROM copies WHERE used < ?`, copiesBefore.UnixNano()),
		x.exec(`DELETE FROM files WHERE seen < ?`, copiesBefore.UnixNano()),
		x.exec(`DELETE FROM notes WHERE time < ?`, notesBefore.UnixNano()),
	)
}

// Prune removes the notes from before a time, and the copies that no later one needs.
// It says how many copies, of what size.
func (s *Store) Prune(ctx context.Context, before time.Time, dryRun bool) (copies int64, bytes string, err error) {
	if _, err := os.Stat(s.dir); errors.Is(err, fs.ErrNotExist) {
		return 0, "", nil
	}
	transact, copiesBefore := s.write, before
	if dryRun {
		transact = s.read
	}
	if expiry := s.expiry(); expiry.After(before) {
		copiesBefore = expiry
	}
	var total int64
	err = transact(ctx, func(x index) error {
		row := x.row(`SELECT count(*), coalesce(sum(size), 0) FROM copies WHERE used < ?`, copiesBefore.UnixNano())
		err := row.Scan(&copies, &total)
		if err != nil || dryRun {
			return err
		}
		return s.forget(x, copiesBefore, before)
	})
	return copies, inUnits(total), plain(err)
}
