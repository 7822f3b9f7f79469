package audit

import (
	"bytes"
	"context"
	"database/sql"
	"fmt"
)

// Verify checks the whole chain, and its error names the first row that was
// edited, removed, moved or inserted. It cannot see that the newest rows were
// cut off, or that every hash after a change was computed again.
func (l *Log) Verify(ctx context.Context) error {
	err := l.db.Read(ctx, func(tx *sql.Tx) error {
		if err := verifyChain(ctx, tx); err != nil {
			return err
		}
		return verifyFile(ctx, tx)
	})
	if err != nil {
		return fmt.Errorf("the audit log does not verify: %w", err)
	}
	return nil
}

func verifyChain(ctx context.Context, tx *sql.Tx) error {
	rows, err := tx.QueryContext(ctx, `SELECT seq, action, kind, time, body, hash FROM log ORDER BY seq`)
	if err != nil {
		return err
	}
	defer rows.Close()
	var previous row
	for rows.Next() {
		var r row
		expected := previous.seq + 1
		switch err := rows.Scan(&r.seq, &r.action, &r.kind, &r.micros, &r.body, &r.hash); {
		case err != nil:
			return fmt.Errorf("row %d cannot be read: %w", expected, err)
		case r.seq > expected:
			return fmt.Errorf("row %d is missing", expected)
		case !bytes.Equal(r.hash, r.hashAfter(previous)):
			return fmt.Errorf("row %d (action %d) does not match its hash", r.seq, r.action)
		}
		previous = r
	}
	if err := rows.Err(); err != nil {
		return fmt.Errorf("row %d cannot be read: %w", previous.seq+1, err)
	}
	return nil
}

// verifyFile covers the index, through which List finds rows and which no hash protects.
func verifyFile(ctx context.Context, tx *sql.Tx) error {
	var finding string
	if err := tx.QueryRowContext(ctx, `PRAGMA integrity_check(1)`).Scan(&finding); err != nil {
		return err
	}
	if finding != "ok" {
		return fmt.Errorf("the file is damaged: %s", finding)
	}
	return nil
}
