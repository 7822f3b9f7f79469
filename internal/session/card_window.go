//go:build cgo && (darwin || portable)

package session

import (
	"context"
	"runtime"

	"guard/confirm"
	"guard/confirm/card"
	"guard/internal/desktop"
)

const hasCard = true

func cardWindow(ctx context.Context, display string, borrow desktop.Borrower, request confirm.Request) (confirm.Answer, error) {
	if runtime.GOOS == "darwin" {
		return card.Ask(ctx, display, card.BorrowMacFocus, request)
	}
	return card.Ask(ctx, display, func(string) (card.Focus, error) { return borrow() }, request)
}
