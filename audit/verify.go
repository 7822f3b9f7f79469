package audit

import (
	"bytes"
	"context"
	"database/sql"
	"encoding/hex"
	"errors"
	"fmt"

	"guard/internal/store"
)

// Proof is what a log that verifies was found to hold.
type Proof struct {
	// Head marks the newest row, and is the checkpoint to keep.
	Head Mark
	// Pruned rows came before the oldest one.
	Pruned, Actions int64
	// Counting is how many actions have repeats that are not in the chain yet.
	Counting int
	// Own is the checkpoint beside the database; zero if there is none.
	Own Mark
	// Given is the newest of the given checkpoints, and Outdated counts those whose rows were pruned.
	Given    Mark
	Outdated int
}

// Verify checks the chain, the checkpoint beside the database, the given
// checkpoints and the file. Its error names the first row at fault.
func (l *Chain) Verify(ctx context.Context, given []Mark, progress Progress) (proof Proof, err error) {
	// It is read before the snapshot is taken, or it could be ahead of that.
	own, unreadable := l.checkpoint.read()
	err = l.db.Read(ctx, func(tx *sql.Tx) error {
		start, err := findStart(ctx, tx)
		if err != nil {
			return err
		}
		if proof, err = verifyChain(ctx, tx, start, progress); err != nil {
			return err
		}
		if err := proof.holdTo(ctx, tx, start, given); err != nil {
			return err
		}
		if err = unreadable; own.Seq > 0 {
			proof.Own, err = own, start.check(ctx, tx, own)
		}
		if err != nil {
			return fmt.Errorf("%w (by the checkpoint %s; if you replaced the log yourself, remove that file)", err, l.checkpoint)
		}
		open, err := l.openCounts(ctx, tx)
		if proof.Counting = len(open); err != nil {
			return err
		}
		progress("checking the file", 0, 0)
		return verifyFile(ctx, tx)
	})
	if ctx.Err() != nil {
		return Proof{}, fmt.Errorf("the audit log was not verified: %w", context.Cause(ctx))
	} else if err != nil {
		return Proof{}, fmt.Errorf("the audit log does not verify: %w", err)
	}
	_ = l.db.Sync() // so that Head outlives a power cut; a read-only disk refuses, and has no need
	return proof, nil
}

// holdTo needs one checkpoint that can still be checked, since a forged prune would outdate them all.
func (p *Proof) holdTo(ctx context.Context, tx *sql.Tx, start start, given []Mark) error {
	for _, mark := range given {
		switch err := start.check(ctx, tx, mark); {
		case errors.Is(err, errPruned):
			p.Outdated++
		case err != nil:
			return fmt.Errorf("%w (by the given checkpoint of row %d)", err, mark.Seq)
		case mark.Seq > p.Given.Seq:
			p.Given = mark
		}
	}
	if p.Outdated > 0 && p.Given.Seq == 0 {
		return fmt.Errorf("rows 1 to %d were pruned, and no given checkpoint is newer, so none can vouch for the rest", start.Seq)
	}
	return nil
}

func verifyChain(ctx context.Context, tx *sql.Tx, start start, progress Progress) (Proof, error) {
	proof := Proof{Pruned: start.Seq}
	last, err := lastRow(ctx, tx)
	if err != nil {
		return proof, err
	}
	previous := Row{Seq: start.Seq}
	previous.Hash, _ = hex.DecodeString(start.Hash) // a bad one fails the first row
	var fault error
	err = each(ctx, tx, selectRows+`ORDER BY seq`, nil, func(rows *sql.Rows) error {
		var r Row
		if err := rows.Scan(r.columns()...); err != nil {
			return err
		}
		if fault = r.follows(previous); fault != nil {
			return fault
		}
		if previous = r; r.Kind == IntentRow {
			proof.Actions++
		}
		progress("checking the chain", r.Seq-start.Seq, last.Seq-start.Seq)
		return nil
	})
	switch {
	case err == nil:
		proof.Head = markOf(start.Log, previous)
		return proof, nil
	case fault == nil:
		return proof, fmt.Errorf("row %d cannot be read: %w", previous.Seq+1, err)
	case start.record.Kind == PruneRow && previous.Seq == start.Seq:
		// The fault may lie in the row that says where the chain starts.
		before, err := findRow(ctx, tx, `WHERE seq = ?`, start.record.Seq-1)
		if err == nil && before.Seq > 0 && start.record.follows(before) != nil {
			return proof, start.record.follows(before)
		}
	}
	return proof, fault
}

func (r Row) follows(previous Row) error {
	switch expected := previous.Seq + 1; {
	case r.Seq > expected:
		return fmt.Errorf("row %d is missing: it was removed or moved, and the next is row %d", expected, r.Seq)
	case r.Seq < expected || !bytes.Equal(r.Hash, r.HashAfter(previous.Hash)):
		return fmt.Errorf("row %d (action %d) does not match its hash: it was edited, moved or inserted", r.Seq, r.Action)
	}
	return nil
}

// verifyFile covers what decides which rows Select finds, and no hash protects: the columns' types, and the indexes.
func verifyFile(ctx context.Context, tx *sql.Tx) error {
	var definition string
	const query = `SELECT coalesce(group_concat(sql), '') FROM sqlite_schema WHERE name = 'log' COLLATE NOCASE`
	if err := tx.QueryRowContext(ctx, query).Scan(&definition); err != nil {
		return err
	}
	if definition != store.LogTable {
		return errors.New("its table was redefined, which can hide rows from a listing")
	}
	var finding string
	if err := tx.QueryRowContext(ctx, `PRAGMA integrity_check(1)`).Scan(&finding); err != nil {
		return err
	}
	if finding != "ok" {
		return fmt.Errorf("the file is damaged: %s", finding)
	}
	return nil
}
