package audit

import (
	"context"
	"database/sql"
	"fmt"
	"time"
)

// pruneBatch rows are removed in one write, so that actions can go on in between.
var pruneBatch int64 = 50_000

// Cut is the oldest part of a log.
type Cut struct {
	// Through is its last row.
	Through       int64
	Rows, Actions int64
	// Kept rows are old enough too, but come after the mark to keep.
	Kept int64
}

// CutBefore finds the rows older than a moment. It stops at the first that is
// not, or that comes after keep, if keep is not nil: a chain can only lose its start.
func (l *Chain) CutBefore(ctx context.Context, before time.Time, keep *Mark) (cut Cut, err error) {
	err = l.read(ctx, func(tx *sql.Tx) error {
		err := tx.QueryRowContext(ctx, `SELECT coalesce(
			(SELECT seq - 1 FROM log WHERE time >= ? ORDER BY seq LIMIT 1), (SELECT max(seq) FROM log), 0)`,
			before.UnixMicro()).Scan(&cut.Through)
		if err != nil {
			return err
		}
		old := cut.Through
		if keep != nil {
			cut.Through = min(old, keep.Seq)
		}
		return tx.QueryRowContext(ctx, `SELECT count(*) FILTER (WHERE seq <= ?1), count(*) FILTER (WHERE seq <= ?1 AND kind = 'intent'),
			count(*) FILTER (WHERE seq > ?1) FROM log WHERE seq <= ?2`, cut.Through, old).Scan(&cut.Rows, &cut.Actions, &cut.Kept)
	})
	return cut, err
}

// Prune removes a cut, and leaves a log that verifies whenever it is stopped.
// The caller first verifies the log, or this would hide what was done to it,
// and begins an action, from which the numbering goes on. Only Compact erases the bytes.
func (l *Chain) Prune(ctx context.Context, cut Cut, progress Progress) error {
	for through := cut.Through - cut.Rows; through < cut.Through; {
		progress("removing rows", through-(cut.Through-cut.Rows), cut.Rows)
		through = min(through+pruneBatch, cut.Through)
		head, err := l.extend(ctx, l.db.Write, func(c *chainEnd) error {
			start, err := findStart(ctx, c.tx)
			if err != nil || start.Seq >= through { // another prune came first
				return err
			}
			last, err := findRow(ctx, c.tx, `WHERE seq = ?`, through)
			if err != nil {
				return err
			}
			if err := c.add(ctx, through, PruneRow, markOf(start.Log, last)); err != nil {
				return err
			}
			_, err = c.tx.ExecContext(ctx, `DELETE FROM log WHERE seq <= ?`, through)
			return err
		})
		if err != nil {
			return err
		}
		l.checkpoint.advance(head)
		if through < cut.Through {
			time.Sleep(60 * time.Millisecond) // longer than a waiting writer sleeps
		}
	}
	return nil
}

// Compact erases what is left of pruned rows, and gives their space back.
func (l *Chain) Compact(ctx context.Context, progress Progress) error {
	progress("rewriting the file", 0, 0)
	if err := l.db.Compact(ctx); err != nil {
		return fmt.Errorf("the file may still hold bytes of pruned rows; prune again to erase them: %w", err)
	}
	return nil
}
