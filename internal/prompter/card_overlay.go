//go:build !darwin && !portable

package prompter

import (
	"context"

	"guard/confirm"
	"guard/internal/desktop/x11/overlay"
	"guard/policy"
)

const hasCard = true

func showCard(ctx context.Context, display string, p policy.Policy, request confirm.Request, locked func() bool) (confirm.Answer, error) {
	return overlay.Prompter{Display: display, AcceptSynthetic: p.AcceptSyntheticInput, Locked: locked}.Ask(ctx, request)
}
