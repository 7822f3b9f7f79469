package store

import (
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"

	sqlite3 "modernc.org/sqlite/lib"
)

// OpenToRead opens a database at whatever version it has, and never changes it.
// One that does not exist yet reads as empty.
func OpenToRead(path string) (*DB, error) {
	db, err := openToRead(path)
	if err != nil {
		return nil, fmt.Errorf("cannot open the database %s: %w", path, err)
	}
	return db, nil
}

func openToRead(path string) (db *DB, err error) {
	db = &DB{opened: &opened{readOnly: true}}
	if db.path, err = filepath.Abs(path); err != nil {
		return nil, err
	}
	if db.file, err = statDatabase(db.path); errors.Is(err, fs.ErrNotExist) {
		return db, db.connectToNothing()
	} else if err != nil {
		return nil, err
	}
	if db.path, err = filepath.EvalSymlinks(db.path); err != nil {
		return nil, err
	}
	return db, db.connectToRead()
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
