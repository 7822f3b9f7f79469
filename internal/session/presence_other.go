//go:build !linux

package session

import (
	"context"
	"errors"
	"fmt"

	"guard/gate"
)

// StartPresence fails, since there is no X11 desktop here.
func StartPresence(context.Context, string, *gate.Home) (stop func(), err error) {
	return nil, fmt.Errorf("%w: the halt hotkey and the indicator need Linux with X11", errors.ErrUnsupported)
}
