//go:build !linux

package presence

import (
	"context"
	"errors"
	"fmt"

	"guard/internal/wiring"
)

// Start fails, since there is no X11 desktop here.
func Start(context.Context, string, *wiring.Home) (stop func(), err error) {
	return nil, fmt.Errorf("%w: the halt hotkey and the indicator need Linux with X11", errors.ErrUnsupported)
}
