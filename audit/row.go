package audit

import (
	"context"
	"crypto/sha256"
	"database/sql"
	"encoding/binary"
	"errors"
)

const chainDomain = "guard audit row v1\x00"

// Kind says what a row records.
type Kind string

// The kinds. An action is an intent and, once it has ended, an outcome.
const (
	IntentRow  Kind = "intent"
	OutcomeRow Kind = "outcome"
	// RepeatRow holds the final Tally of an action that came more than once.
	RepeatRow Kind = "repeat"
	// PruneRow holds the Mark of the last row that was pruned, and has that row's number as its Action.
	PruneRow Kind = "prune"
)

// Row is one link of the chain. The zero row stands before the first.
type Row struct {
	Seq    int64
	Action int64
	Kind   Kind
	Micros int64 // since 1970, UTC
	// Body is JSON, hashed as stored, so a later release can add fields
	// without changing how older rows verify.
	Body []byte
	Hash []byte
}

// HashAfter covers every column of r, and through previous every earlier row.
func (r Row) HashAfter(previous []byte) []byte {
	input := append(make([]byte, 0, 1024), chainDomain...)
	for _, number := range []int64{r.Seq, r.Action, r.Micros} {
		input = binary.BigEndian.AppendUint64(input, uint64(number))
	}
	for _, field := range [][]byte{[]byte(r.Kind), r.Body, previous} {
		input = binary.BigEndian.AppendUint64(input, uint64(len(field)))
		input = append(input, field...)
	}
	sum := sha256.Sum256(input)
	return sum[:]
}

const selectRows = `SELECT seq, action, kind, time, body, hash FROM log `

func (r *Row) columns() []any {
	return []any{&r.Seq, &r.Action, (*string)(&r.Kind), &r.Micros, &r.Body, &r.Hash}
}

// findRow gives the zero row if there is none.
func findRow(ctx context.Context, tx *sql.Tx, clause string, args ...any) (Row, error) {
	var r Row
	err := tx.QueryRowContext(ctx, selectRows+clause+` LIMIT 1`, args...).Scan(r.columns()...)
	if errors.Is(err, sql.ErrNoRows) {
		err = nil
	}
	return r, err
}

func lastRow(ctx context.Context, tx *sql.Tx) (Row, error) {
	return findRow(ctx, tx, `ORDER BY seq DESC`)
}

// each calls scan for every row of a query's result.
func each(ctx context.Context, tx *sql.Tx, query string, args []any, scan func(*sql.Rows) error) error {
	rows, err := tx.QueryContext(ctx, query, args...)
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		if err := scan(rows); err != nil {
			return err
		}
	}
	return rows.Err()
}
