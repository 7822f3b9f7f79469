//go:build cgo && (darwin || portable)

package prompter

import (
	"context"

	"guard/confirm"
	"guard/internal/prompter/window"
	"guard/policy"
)

const hasCard = true

func showCard(ctx context.Context, display string, _ policy.Policy, request confirm.Request, _ func() bool) (confirm.Answer, error) {
	return window.Ask(ctx, display, request)
}
