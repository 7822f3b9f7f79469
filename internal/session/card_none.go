//go:build !cgo && (darwin || portable)

package session

import (
	"context"
	"errors"

	"guard/confirm"
	"guard/internal/desktop"
)

const hasCard = false

func cardWindow(context.Context, string, desktop.Borrower, confirm.Request) (confirm.Answer, error) {
	return confirm.Answer{}, errors.New("the window needs a build with cgo")
}
