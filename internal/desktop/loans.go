package desktop

import (
	"context"
	"errors"
	"fmt"

	"guard/internal/desktop/x11"
)

// keyboard lends keycodes to symbols that the layout lacks, and keeps an input method out of the way, until the turn ends.
type keyboard struct {
	*x11.Keyboard
	// resume brings back the input method, if one has been set aside.
	resume func() error
	// unseen is set when a key that depends on either was sent and not seen to arrive.
	// An application looks a key up when it gets round to it, so both must outlast that.
	unseen bool
}

// findKey makes sure that the first of the upcoming symbols has a key.
func (s *scene) findKey(ctx context.Context, upcoming []x11.Symbol) error {
	k := &s.desktop.keyboard
	lacks, err := k.Lacks(upcoming[0])
	if err != nil || !lacks {
		return err
	}
	if k.Spent() {
		if err := s.awaitUnseenKeys(ctx); err != nil {
			return err
		}
		if err := k.Restore(); err != nil {
			return err
		}
	}
	if err := k.Borrow(upcoming); err != nil {
		return err
	}
	return pause(ctx, settleTime)
}

func (k *keyboard) sent(symbol x11.Symbol) {
	k.unseen = k.unseen || k.OnLoan(symbol) || k.resume != nil
}

func (k *keyboard) restore(ctx context.Context) error {
	if k.unseen {
		_ = pause(ctx, settleTime) // the step has failed, and said so
	}
	err := k.Restore()
	if k.resume != nil {
		err = errors.Join(err, k.resume())
	}
	k.resume, k.unseen = nil, false
	return err
}

// awaitUnseenKeys fails if the application may come to the keys only when they have another meaning.
func (s *scene) awaitUnseenKeys(ctx context.Context) error {
	k := &s.desktop.keyboard
	if !k.unseen {
		return nil
	}
	if err := s.awaitApplication(ctx); err != nil {
		return fmt.Errorf("keys that need a borrowed keycode, or the input method set aside, may arrive as other text: %w", err)
	}
	k.unseen = false
	return nil
}
