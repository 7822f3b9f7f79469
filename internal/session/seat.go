package session

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"time"

	"guard/confirm"
	"guard/internal/desktop/x11"
	"guard/policy"
)

// lockInterval is short, since a card takes the keys that would unlock the screen.
const lockInterval = 50 * time.Millisecond

// showWhenFree shows the card once the person's hands have rested, and only for as long as the screen is unlocked.
func showWhenFree(ctx context.Context, name string, p policy.Policy, request confirm.Request) (confirm.Answer, error) {
	if runtime.GOOS == "darwin" {
		return showCard(ctx, name, p, request, nil)
	}
	display, err := x11.Open(name)
	if errors.Is(err, x11.ErrWayland) { // the devices and the lock are the compositor's
		return showCard(ctx, name, p, request, nil)
	} else if err != nil {
		return confirm.Answer{}, fmt.Errorf("cannot show the prompt: %w", err)
	}
	defer display.Close()
	seat, err := display.Seat(p.AcceptSyntheticInput)
	if err == nil {
		err = seat.Await(ctx)
	}
	if err != nil {
		return confirm.Answer{}, err
	}
	// The countdown must not promise the time that went on waiting. The deadline still comes first, and gives the reason.
	if deadline, ok := ctx.Deadline(); ok {
		request.Timeout = min(request.Timeout, time.Until(deadline)+time.Second)
	}

	showing, withdraw := context.WithCancelCause(ctx)
	defer withdraw(nil)
	locked := func() bool {
		if errors.Is(display.CheckSessionUnlocked(showing), x11.ErrLocked) {
			withdraw(x11.ErrLocked)
		}
		return errors.Is(context.Cause(showing), x11.ErrLocked)
	}
	go func() {
		for ticks := time.Tick(lockInterval); showing.Err() == nil && !locked(); {
			<-ticks
		}
	}()
	answer, err := showCard(showing, name, p, request, locked)
	seat.NotePrompt(err == nil && answer.Decision != confirm.TimedOut)
	if (err != nil || answer.Decision == confirm.Allowed) && locked() {
		return confirm.Answer{}, cmp.Or(context.Cause(ctx), x11.ErrLocked)
	}
	return answer, err
}
