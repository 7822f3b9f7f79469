package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"
)

const (
	lockPatience = 10 * time.Second
	retryPause   = 2 * time.Millisecond
)

// DB is guard's SQLite database. Goroutines and processes may share it.
type DB struct {
	pool     *sql.DB
	path     string
	file     fs.FileInfo
	readOnly bool
}

// Open creates the database at path, or brings it to the current schema. A
// newer, corrupt or foreign file gives an error and is left as it was. A
// read-only one opens, and fails every Write.
func Open(path string) (*DB, error) {
	db, err := open(path)
	if err != nil {
		return nil, fmt.Errorf("cannot open the database %s: %w", path, err)
	}
	return db, nil
}

func open(path string) (*DB, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	file, err := ensureFile(path)
	if err != nil {
		return nil, err
	}
	// SQLite keeps the -wal file beside the target of a link.
	if path, err = filepath.EvalSymlinks(path); err != nil {
		return nil, err
	}
	db := &DB{path: path, file: file, readOnly: !writable(path, file)}
	if db.pool, err = sql.Open("sqlite", dataSourceName(path, db.readOnly)); err != nil {
		return nil, err
	}
	if err := db.migrate(context.Background()); err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return db, nil
}

// Close releases the database.
func (db *DB) Close() error {
	return db.pool.Close()
}

// Read runs work on one snapshot, without holding up writers. It may run work
// more than once.
func (db *DB) Read(ctx context.Context, work func(*sql.Tx) error) error {
	return db.transact(ctx, &sql.TxOptions{ReadOnly: true}, work)
}

// Write runs work with other writers locked out, and returns nil only once the
// result is on disk. It may run work more than once, but commits at most once.
func (db *DB) Write(ctx context.Context, work func(*sql.Tx) error) error {
	if db.readOnly {
		return fmt.Errorf("%s or its folder is read-only", db.path)
	}
	// SQLite would go on committing to a file that nobody can read any more.
	if now, err := os.Stat(db.path); err != nil || !os.SameFile(now, db.file) {
		return fmt.Errorf("%s was moved or removed while in use", db.path)
	}
	return db.transact(ctx, nil, work)
}

func (db *DB) transact(ctx context.Context, options *sql.TxOptions, work func(*sql.Tx) error) error {
	return whileBusy(ctx, func() error {
		tx, err := db.pool.BeginTx(ctx, options)
		if err != nil {
			return err
		}
		defer func() { _ = tx.Rollback() }()
		if err := work(tx); err != nil {
			return err
		}
		return tx.Commit()
	})
}

// whileBusy stands in for SQLite's own waiting, which ignores ctx and is
// skipped when two processes change the journal mode at once.
func whileBusy(ctx context.Context, attempt func() error) error {
	deadline := time.Now().Add(lockPatience)
	for {
		err := attempt()
		if cause, ok := errors.AsType[*sqlite.Error](err); !ok || cause.Code()&0xff != sqlite3.SQLITE_BUSY {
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
