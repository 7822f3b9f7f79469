package authority

import (
	"context"
	"os"
	"sync"
	"time"
)

const (
	signalsName = "authority.json"
	// pollInterval is how long a change may go unnoticed while nothing reports it.
	pollInterval = 15 * time.Millisecond
	// Closing an inotify instance takes milliseconds, so a short action only polls.
	pollingSpell = time.Second
)

// stamp differs after any change to a file; it is zero for a missing one.
type stamp struct {
	size, modified int64
	mode           os.FileMode
}

func (a *Authority) watched() [4]string {
	return [...]string{a.file(haltName), a.file(signalsName), a.paths.Policy, SystemPolicy}
}

func (a *Authority) stamps() (stamps [4]stamp) {
	for i, path := range a.watched() {
		if info, err := os.Stat(path); err == nil {
			stamps[i] = stamp{info.Size(), info.ModTime().UnixNano(), info.Mode()}
		}
	}
	return stamps
}

// Watch calls changed soon after it begins, and after each halt, resumption,
// revocation or change of policy by any process, until ctx ends.
func (a *Authority) Watch(ctx context.Context, changed func()) {
	var seen *[4]stamp
	look := func() (differs bool) {
		now := a.stamps()
		if differs = seen == nil || now != *seen; differs {
			seen = &now
			changed()
		}
		return differs
	}
	files := a.watched()
	for poll(ctx, look) {
		sleep(ctx, files[:], look)
	}
}

// While gives a context that ends once check fails. A check may write to the store, so end waits for one that has begun.
func (a *Authority) While(ctx context.Context, check func() error) (_ context.Context, end func()) {
	ctx, cancel := context.WithCancelCause(ctx)
	var checking sync.Mutex
	go a.Watch(ctx, func() {
		checking.Lock()
		defer checking.Unlock()
		if ctx.Err() != nil {
			return
		}
		if err := check(); err != nil {
			cancel(err)
		}
	})
	return ctx, func() {
		checking.Lock()
		defer checking.Unlock()
		cancel(nil)
	}
}

// poll looks for a spell, and reports false if ctx ended first.
func poll(ctx context.Context, look func() bool) bool {
	ticker := time.NewTicker(pollInterval)
	defer ticker.Stop()
	for range pollingSpell / pollInterval {
		select {
		case <-ctx.Done():
			return false
		case <-ticker.C:
			look()
		}
	}
	return true
}
