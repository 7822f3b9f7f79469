package desktop

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"

	"guard/internal/desktop/x11"
)

// AwaitTurn is TakeTurn for what shows a window on a display but sends it no input, and so has no Desktop.
func AwaitTurn(ctx context.Context, display, stateDir string) (end func(), err error) {
	address, err := x11.ParseAddress(display)
	if err != nil {
		return nil, err
	}
	lock := flock.New(filepath.Join(stateDir, fmt.Sprintf("display-%d.lock", address.Number)))
	if err = os.MkdirAll(stateDir, 0o700); err == nil {
		_, err = lock.TryLockContext(ctx, pollInterval)
	}
	if ctx.Err() != nil && err != nil {
		return nil, context.Cause(ctx)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot take a turn on the display: %w", err)
	}
	return func() { _ = lock.Unlock() }, nil // closing the file releases it in any case
}
