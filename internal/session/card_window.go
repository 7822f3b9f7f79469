//go:build cgo && (darwin || portable)

package session

import (
	"context"
	"runtime"

	"guard/confirm"
	"guard/confirm/card"
	"guard/internal/desktop/x11"
	"guard/policy"
)

const hasCard = true

func showCard(ctx context.Context, display string, _ policy.Policy, request confirm.Request, _ func() bool) (confirm.Answer, error) {
	borrow := x11.BorrowFocus
	if runtime.GOOS == "darwin" {
		borrow = card.BorrowMacFocus
	}
	return card.Ask(ctx, display, borrow, request)
}
