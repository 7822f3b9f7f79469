package audit

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"guard/action"
)

// Query selects entries. The zero Query selects all.
type Query struct {
	// Limit keeps only that many of the newest entries; 0 keeps all.
	Limit int
}

var unfinished = Result{
	Status:   action.Failed,
	Delivery: action.DeliveryUncertain,
	Message:  "no outcome was recorded: guard stopped while sending this action, or is still sending it",
}

// List returns the selected entries, oldest first. It does not verify them.
func (l *Log) List(ctx context.Context, query Query) ([]Entry, error) {
	if query.Limit < 0 {
		return nil, fmt.Errorf("%w: the limit %d is negative", action.ErrInvalid, query.Limit)
	}
	var entries []Entry
	err := l.db.Read(ctx, func(tx *sql.Tx) (err error) {
		entries, err = newestEntries(ctx, tx, query)
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("cannot read the audit log: %w", err)
	}
	slices.Reverse(entries)
	return entries, nil
}

func newestEntries(ctx context.Context, tx *sql.Tx, query Query) ([]Entry, error) {
	const unlimited = -1
	rows, err := tx.QueryContext(ctx, `SELECT intent.action, intent.time, intent.body, outcome.body
		FROM log AS intent LEFT JOIN log AS outcome ON outcome.kind = ? AND outcome.action = intent.action
		WHERE intent.kind = ? ORDER BY intent.action DESC LIMIT ?`, outcomeRow, intentRow, cmp.Or(query.Limit, unlimited))
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	var entries []Entry
	for rows.Next() {
		entry, err := scanEntry(rows)
		if err != nil {
			return nil, fmt.Errorf("action %d: %w", entry.ID, err)
		}
		entries = append(entries, entry)
	}
	return entries, rows.Err()
}

func scanEntry(rows *sql.Rows) (Entry, error) {
	var entry Entry
	var micros int64
	var intent, outcome []byte
	if err := rows.Scan(&entry.ID, &micros, &intent, &outcome); err != nil {
		return entry, err
	}
	entry.Time = time.UnixMicro(micros).UTC()
	if err := json.Unmarshal(intent, &entry.Intent); err != nil {
		return entry, err
	}
	if outcome == nil {
		entry.Result = unfinished
		return entry, nil
	}
	err := json.Unmarshal(outcome, &entry.Result)
	return entry, err
}
