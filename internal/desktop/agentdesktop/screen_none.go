//go:build !(darwin && cgo) && !portable

package agentdesktop

import (
	"context"
	"errors"
	"fmt"
	"image"
)

// Screen fails with errors.ErrUnsupported in this build.
func Screen(context.Context) (*image.RGBA, error) {
	return nil, fmt.Errorf("this build cannot capture the whole screen: %w", errors.ErrUnsupported)
}
