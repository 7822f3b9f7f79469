package gate

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"guard/action"
	"guard/audit"
	"guard/confirm"
	"guard/internal/authority"
)

// Accept brings a looser policy into force, and gives what it changed: nothing, if no edit was waiting.
func (s Steward) Accept(ctx context.Context) ([]string, error) {
	a := s.Authority
	shown, err := a.Policies(ctx)
	if err != nil || !shown.Waiting() {
		return nil, refused(err)
	}
	changes := shown.Loosenings()
	if slices.ContainsFunc(changes, func(change string) bool { return linesOf(change) > maxDetails }) {
		return nil, fmt.Errorf("%w: a value in the edit is too long for a prompt to show", action.ErrInvalid)
	}
	halting := a.Halting()
	watched, end := s.watching(ctx, func() error {
		now, err := a.Policies(ctx)
		if err != nil {
			return err
		}
		return errors.Join(a.CheckSameHalt(halting), now.CheckSame(shown))
	})
	defer end()
	intent := audit.Intent{Operation: authority.OpAccept, Detail: "revision " + shown.Written.Revision, Object: strings.Join(changes, " ")}
	return changes, s.confirmed(watched, intent, func() error { return a.Accept(context.WithoutCancel(ctx), shown) }, cardsOf(changes)...)
}

// cardsOf spreads the changes over as many prompts as they need.
func cardsOf(changes []string) []confirm.Request {
	card := confirm.Request{Asker: "guard policy accept", Operation: "Loosen the policy", Consequence: "Deny unless you made these changes yourself."}
	cards := []confirm.Request{card}
	for _, change := range changes {
		if linesOf(cards[len(cards)-1].Details...)+linesOf(change) > maxDetails {
			cards = append(cards, card)
		}
		last := &cards[len(cards)-1]
		last.Details = append(last.Details, change)
	}
	for i := 0; len(cards) > 1 && i < len(cards); i++ {
		cards[i].Operation += fmt.Sprintf(" (part %d of %d)", i+1, len(cards))
		cards[i].Notice = "Nothing changes until you have allowed every part."
	}
	return cards
}
