// Package authority keeps what processes that share a home must agree on: the
// halt flag, the policy in force, the mandates, and the recent prompts.
//
// It asks nobody. Whoever calls Grant, Accept, Resume or Acknowledge has a person's answer.
package authority

import (
	"context"
	"database/sql"
	"errors"
	"sync"
	"sync/atomic"

	"guard/action"
	"guard/internal/store"
)

// Authority is one home's shared state. Goroutines may share it.
type Authority struct {
	// Clock tells the time; tests replace it.
	Clock func() Moment

	paths store.Paths
	mutex sync.Mutex
	db    *store.DB
	// lastCalls is by agent.
	lastCalls map[string]lastCall
	closed    bool
	// unwitnessed is set once no witness could be written, so that not every step tries again.
	unwitnessed atomic.Bool
}

// New touches no file.
func New(paths store.Paths) *Authority {
	return &Authority{Clock: now, paths: paths, lastCalls: map[string]lastCall{}}
}

// Close releases the database.
func (a *Authority) Close() error {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	if a.closed = true; a.db == nil {
		return nil
	}
	return a.db.Close()
}

func unavailable(err error) error {
	if _, refused := errors.AsType[*action.Refusal](err); err == nil || refused {
		return err
	}
	return action.Refuse(action.AuditUnavailable, "nothing is sent while guard cannot keep its records: %v", err)
}

func (a *Authority) database() (*store.DB, error) {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	if a.closed {
		return nil, errors.New("the database is closed")
	}
	if a.db == nil {
		db, err := store.Open(a.paths.Database)
		if err != nil {
			return nil, err
		}
		a.db = db
	}
	return a.db, nil
}

func (a *Authority) read(ctx context.Context, work func(*sql.Tx) error) error {
	return a.transact(ctx, (*store.DB).Read, work)
}

func (a *Authority) write(ctx context.Context, work func(*sql.Tx) error) error {
	return a.transact(ctx, (*store.DB).Write, work)
}

// change is write, for what an older copy of the store must not undo. The witnesses
// hear of it only after the commit, since one that is ahead would report a loss.
func (a *Authority) change(ctx context.Context, work func(*sql.Tx) error) error {
	err := a.write(ctx, func(tx *sql.Tx) error {
		if err := work(tx); err != nil {
			return err
		}
		_, err := tx.ExecContext(ctx, `UPDATE identity SET changes = changes + 1`)
		return err
	})
	if err == nil {
		_ = a.Witness(context.WithoutCancel(ctx)) // doctor says so
	}
	return err
}

func (a *Authority) transact(ctx context.Context, how func(*store.DB, context.Context, func(*sql.Tx) error) error, work func(*sql.Tx) error) error {
	db, err := a.database()
	if err == nil {
		err = how(db, ctx, work)
	}
	if err != nil && ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return unavailable(err)
}
