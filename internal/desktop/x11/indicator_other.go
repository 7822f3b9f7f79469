//go:build !linux

package x11

import (
	"context"
	"errors"
	"fmt"

	"guard/internal/desktop"
)

// Indicate fails, since there is no X11 desktop here.
func (Presenter) Indicate(context.Context, string, desktop.Indicator) (wait func(), err error) {
	return nil, fmt.Errorf("%w: the halt hotkey and the indicator need Linux with X11", errors.ErrUnsupported)
}
