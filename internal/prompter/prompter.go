// Package prompter chooses how this build asks a person.
package prompter

import (
	"cmp"
	"context"

	"guard/confirm"
	"guard/gate"
	"guard/internal/desktop/x11/overlay"
	"guard/policy"
)

// For returns the prompter for a display.
func For(display string) gate.Prompter { return onOverlay{display} }

// ForRealProgram is For, for guard skill in front of the real agent-desktop.
func ForRealProgram(display string) gate.Prompter { return For(display) }

type onOverlay struct{ display string }

func (o onOverlay) Ask(ctx context.Context, p policy.Policy, request confirm.Request) (confirm.Answer, error) {
	prompter := overlay.Prompter{Display: cmp.Or(p.PromptDisplay, o.display), AcceptSynthetic: p.AcceptSyntheticInput}
	return prompter.Ask(ctx, request)
}
