// Package audit keeps the append-only, hash-chained log of what agents
// proposed and what became of it.
package audit

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"guard/internal/store"
)

// Log is an open audit log. Goroutines and processes may share one file.
type Log struct {
	db *store.DB
}

// Open opens the log at path, creating it and its folder if need be. A newer,
// corrupt or foreign file gives an error and is left as it was. A read-only
// file can be listed and verified, but not added to.
func Open(path string) (*Log, error) {
	db, err := store.Open(path)
	if err != nil {
		return nil, err
	}
	return &Log{db: db}, nil
}

// Close releases the log.
func (l *Log) Close() error {
	return l.db.Close()
}

// Begin records an intent and returns the action's number. The intent is on
// disk when Begin returns; after an error the action must not be sent.
func (l *Log) Begin(ctx context.Context, intent Intent) (id int64, err error) {
	err = l.write(ctx, func(tx *sql.Tx) (err error) {
		id, err = appendIntent(ctx, tx, intent)
		return err
	})
	if err != nil {
		return 0, err
	}
	return id, nil
}

// Finish records, once, how an action from Begin ended. It does so even if ctx
// is cancelled, since input may already have gone out.
func (l *Log) Finish(ctx context.Context, id int64, result Result) error {
	ctx = context.WithoutCancel(ctx)
	return l.write(ctx, func(tx *sql.Tx) error {
		if err := checkUnfinished(ctx, tx, id); err != nil {
			return err
		}
		return appendRow(ctx, tx, id, outcomeRow, result.bounded())
	})
}

// Record is Begin and Finish in one transaction, for an action that sends nothing.
func (l *Log) Record(ctx context.Context, intent Intent, result Result) (id int64, err error) {
	err = l.write(ctx, func(tx *sql.Tx) (err error) {
		if id, err = appendIntent(ctx, tx, intent); err != nil {
			return err
		}
		return appendRow(ctx, tx, id, outcomeRow, result.bounded())
	})
	if err != nil {
		return 0, err
	}
	return id, nil
}

func (l *Log) write(ctx context.Context, work func(*sql.Tx) error) error {
	if err := l.db.Write(ctx, work); err != nil {
		return fmt.Errorf("cannot write to the audit log: %w", err)
	}
	return nil
}

func checkUnfinished(ctx context.Context, tx *sql.Tx, id int64) error {
	var rows int
	err := tx.QueryRowContext(ctx, `SELECT count(*) FROM log WHERE kind IN (?, ?) AND action = ?`, intentRow, outcomeRow, id).Scan(&rows)
	switch {
	case err != nil:
		return err
	case rows == 0:
		return fmt.Errorf("action %d was never begun", id)
	case rows > 1:
		return fmt.Errorf("action %d is already finished", id)
	}
	return nil
}

func appendIntent(ctx context.Context, tx *sql.Tx, intent Intent) (int64, error) {
	var id int64
	if err := tx.QueryRowContext(ctx, `SELECT coalesce(max(action), 0) + 1 FROM log WHERE kind = ?`, intentRow).Scan(&id); err != nil {
		return 0, err
	}
	return id, appendRow(ctx, tx, id, intentRow, intent.bounded())
}

func appendRow[Body Intent | Result](ctx context.Context, tx *sql.Tx, id int64, kind rowKind, body Body) error {
	encoded, err := json.Marshal(body)
	if err != nil {
		return err
	}
	var last row
	err = tx.QueryRowContext(ctx, `SELECT seq, hash FROM log ORDER BY seq DESC LIMIT 1`).Scan(&last.seq, &last.hash)
	if err != nil && !errors.Is(err, sql.ErrNoRows) {
		return err
	}
	next := row{seq: last.seq + 1, action: id, kind: kind, micros: time.Now().UnixMicro(), body: string(encoded)}
	_, err = tx.ExecContext(ctx, `INSERT INTO log (seq, action, kind, time, body, hash) VALUES (?, ?, ?, ?, ?, ?)`,
		next.seq, next.action, next.kind, next.micros, next.body, next.hashAfter(last))
	return err
}
