package session

import (
	"fmt"

	"guard/action"
	"guard/gate"
)

// MaySee gives a refusal during a halt, when no agent may read the screen or a clipboard.
func (h *Home) MaySee() error {
	if !h.Halted() {
		return nil
	}
	refusal := &action.Refusal{Reason: action.Halted, Message: "guard is halted, so neither the screen nor the clipboard can be read"}
	return fmt.Errorf("%w (%s): %w", gate.ErrRefused, refusal.Reason, refusal)
}

// Seeing makes a read between two calls of MaySee, since a read may wait for a prompt that ends in a halt.
func Seeing[T any](maySee func() error, read func() (T, error)) (nothing T, err error) {
	if err := maySee(); err != nil {
		return nothing, err
	}
	seen, err := read()
	if refusal := maySee(); refusal != nil {
		return nothing, refusal
	}
	return seen, err
}
