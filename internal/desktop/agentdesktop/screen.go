//go:build (darwin && cgo) || portable

package agentdesktop

import (
	"context"
	"errors"
	"fmt"
	"image"
	"time"

	"github.com/kbinani/screenshot"
)

// hangLimit bounds a capture, for which the library would wait for ever.
const hangLimit = 10 * time.Second

// Screen captures all displays as one picture. Its bounds count from the primary
// display's top left corner, in points on macOS. What no display shows is black.
func Screen(ctx context.Context) (*image.RGBA, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, hangLimit, errors.New("the system does not answer"))
	defer cancel()
	type result struct {
		screen *image.RGBA
		err    error
	}
	done := make(chan result, 1)
	if ctx.Err() == nil {
		go func() {
			screen, err := captureDisplays()
			done <- result{screen, err}
		}()
	}
	var r result
	select {
	case r = <-done:
	case <-ctx.Done():
		r.err = context.Cause(ctx)
	}
	if r.err != nil {
		return nil, fmt.Errorf("cannot capture the screen: %w", r.err)
	}
	return r.screen, nil
}

func captureDisplays() (*image.RGBA, error) {
	var all image.Rectangle
	for display := range screenshot.NumActiveDisplays() {
		bounds := screenshot.GetDisplayBounds(display)
		if bounds.Empty() {
			return nil, fmt.Errorf("display %d has gone", display)
		}
		all = all.Union(bounds)
	}
	if all.Empty() {
		return nil, errors.New("there is no display")
	}
	screen, err := screenshot.CaptureRect(all)
	if err != nil {
		return nil, err
	}
	screen.Rect = all
	return screen, nil
}
