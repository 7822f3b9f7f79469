// Package audit keeps the append-only, hash-chained log of what agents
// proposed and what became of it.
package audit

import (
	"context"
	"sync"
)

// Log is an open audit log. Goroutines and processes may share one file.
type Log struct {
	rows *Chain
	// redactions has one for each action that has begun and not finished.
	redactions sync.Map
}

// Open opens the log at path, creating it and its folder if need be. A newer,
// corrupt or foreign file gives an error and is left as it was. A read-only
// file can be listed and verified, but not added to.
func Open(path string) (*Log, error) {
	rows, err := OpenChain(path)
	if err != nil {
		return nil, err
	}
	return &Log{rows: rows}, nil
}

// Close releases the log.
func (l *Log) Close() error {
	return l.rows.Close()
}

// Begin records an intent and returns the action's number. The intent is on
// disk when Begin returns; after an error the action must not be sent.
func (l *Log) Begin(ctx context.Context, intent Intent) (id int64, err error) {
	intent, redaction := intent.redacted()
	if id, err = l.rows.Begin(ctx, intent.bounded(), nil); err == nil {
		l.redactions.Store(id, redaction)
	}
	return id, err
}

// Finish records, once, how an action from Begin ended. It does so even if ctx
// is cancelled, since input may already have gone out. The result outlives the
// process at once, and reaches the disk a moment later or at Close.
func (l *Log) Finish(ctx context.Context, id int64, result Result) error {
	noted, _ := l.redactions.LoadAndDelete(id)
	redaction, _ := noted.(redaction) // there is none if another Log began it
	return l.rows.Finish(context.WithoutCancel(ctx), id, redaction.result(result).bounded())
}

// Record is Begin and Finish in one transaction, for an action that sends nothing.
// One that was stopped with nobody asked is only counted if it repeats an entry
// of the last minute, with nothing but such entries since; it then has that entry's number.
func (l *Log) Record(ctx context.Context, intent Intent, result Result) (id int64, err error) {
	intent, redaction := intent.redacted()
	if intent, result = intent.bounded(), redaction.result(result).bounded(); costsNothing(intent, result) {
		family, forms := formsOf(intent, result)
		return l.rows.Repeat(ctx, family, forms...)
	}
	return l.rows.Begin(ctx, intent, result)
}

// Verify checks the whole chain, and its error names the first row that was
// edited, removed, moved or inserted. A tail that was cut off, or a chain whose
// hashes were computed again, shows against the checkpoint file beside the log,
// unless that was changed too.
func (l *Log) Verify(ctx context.Context) error {
	_, err := l.rows.Verify(ctx, nil, Quietly)
	return err
}
