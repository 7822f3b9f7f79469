package action

import (
	"errors"
	"fmt"
)

// ErrInvalid is wrapped by every error that is the proposal's own fault.
// Nothing has been sent when it is returned.
var ErrInvalid = errors.New("bad input")

// Invalid gives an error that wraps ErrInvalid and names the cause.
func Invalid(format string, args ...any) error {
	return fmt.Errorf("%w: %s", ErrInvalid, fmt.Sprintf(format, args...))
}

// Refusal is the error of a step that ends by decision, and not by a fault.
type Refusal struct {
	Reason  Reason
	Message string
}

func (r *Refusal) Error() string { return r.Message }

// Refuse gives a *Refusal.
func Refuse(reason Reason, format string, args ...any) error {
	return &Refusal{reason, fmt.Sprintf(format, args...)}
}
