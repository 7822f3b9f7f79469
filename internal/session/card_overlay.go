//go:build !darwin && !portable

package session

import (
	"context"

	"guard/confirm"
	"guard/internal/desktop/x11"
	"guard/policy"
)

const hasCard = true

func showCard(ctx context.Context, display string, p policy.Policy, request confirm.Request, locked func() bool) (confirm.Answer, error) {
	return x11.Prompter{Display: display, AcceptSynthetic: p.AcceptSyntheticInput, Locked: locked}.Ask(ctx, request)
}
