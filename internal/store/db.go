package store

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
	"slices"
	"sync"
	"time"

	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"
)

// DB is guard's SQLite database. Goroutines and processes may share it.
type DB struct {
	// name is the path as given, made absolute.
	name string

	// mutex guards connecting and closing. The fields after these do not change once connected.
	mutex             sync.Mutex
	connected, closed bool

	pool *sql.DB
	// path has name's links followed.
	path     string
	file     fs.FileInfo
	readOnly bool
	version  int
}

// At gives the database at path, and touches no file until its first use. So one
// that cannot be opened is a refusal with a reason, and not a failure to start.
func At(path string) *DB {
	name, _ := filepath.Abs(path) // it fails only with no working folder, and then so does the first use
	return &DB{name: cmp.Or(name, path)}
}

// Open is At, and connects at once.
func Open(path string) (*DB, error) {
	db := At(path)
	return db, db.use(db.connectToWrite)
}

// use connects, unless that has been done. After a failure the next use tries again.
func (db *DB) use(connect func() error) error {
	db.mutex.Lock()
	defer db.mutex.Unlock()
	if db.closed {
		return errors.New("the database is closed")
	}
	if !db.connected {
		if err := connect(); err != nil {
			return fmt.Errorf("cannot open the database %s: %w", db.name, err)
		}
		db.connected = true
	}
	return nil
}

// connectToWrite creates the database, or brings it to the current schema. A newer, corrupt or
// foreign file gives an error and is left as it was. A read-only one opens, and fails every Write.
func (db *DB) connectToWrite() (err error) {
	if db.file, err = ensureFile(db.name); err != nil {
		return err
	}
	// SQLite keeps the -wal file beside the target of a link.
	if db.path, err = filepath.EvalSymlinks(db.name); err != nil {
		return err
	}
	if db.readOnly = !writable(db.path, db.file); db.readOnly {
		return db.connectToRead()
	}
	unlockCompanions(db.path)
	// As every distribution's SQLite does. It spares the disk a file's timestamps; macOS has no such call.
	_, _ = sqlite.Fdatasync(true)
	return db.connect(url.Values{"mode": {"rw"}})
}

// Close releases the database.
func (db *DB) Close() error {
	db.mutex.Lock()
	defer db.mutex.Unlock()
	db.closed = true
	if !db.connected {
		return nil
	}
	return db.pool.Close()
}

// Name is the database's absolute path.
func (db *DB) Name() string { return db.name }

// Version is the schema's, which is an older one only in a file opened read-only.
func (db *DB) Version() int { return db.version }

const (
	lockPatience = 10 * time.Second
	retryPause   = 2 * time.Millisecond
)

func dataSourceName(path string, options url.Values) string {
	options.Set("_busy_timeout", "50") // milliseconds; whileBusy does the longer waiting
	options.Add("_pragma", "fullfsync(1)")
	options.Set("_txlock", "immediate")
	options.Set("_error_rc", "1")
	return (&url.URL{Scheme: "file", Path: path, RawQuery: options.Encode()}).String()
}

func (db *DB) connect(options url.Values) (err error) {
	if db.pool, err = sql.Open("sqlite", dataSourceName(db.path, options)); err != nil {
		return err
	}
	if err := db.migrate(context.Background()); err != nil {
		return errors.Join(err, db.pool.Close())
	}
	return nil
}

// whileBusy stands in for SQLite's own waiting, which ignores ctx and is
// skipped when two processes change the journal mode at once.
func whileBusy(ctx context.Context, attempt func() error) error {
	deadline := time.Now().Add(lockPatience)
	for {
		err := attempt()
		if cause, ok := errors.AsType[*sqlite.Error](err); ok && cause.Code() == sqlite3.SQLITE_IOERR_SHMSIZE {
			return fmt.Errorf("its -shm file cannot grow, most likely because the disk is full: %w", err)
		}
		if !hasCode(err, sqlite3.SQLITE_BUSY) && !errors.Is(err, errBeingRead) {
			return err
		}
		if time.Now().After(deadline) {
			return fmt.Errorf("another process has held it for %s: %w", lockPatience, err)
		}
		select {
		case <-ctx.Done():
			return fmt.Errorf("%w: %w", err, ctx.Err())
		case <-time.After(retryPause):
		}
	}
}

func hasCode(err error, codes ...int) bool {
	cause, ok := errors.AsType[*sqlite.Error](err)
	return ok && slices.Contains(codes, cause.Code()&0xff)
}

// OpenToRead opens a database at whatever version it has, and never changes it.
// One that does not exist yet reads as empty.
func OpenToRead(path string) (*DB, error) {
	db := At(path)
	return db, db.use(func() (err error) {
		db.path, db.readOnly = db.name, true
		if db.file, err = statDatabase(db.name); errors.Is(err, fs.ErrNotExist) {
			return db.connectToNothing()
		} else if err != nil {
			return err
		}
		if db.path, err = filepath.EvalSymlinks(db.name); err != nil {
			return err
		}
		return db.connectToRead()
	})
}

func (db *DB) connectToRead() error {
	journal, noJournal := os.Stat(db.path + "-wal")
	immutable := url.Values{"mode": {"ro"}, "immutable": {"1"}}
	var err error
	switch {
	case noJournal == nil: // a connection that could write would move the journal into the file
		err = db.connect(url.Values{"mode": {"ro"}})
	case writable(db.path, db.file): // one that could not would leave -wal and -shm files behind
		err = db.connect(url.Values{"mode": {"rw"}, "_query_only": {"1"}})
	default:
		err = db.connect(immutable)
	}
	// On a full or read-only disk no -shm file can be made, so nobody is writing, and locks can be done without.
	if hasCode(err, sqlite3.SQLITE_IOERR, sqlite3.SQLITE_FULL, sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_READONLY) {
		if noJournal != nil || journal.Size() == 0 {
			err = db.connect(immutable)
		} else if !mayWrite(filepath.Dir(db.path)) { // or closing could remove the journal
			err = db.connect(url.Values{"mode": {"ro"}, "vfs": {"unix-none"}, "_pragma": {"locking_mode(exclusive)"}})
		}
	}
	if err == nil && db.version == 0 {
		return errors.Join(db.pool.Close(), db.connectToNothing())
	}
	return err
}

func (db *DB) connectToNothing() (err error) {
	if db.pool, err = sql.Open("sqlite", ":memory:"); err != nil {
		return err
	}
	db.pool.SetMaxOpenConns(1) // each would have a memory of its own
	db.version = 1
	_, err = db.pool.Exec(migrations[0])
	return err
}
