package session

import (
	"context"

	"guard/internal/desktop"
	"guard/internal/desktop/atspi"
	"guard/internal/desktop/x11"
)

// Platform chooses this build's back end, control tree and presenter. Nothing else here names them.
func Platform() desktop.Platform {
	return desktop.Platform{
		DisplayID:   x11.DisplayID,
		Connect:     func(display string) (desktop.Backend, error) { return x11.Open(display) },
		ConnectTree: func(ctx context.Context, address string) (desktop.Tree, error) { return atspi.Connect(ctx, address) },
		Presenter:   x11.Presenter{InWindow: cardWindow},
	}
}
