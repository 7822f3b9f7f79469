package wiring

import (
	"sync"

	"guard/audit"
)

// lazyLog opens the log when the gate first needs it, so that a log that
// cannot be opened is a refusal with a reason rather than a failure to start.
type lazyLog struct {
	path  string
	mutex sync.Mutex
	// Log is nil until Ready succeeds; the gate calls nothing else before then.
	*audit.Log
}

func (l *lazyLog) Ready() (err error) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	if l.Log == nil {
		l.Log, err = audit.Open(l.path)
	}
	return err
}

func (l *lazyLog) close() error {
	if l.Log == nil {
		return nil
	}
	return l.Close()
}
