package audit

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"time"
)

// Event is one row, for a reader who follows the log.
type Event struct {
	// Cursor resumes after this event.
	Cursor Mark
	Kind   Kind
	Time   time.Time
	// Missed counts the rows just before this one that were gone before they could be read.
	Missed int64
	// Action has only the Intent for an intent row, and only the Outcome if the intent was pruned.
	// Only a repeat row gives it a Tally.
	Action Action
	// Pruned is the last row that a prune row's prune removed.
	Pruned int64
}

// After returns the next few events after a cursor. It fails if the log is not the one that the cursor came from.
func (l *Chain) After(ctx context.Context, cursor Mark) (events []Event, err error) {
	err = l.read(ctx, func(tx *sql.Tx) error {
		events = nil
		start, err := findStart(ctx, tx)
		if err != nil {
			return err
		}
		previous := start.Seq
		if cursor.Seq > 0 {
			if err := start.check(ctx, tx, cursor); err != nil && !errors.Is(err, errPruned) {
				return fmt.Errorf("it does not fit the cursor: %w", err)
			}
			previous = cursor.Seq
		}
		return each(ctx, tx, `SELECT r.seq, r.action, r.kind, r.time, r.body, r.hash, coalesce(i.time, r.time), i.body, o.body
			FROM log AS r
			LEFT JOIN log AS i ON r.kind <> 'prune' AND i.kind = 'intent' AND i.action = r.action
			LEFT JOIN log AS o ON r.kind = 'repeat' AND o.kind = 'outcome' AND o.action = r.action
			WHERE r.seq > ? ORDER BY r.seq LIMIT ?`, []any{previous, batchSize}, func(rows *sql.Rows) error {
			var r Row
			var begun int64
			var intent, outcome []byte
			if err := rows.Scan(append(r.columns(), &begun, &intent, &outcome)...); err != nil {
				return err
			}
			event := Event{Cursor: markOf(start.Log, r), Kind: r.Kind, Time: moment(r.Micros), Missed: r.Seq - previous - 1}
			switch r.Kind {
			case PruneRow:
				event.Pruned = r.Action
			case OutcomeRow:
				event.Action = Action{ID: r.Action, Begun: moment(begun), Intent: intent, Ended: event.Time, Outcome: r.Body}
			case RepeatRow:
				tally, err := r.tally()
				if err != nil {
					return err
				}
				event.Action = Action{ID: r.Action, Begun: moment(begun), Intent: intent, Outcome: outcome, Tally: tally}
			default:
				event.Action = Action{ID: r.Action, Begun: event.Time, Intent: r.Body}
			}
			events, previous = append(events, event), r.Seq
			return nil
		})
	})
	if err != nil {
		return nil, err
	}
	if len(events) > 0 {
		_ = l.db.Sync() // so that no power cut takes back what is handed out; a read-only disk refuses, and has no need
	}
	return events, nil
}

// Rewind returns the cursor that comes before the newest few actions.
func (l *Chain) Rewind(ctx context.Context, actions int) (cursor Mark, err error) {
	err = l.read(ctx, func(tx *sql.Tx) error {
		start, err := findStart(ctx, tx)
		if err != nil {
			return err
		}
		before, err := lastRow(ctx, tx)
		if err == nil && actions > 0 {
			before, err = findRow(ctx, tx, `WHERE seq < (SELECT seq FROM log WHERE kind = 'intent' ORDER BY action DESC LIMIT 1 OFFSET ?)
				ORDER BY seq DESC`, actions-1)
		}
		if before.Seq > 0 {
			cursor = markOf(start.Log, before)
		}
		return err
	})
	return cursor, err
}
