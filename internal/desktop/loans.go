package desktop

import (
	"context"
	"errors"
	"time"

	"guard/internal/desktop/tty"
	"guard/internal/desktop/x11"
)

// keyboard lends keycodes to symbols that the layout lacks, until the turn ends.
type keyboard struct {
	*x11.Keyboard
	// unseen is when a borrowed key was last sent and not seen to arrive. An
	// application looks a key up when it gets round to it, so the loan must outlast that.
	unseen time.Time
	// reader is the process that it went to.
	reader int
}

// prepare makes sure that the first of the upcoming symbols has a key.
func (k *keyboard) prepare(ctx context.Context, upcoming []x11.Symbol) error {
	lacks, err := k.Lacks(upcoming[0])
	if err != nil || !lacks {
		return err
	}
	if k.Spent() {
		err = errors.Join(k.restore(ctx), context.Cause(ctx))
	}
	if err == nil {
		err = k.Borrow(upcoming)
	}
	if err != nil {
		return err
	}
	return pause(ctx, settleTime)
}

func (k *keyboard) sent(symbol x11.Symbol, to x11.Window) {
	if k.OnLoan(symbol) {
		k.unseen, k.reader = time.Now(), to.PID
	}
}

func (k *keyboard) restore(ctx context.Context) error {
	if !k.unseen.IsZero() && pause(ctx, time.Until(k.unseen.Add(settleTime))) == nil {
		awaitIdle(ctx, k.reader)
	}
	k.unseen = time.Time{}
	return k.Restore()
}

// awaitIdle gives an application that is still at work, perhaps loading a font, time to reach the end of its input.
func awaitIdle(ctx context.Context, pid int) {
	const patience, quietLooks = 3 * time.Second, 4
	for giveUp, quiet := time.Now().Add(patience), 0; quiet < quietLooks && time.Now().Before(giveUp) && pause(ctx, pollInterval/2) == nil; {
		if quiet++; tty.Busy(pid) {
			quiet = 0
		}
	}
}
