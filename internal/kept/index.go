package kept

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"sync"
	"syscall"
	"time"

	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"

	"guard/internal/store"
)

const format = 1

// Times are in nanoseconds since 1970. A content is named by its BLAKE3 digest, or is "absent".
const schema = `
CREATE TABLE copies (digest TEXT PRIMARY KEY, size INTEGER, written INTEGER, used INTEGER) WITHOUT ROWID;
CREATE TABLE files (
	path BLOB PRIMARY KEY, stamp TEXT, digest TEXT, original TEXT, seen INTEGER, noted INTEGER DEFAULT 0,
	extent BLOB, extent_of TEXT) WITHOUT ROWID;
CREATE TABLE notes (
	id INTEGER PRIMARY KEY AUTOINCREMENT, path BLOB, kind TEXT, time INTEGER, action INTEGER, run TEXT, approved INTEGER,
	before TEXT, size INTEGER, mode INTEGER, uid INTEGER, gid INTEGER, after TEXT, undoes INTEGER);
CREATE INDEX notes_by_path ON notes (path);
CREATE INDEX notes_by_time ON notes (time);
PRAGMA user_version = 1;`

// lockPatience outlasts another process's copy of the largest file.
const lockPatience = time.Minute

// creating keeps SQLite off a new index until its descriptor is closed, which would drop the process's locks on it.
var creating sync.RWMutex

// index is a transaction on what the store knows.
type index struct {
	ctx context.Context
	tx  *sql.Tx
}

func (s *Store) indexPath() string { return filepath.Join(s.dir, "index.db") }

// read creates nothing: a store that is not there reads as an empty one.
func (s *Store) read(ctx context.Context, work func(index) error) error {
	creating.RLock()
	info, err := os.Stat(s.indexPath())
	creating.RUnlock()
	if errors.Is(err, fs.ErrNotExist) || err == nil && info.Size() == 0 {
		return s.transact(ctx, toReadEmpty, work)
	}
	return s.transact(ctx, toRead, work)
}

// write holds the store's lock, which covers the copies too, and commits to disk.
func (s *Store) write(ctx context.Context, work func(index) error) error {
	unlock, err := s.lock(ctx)
	if err != nil {
		return err
	}
	defer unlock()
	return s.transact(ctx, toWrite, work)
}

func (s *Store) lock(ctx context.Context) (unlock func(), err error) {
	if err := s.create(); err != nil {
		return nil, fmt.Errorf("the folder for copies cannot be made: %w", plain(err))
	}
	ctx, cancel := context.WithTimeoutCause(ctx, lockPatience, errors.New("another process is holding the copies"))
	defer cancel()
	unlock, err = store.Lock(ctx, filepath.Join(s.dir, "lock"), 2*time.Millisecond)
	if err != nil {
		return nil, cmp.Or(context.Cause(ctx), fmt.Errorf("the folder for copies cannot be locked: %w", plain(err)))
	}
	return unlock, nil
}

// create makes the index ahead of SQLite, which would make it readable to all.
func (s *Store) create() error {
	if err := os.MkdirAll(s.copyPath(""), 0o700); err != nil {
		return err
	}
	creating.Lock()
	defer creating.Unlock()
	file, err := os.OpenFile(s.indexPath(), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if errors.Is(err, fs.ErrExist) {
		return nil
	} else if err != nil {
		return err
	}
	return cmp.Or(file.Close(), store.SyncFolder(filepath.Dir(s.dir)))
}

// The ways to open the index, as SQLite's options.
const (
	toWrite     = "mode=rw&_txlock=immediate"
	toRead      = "mode=rw&_txlock=deferred"
	toReadEmpty = "mode=memory&_txlock=deferred"
)

// pragmas choose a rollback journal, which lets a full disk be read. Truncating it commits with no change to the folder.
const pragmas = "&_pragma=busy_timeout(10000)&_pragma=journal_mode(truncate)&_pragma=secure_delete(1)&_pragma=fullfsync(1)"

func (s *Store) transact(ctx context.Context, way string, work func(index) error) (err error) {
	defer func() {
		if _, ok := errors.AsType[*sqlite.Error](err); ok && !isFull(err) {
			err = fmt.Errorf("the index of copies, %s, cannot be used: %w", s.indexPath(), err)
		}
	}()
	db, err := sql.Open("sqlite", (&url.URL{Scheme: "file", Path: s.indexPath(), RawQuery: way + pragmas}).String())
	if err != nil {
		return err
	}
	defer db.Close()
	tx, err := db.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }()
	x := index{ctx, tx}
	switch version, err := x.number(`PRAGMA user_version`); {
	case err != nil:
		return err
	case version > format:
		return errors.New("the copies were kept by a newer guard")
	case version == 0 && way == toRead:
		_ = tx.Rollback() // the first writer was killed
		return s.transact(ctx, toReadEmpty, work)
	case version == 0:
		if err := x.exec(schema); err != nil {
			return err
		}
	}
	if err := work(x); err != nil {
		return err
	}
	return tx.Commit()
}

func isFull(err error) bool {
	cause, ok := errors.AsType[*sqlite.Error](err)
	return ok && cause.Code() == sqlite3.SQLITE_FULL || errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT)
}

func (x index) exec(query string, args ...any) error {
	_, err := x.tx.ExecContext(x.ctx, query, args...)
	return err
}

func (x index) row(query string, args ...any) *sql.Row {
	return x.tx.QueryRowContext(x.ctx, query, args...)
}

func (x index) number(query string, args ...any) (n int64, err error) {
	err = x.row(query, args...).Scan(&n)
	return n, err
}

// knownFile is a path as guard last saw it. The zero value is one that it has not seen.
type knownFile struct {
	stamp, digest string
	// original is the content that the present run of saves starts from.
	original string
	noted    time.Time
}

func (f knownFile) is(v Version) bool { return f.stamp == v.stamp }

func (x index) known(path string) (f knownFile, err error) {
	var noted int64
	row := x.row(`SELECT stamp, digest, original, noted FROM files WHERE path = ?`, []byte(path))
	err = row.Scan(&f.stamp, &f.digest, &f.original, &noted)
	f.noted = time.Unix(0, noted)
	if errors.Is(err, sql.ErrNoRows) {
		return f, nil
	}
	return f, err
}

func (x index) setFile(v Version, original string, now time.Time) error {
	if v.fresh {
		v.stamp = ""
	}
	return x.exec(`INSERT INTO files (path, stamp, digest, original, seen) VALUES (?1, ?2, ?3, ?4, ?5)
		ON CONFLICT DO UPDATE SET stamp = ?2, digest = ?3, original = ?4, seen = ?5`,
		[]byte(v.Path), v.stamp, v.digest, original, now.UnixNano())
}

type copyRow struct {
	size          int64
	written, used time.Time
}

func (x index) copy(digest string) (c copyRow, err error) {
	var written, used int64
	err = x.row(`SELECT size, written, used FROM copies WHERE digest = ?`, digest).Scan(&c.size, &written, &used)
	c.written, c.used = time.Unix(0, written), time.Unix(0, used)
	return c, err
}

// use starts a copy's age again.
func (x index) use(digest string, now time.Time) error {
	return x.exec(`UPDATE copies SET used = max(used, ?) WHERE digest = ?`, now.UnixNano(), digest)
}

func (x index) digestsUsedSince(since time.Time) (map[string]bool, error) {
	rows, err := x.tx.QueryContext(x.ctx, `SELECT digest FROM copies WHERE used >= ?`, since.UnixNano())
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	digests := map[string]bool{}
	for rows.Next() {
		var digest string
		if err := rows.Scan(&digest); err != nil {
			return nil, err
		}
		digests[digest] = true
	}
	return digests, rows.Err()
}

// addNote gives the note its id.
func (x index) addNote(n *Note) (err error) {
	v, path, at := n.Before, []byte(n.Before.Path), n.Time.UnixNano()
	n.id, err = x.number(`INSERT INTO notes VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, '', ?) RETURNING id`,
		path, string(n.Kind), at, n.Action, n.Run, n.Approved, v.digest, v.Size, v.mode, v.uid, v.gid, n.undoes)
	if err != nil {
		return err
	}
	return cmp.Or(x.use(v.digest, n.Time), x.exec(`UPDATE files SET noted = ?1, seen = ?1 WHERE path = ?2`, at, path))
}

// setAfter records what a note's step wrote.
func (x index) setAfter(n Note, v Version) error {
	return x.exec(`UPDATE notes SET after = ? WHERE id = ?`, v.digest, n.id)
}

func (x index) notes(clauses string, args ...any) (notes []Note, err error) {
	rows, err := x.tx.QueryContext(x.ctx, `SELECT * FROM notes `+clauses, args...)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	for rows.Next() {
		var n Note
		var at int64
		v := &n.Before
		err := rows.Scan(&n.id, &v.Path, &n.Kind, &at, &n.Action, &n.Run, &n.Approved,
			&v.digest, &v.Size, &v.mode, &v.uid, &v.gid, &n.after, &n.undoes)
		if err != nil {
			return nil, err
		}
		n.Time = time.Unix(0, at)
		notes = append(notes, n)
	}
	return notes, rows.Err()
}

// lastNote gives the zero note for a file that has none.
func (x index) lastNote(path string) (Note, error) {
	notes, err := x.notes(`WHERE path = ? ORDER BY id DESC LIMIT 1`, []byte(path))
	if len(notes) == 0 {
		return Note{}, err
	}
	return notes[0], err
}
