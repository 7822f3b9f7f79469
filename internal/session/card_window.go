//go:build cgo && (darwin || portable)

package session

import (
	"context"

	"guard/confirm"
	"guard/confirm/card"
	"guard/policy"
)

const hasCard = true

func showCard(ctx context.Context, display string, _ policy.Policy, request confirm.Request, _ func() bool) (confirm.Answer, error) {
	return card.Ask(ctx, display, request)
}
