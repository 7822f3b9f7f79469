package x11

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"guard/confirm"
	"guard/internal/desktop"
)

// lockInterval is short, since a card takes the keys that would unlock the screen.
const lockInterval = 50 * time.Millisecond

// Presenter implements desktop.Presenter.
type Presenter struct {
	// InWindow, if not nil, shows the card in the overlay's place.
	InWindow desktop.CardWindow
}

// Ask shows the card once the person's hands have rested, and only for as long as the screen is unlocked.
func (p Presenter) Ask(ctx context.Context, name string, acceptSynthetic bool, request confirm.Request) (confirm.Answer, error) {
	show := func(ctx context.Context, locked func() bool) (confirm.Answer, error) {
		if p.InWindow != nil {
			return p.InWindow(ctx, name, func() (desktop.BorrowedFocus, error) { return borrowFocus(name) }, request)
		}
		return Prompter{Display: name, AcceptSynthetic: acceptSynthetic, Locked: locked}.Ask(ctx, request)
	}
	display, err := Open(name)
	if errors.Is(err, ErrWayland) { // the devices and the lock are the compositor's
		return show(ctx, nil)
	} else if err != nil {
		return confirm.Answer{}, fmt.Errorf("cannot show the prompt: %w", err)
	}
	defer display.Close()
	seat, err := display.findSeat(acceptSynthetic)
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
		if errors.Is(display.CheckSessionUnlocked(showing), ErrLocked) {
			withdraw(ErrLocked)
		}
		return errors.Is(context.Cause(showing), ErrLocked)
	}
	go func() {
		for ticks := time.Tick(lockInterval); showing.Err() == nil && !locked(); {
			<-ticks
		}
	}()
	answer, err := show(showing, locked)
	seat.NotePrompt(err == nil && answer.Decision != confirm.TimedOut)
	if (err != nil || answer.Decision == confirm.Allowed) && locked() {
		return confirm.Answer{}, cmp.Or(context.Cause(ctx), ErrLocked)
	}
	return answer, err
}
