//go:build darwin && !cgo

package x11

import (
	"context"
	"errors"

	"guard/confirm"
)

func (Overlay) ask(context.Context, confirm.Request) (confirm.Answer, error) {
	return confirm.Answer{}, errors.New("on macOS it needs a build with cgo")
}
