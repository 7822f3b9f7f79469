package action

import "fmt"

// Invalid gives an error that wraps action.ErrInvalid and names the cause.
func Invalid(format string, args ...any) error {
	return fmt.Errorf("%w: %s", ErrInvalid, fmt.Sprintf(format, args...))
}
