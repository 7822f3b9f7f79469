package audit

import (
	"context"
	"crypto/sha256"
	"database/sql"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"sync"
	"time"

	"guard/internal/store"
)

// settleDelay is how long an outcome may wait for the disk, and for the checkpoint.
const settleDelay = 200 * time.Millisecond

// Chain is an open log. Goroutines and processes may share one file.
type Chain struct {
	db         *store.DB
	checkpoint checkpointFile

	mutex sync.Mutex
	// unsettled is the newest row that may not be on disk, and timer will put it there.
	unsettled Mark
	timer     *time.Timer
}

// Progress hears how far a stage of long work has come. total is 0 if that cannot be told.
type Progress func(stage string, done, total int64)

// Quietly is the Progress of work that nobody watches.
func Quietly(string, int64, int64) {}

// OpenChain opens the log at path as store.Open does.
func OpenChain(path string) (*Chain, error) {
	db, err := store.Open(path)
	return chainIn(db), err
}

// OpenChainToRead opens the log at path as store.OpenToRead does.
func OpenChainToRead(path string) (*Chain, error) {
	db, err := store.OpenToRead(path)
	return chainIn(db), err
}

func chainIn(db *store.DB) *Chain {
	return &Chain{db: db, checkpoint: checkpointFile(CheckpointPath(db.Name()))}
}

// Close releases the log, with all that was written on disk.
func (l *Chain) Close() error {
	// The last connection syncs as it closes, which leaves settle nothing to wait for.
	return errors.Join(l.db.Close(), l.settle())
}

// Begin records an intent on disk, with its outcome if that is not nil, and returns the action's number.
func (l *Chain) Begin(ctx context.Context, intent, outcome any) (id int64, err error) {
	head, err := l.extend(ctx, l.db.Write, func(c *chainEnd) (err error) {
		// A repeat that comes after this action must not be counted before it.
		if err = c.closeCounts(ctx, 0); err == nil {
			id, err = c.begin(ctx, intent, outcome)
		}
		return err
	})
	if err != nil {
		return 0, err
	}
	l.checkpoint.advance(head)
	return id, nil
}

// Finish records, once, how an action ended. It does not wait for the disk: an
// outcome that a power cut takes reads as uncertain, which is still true.
func (l *Chain) Finish(ctx context.Context, id int64, outcome any) error {
	head, err := l.extend(ctx, l.db.WriteUnsynced, func(c *chainEnd) error {
		if c.last.Kind != IntentRow || c.last.Action != id {
			if err := checkUnfinished(ctx, c.tx, id); err != nil {
				return err
			}
		}
		return c.add(ctx, id, OutcomeRow, outcome)
	})
	if err == nil {
		l.settleSoon(head)
	}
	return err
}

func (l *Chain) settleSoon(head Mark) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	if head.Seq > l.unsettled.Seq {
		l.unsettled = head
	}
	if l.timer == nil {
		l.timer = time.AfterFunc(settleDelay, func() { _ = l.settle() }) // a disk that fails refuses the next intent
	}
}

// settle keeps the checkpoint from naming a row that a power cut could take, which would look like tampering.
func (l *Chain) settle() error {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	if l.timer == nil {
		return nil
	}
	l.timer.Stop()
	l.timer = nil
	if err := l.db.Sync(); err != nil {
		return err
	}
	l.checkpoint.advance(l.unsettled)
	l.unsettled = Mark{}
	return nil
}

// checkUnfinished accepts an action whose intent was pruned while it ran.
func checkUnfinished(ctx context.Context, tx *sql.Tx, id int64) error {
	var newest int64
	var finished bool
	err := tx.QueryRowContext(ctx, `SELECT coalesce(max(action), 0), EXISTS (SELECT 1 FROM log WHERE kind = 'outcome' AND action = ?)
		FROM log WHERE kind = 'intent'`, id).Scan(&newest, &finished)
	switch {
	case err != nil:
		return err
	case id < 1 || id > newest:
		return fmt.Errorf("action %d was never begun", id)
	case finished:
		return fmt.Errorf("action %d is already finished", id)
	}
	return nil
}

// chainEnd is the end of the chain, with other writers locked out.
type chainEnd struct {
	tx   *sql.Tx
	last Row
}

func (c *chainEnd) begin(ctx context.Context, intent, outcome any) (id int64, err error) {
	if err := c.tx.QueryRowContext(ctx, `SELECT coalesce(max(action), 0) + 1 FROM log WHERE kind = 'intent'`).Scan(&id); err != nil {
		return 0, err
	}
	if err := c.add(ctx, id, IntentRow, intent); err != nil || outcome == nil {
		return id, err
	}
	return id, c.add(ctx, id, OutcomeRow, outcome)
}

func (c *chainEnd) add(ctx context.Context, action int64, kind Kind, body any) error {
	encoded, err := json.Marshal(body)
	if err != nil {
		return err
	}
	next := Row{Seq: c.last.Seq + 1, Action: action, Kind: kind, Micros: time.Now().UnixMicro(), Body: encoded}
	next.Hash = next.HashAfter(c.last.Hash)
	c.last = next
	_, err = c.tx.ExecContext(ctx, `INSERT INTO log (seq, action, kind, time, body, hash) VALUES (?, ?, ?, ?, ?, ?)`,
		next.Seq, next.Action, string(next.Kind), next.Micros, string(next.Body), next.Hash)
	return err
}

// writer is one of the database's ways to write.
type writer func(context.Context, func(*sql.Tx) error) error

// extend runs work in one write, and returns where the checkpoint may then go. That is
// nowhere if the log no longer fits the checkpoint, or the next action would hide a cut.
func (l *Chain) extend(ctx context.Context, write writer, work func(*chainEnd) error) (head Mark, err error) {
	err = write(ctx, func(tx *sql.Tx) (err error) {
		head = Mark{}
		end := chainEnd{tx: tx}
		if end.last, err = lastRow(ctx, tx); err != nil {
			return err
		}
		kept, unreadable := l.checkpoint.read()
		upToDate := kept.Seq > 0 && kept.is(end.last)
		if err := work(&end); err != nil {
			return err
		}
		if upToDate {
			head = markOf(kept.Log, end.last)
			return nil
		}
		start, err := findStart(ctx, tx)
		if err == nil && unreadable == nil && (kept.Seq == 0 || start.check(ctx, tx, kept) == nil) {
			head = markOf(start.Log, end.last)
		}
		return nil
	})
	if err != nil {
		return Mark{}, fmt.Errorf("cannot write to the audit log: %w", err)
	}
	return head, nil
}

func (l *Chain) read(ctx context.Context, work func(*sql.Tx) error) error {
	if err := l.db.Read(ctx, work); err != nil {
		return fmt.Errorf("cannot read the audit log: %w", err)
	}
	return nil
}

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
