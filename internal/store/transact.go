package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"os"
)

const synced = `PRAGMA synchronous = FULL`

// Read runs work on one snapshot, without holding up writers. It may run work
// more than once.
func (db *DB) Read(ctx context.Context, work func(*sql.Tx) error) error {
	if err := db.use(db.connectToWrite); err != nil {
		return err
	}
	return db.read(ctx, work)
}

func (db *DB) read(ctx context.Context, work func(*sql.Tx) error) error {
	return db.withConnection(ctx, func(conn *sql.Conn) error {
		return transact(ctx, conn, &sql.TxOptions{ReadOnly: true}, work)
	})
}

// Write runs work with other writers locked out, and returns nil only once the
// result is on disk. It may run work more than once, but commits at most once.
func (db *DB) Write(ctx context.Context, work func(*sql.Tx) error) error {
	return db.write(ctx, synced, work)
}

// WriteUnsynced is Write without the wait for the disk. The result outlives the
// process, but a power cut may undo it until the next Write or Sync.
func (db *DB) WriteUnsynced(ctx context.Context, work func(*sql.Tx) error) error {
	return db.write(ctx, `PRAGMA synchronous = NORMAL`, work)
}

// Sync puts on disk whatever any process has committed. It works after Close too.
func (db *DB) Sync() error {
	// SQLite takes no lock on this file, so closing it drops none.
	journal, err := os.Open(db.path + "-wal")
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	return errors.Join(journal.Sync(), journal.Close())
}

// Writable fails if Write is sure to.
func (db *DB) Writable() error {
	if err := db.use(db.connectToWrite); err != nil {
		return err
	}
	if db.readOnly {
		return fmt.Errorf("%s or its folder is read-only", db.path)
	}
	// SQLite would go on committing to a file that nobody can read any more.
	if now, err := os.Stat(db.name); err != nil || !os.SameFile(now, db.file) {
		return fmt.Errorf("%s was moved or removed while in use", db.name)
	} else if now.Size() == 0 {
		return fmt.Errorf("%s was emptied while in use", db.name)
	}
	return nil
}

func (db *DB) write(ctx context.Context, durability string, work func(*sql.Tx) error) error {
	if err := db.Writable(); err != nil {
		return err
	}
	return db.withConnection(ctx, func(conn *sql.Conn) error {
		if _, err := conn.ExecContext(ctx, durability); err != nil {
			return err
		}
		return transact(ctx, conn, nil, func(tx *sql.Tx) error {
			// A newer guard may have migrated the file since it was opened.
			if _, err := knownVersion(ctx, tx); err != nil {
				return err
			}
			return work(tx)
		})
	})
}

// Compact rewrites the file and empties its journal, so that neither holds a
// byte of any deleted row. Writers wait meanwhile.
func (db *DB) Compact(ctx context.Context) error {
	if err := db.Writable(); err != nil {
		return err
	}
	err := db.withConnection(ctx, func(conn *sql.Conn) error {
		_, err := conn.ExecContext(ctx, `PRAGMA synchronous = FULL; VACUUM`)
		return err
	})
	if err != nil {
		return err
	}
	return db.withConnection(ctx, func(conn *sql.Conn) error {
		var busy, frames, copied int
		err := conn.QueryRowContext(ctx, `PRAGMA wal_checkpoint(TRUNCATE)`).Scan(&busy, &frames, &copied)
		if busy != 0 {
			return errBeingRead
		}
		return err
	})
}

var errBeingRead = errors.New("the database is being read")

func (db *DB) withConnection(ctx context.Context, work func(*sql.Conn) error) error {
	return whileBusy(ctx, func() error {
		conn, err := db.pool.Conn(ctx)
		if err != nil {
			return err
		}
		defer conn.Close()
		return work(conn)
	})
}

func transact(ctx context.Context, conn *sql.Conn, options *sql.TxOptions, work func(*sql.Tx) error) error {
	tx, err := conn.BeginTx(ctx, options)
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }()
	if err := work(tx); err != nil {
		return err
	}
	return tx.Commit()
}
