package desktop

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"

	"guard/internal/desktop/x11"
	"guard/internal/store"
)

// AwaitTurn is TakeTurn for what shows a window on a display but sends it no input, and so has no Desktop.
func AwaitTurn(ctx context.Context, display, stateDir string) (end func(), err error) {
	address, err := x11.ParseAddress(display)
	if err != nil {
		return nil, err
	}
	end, err = store.Lock(ctx, filepath.Join(stateDir, fmt.Sprintf("display-%d.lock", address.Number)), pollInterval)
	if err != nil {
		return nil, cmp.Or(context.Cause(ctx), fmt.Errorf("cannot take a turn on the display: %w", err))
	}
	return end, nil
}
