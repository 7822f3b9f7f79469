package gate

import (
	"context"
	"errors"
	"fmt"
	"time"
	"unicode/utf8"

	"guard/action"
	"guard/audit"
	"guard/confirm"
	"guard/internal/authority"
	"guard/screenstate"
)

// This file has the user's commands about authority. Whatever widens it is
// put to a person in the prompt; narrowing it needs nobody.

const (
	// readingTime is the least that a person gets, so that no prompt_timeout can lock them out.
	readingTime = time.Minute
	// maxDetails, in lines of about detailWidth characters, is what one card can show legibly.
	maxDetails  = 24
	detailWidth = 90
)

// Steward uses a gate's prompter and log, and not its desktop.
type Steward struct {
	Gate      *Gate
	Authority *authority.Authority
}

// confirmed makes a change once a person has allowed every card, under the policy in
// force: a waiting edit has no say in who may answer.
func (s Steward) confirmed(ctx context.Context, intent audit.Intent, change func() error, cards ...confirm.Request) error {
	g := s.Gate
	inForce, err := g.Policy()
	if err != nil {
		return refused(err)
	}
	if err := g.Log.Ready(); err != nil {
		return err
	}
	intent.Origin, intent.Run, intent.User, intent.PolicyRevision = "user", g.Caller.Run, g.Caller.User, inForce.Revision
	for _, card := range cards {
		card.Timeout, card.HaltHotkey = max(inForce.PromptTimeout, readingTime), inForce.HaltHotkey
		answer, fault := g.Prompter.Ask(ctx, inForce, card)
		intent.Device = answer.Device
		err = authority.Verdict(ctx, answer, fault, card.Timeout)
		if unasked, hasReason := errors.AsType[*screenstate.Change](fault); hasReason {
			err = &action.Refusal{Reason: unasked.Reason, Message: unasked.What}
		}
		if unasked, refused := errors.AsType[*action.Refusal](fault); refused {
			err = unasked
		}
		if fault == nil && answer.Halt {
			err = errors.Join(err, s.Authority.HaltAndLog(g.Log, intent, "by the hotkey, in a prompt"))
		}
		if err != nil {
			break
		}
	}
	if err == nil {
		return refused(authority.Recorded(ctx, g.Log, intent, change))
	}
	_, logErr := g.Log.Record(context.WithoutCancel(ctx), intent, authority.ResultOf(err, ""))
	return errors.Join(refused(err), logErr)
}

// refused gives a refusal the form that the gate's have.
func refused(err error) error {
	if refusal, ok := errors.AsType[*action.Refusal](err); ok {
		return fmt.Errorf("%w (%s): %w", ErrRefused, refusal.Reason, err)
	}
	return err
}

// watching gives a context that ends, withdrawing the prompt, once check fails.
func (s Steward) watching(ctx context.Context, check func() error) (context.Context, func()) {
	ctx, cancel := context.WithCancelCause(ctx)
	go s.Authority.Watch(ctx, func() {
		if err := check(); err != nil {
			cancel(err)
		}
	})
	return ctx, func() { cancel(nil) }
}

// Resume lifts the halt. It reports false if there was none.
func (s Steward) Resume(ctx context.Context) (bool, error) {
	a := s.Authority
	if !a.Halted() {
		return false, nil
	}
	halting := a.Halting()
	all, err := a.Mandates(ctx)
	if err != nil {
		return false, refused(err)
	}
	request := confirm.Request{Asker: "guard resume", Operation: "Lift the halt", Consequence: "Agents will be able to act again."}
	for _, m := range all {
		if m.State == authority.Live {
			request.Details = append(request.Details, "A mandate still lets "+m.Terms()+".")
		}
	}
	if linesOf(request.Details...) > maxDetails {
		request.Details = []string{fmt.Sprintf("%d mandates are still live: see “guard mandate list”.", len(request.Details))}
	}
	ctx, end := s.watching(ctx, func() error { return a.CheckSameHalt(halting) })
	defer end()
	return true, s.confirmed(ctx, audit.Intent{Operation: authority.OpResume}, func() error {
		return a.Resume(context.WithoutCancel(ctx), halting)
	}, request)
}

func linesOf(details ...string) (lines int) {
	for _, detail := range details {
		lines += 1 + utf8.RuneCountInString(detail)/detailWidth
	}
	return lines
}
