package session

import (
	"context"
	"sync"

	"guard/audit"
	"guard/internal/store"
	"guard/policy"
)

// lazyLog opens the log when the gate first needs it, so that a log that
// cannot be opened is a refusal with a reason rather than a failure to start.
// Every door writes through it, so it is also where log_labels takes effect.
type lazyLog struct {
	path string
	// policy gives the policy as it is now.
	policy func() (policy.Policy, error)
	mutex  sync.Mutex
	// Log is nil until Ready succeeds; the gate calls nothing else before then.
	*audit.Log
	db *store.DB
	// withheld maps each action that began without its labels to them, for its result to lose too.
	withheld sync.Map
}

func (l *lazyLog) Ready() (err error) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	if l.db == nil {
		if l.db, err = store.Open(l.path); err != nil {
			return err
		}
	}
	if l.Log == nil {
		if l.Log, err = audit.Open(l.path); err != nil {
			return err
		}
	}
	return l.db.Writable()
}

func (l *lazyLog) Begin(ctx context.Context, intent audit.Intent) (int64, error) {
	if l.keepsLabels() {
		return l.Log.Begin(ctx, intent)
	}
	private := labelsOf(intent)
	id, err := l.Log.Begin(ctx, private.intent(intent))
	if err == nil {
		l.withheld.Store(id, private)
	}
	return id, err
}

func (l *lazyLog) Finish(ctx context.Context, id int64, result audit.Result) error {
	if private, ok := l.withheld.LoadAndDelete(id); ok {
		result = private.(labels).result(result)
	}
	return l.Log.Finish(ctx, id, result)
}

func (l *lazyLog) Record(ctx context.Context, intent audit.Intent, result audit.Result) (int64, error) {
	if !l.keepsLabels() {
		private := labelsOf(intent)
		intent, result = private.intent(intent), private.result(result)
	}
	return l.Log.Record(ctx, intent, result)
}

// keepsLabels is false under a policy that cannot be read, which may be one that forbids them.
func (l *lazyLog) keepsLabels() bool {
	if l.policy == nil {
		return true
	}
	current, err := l.policy()
	return err == nil && current.LogLabels
}

func (l *lazyLog) close() error {
	if l.db == nil {
		return nil
	}
	if err := l.db.Close(); err != nil || l.Log == nil {
		return err
	}
	return l.Close()
}
