package gate

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"

	"guard/action"
	"guard/confirm"
	"guard/internal/authority"
	"guard/screenstate"
)

// confirm leaves a token in the step only if a person allows it. One prompt is always one step.
func (g *Gate) confirm(ctx context.Context, s *step) error {
	if err := s.capture(ctx); err != nil {
		return err
	}
	request, offer := s.request(g.Caller.Agent), g.offer(s)
	if offer != nil {
		request.Mandate = offer.Terms()
	}
	answer, err := g.ask(ctx, s, request)
	if err != nil {
		return err
	}
	s.token = newToken(s.binding(g.Caller.Agent, s.policy.Revision), g.Now(), s.policy.ApprovalTTL)
	if answer.Mandate && offer != nil {
		return g.grant(ctx, s, *offer)
	}
	return nil
}

func (s *step) capture(ctx context.Context) error {
	state, err := s.scene.Capture(ctx)
	if err == nil {
		s.shown = &state
	}
	return err
}

// ask keeps the person from loops and floods. It returns nil only if they allow.
func (g *Gate) ask(ctx context.Context, s *step, request confirm.Request) (confirm.Answer, error) {
	if g.shared == nil {
		answer, err := g.Prompter.Ask(ctx, s.policy, request)
		s.device = answer.Device
		return answer, s.verdictOn(ctx, answer, err)
	}
	if request.HaltHotkey = s.policy.HaltHotkey; g.editWaits(ctx) {
		request.Notice = waitingNotice
	}
	question := s.question(request)
	ticket, err := g.shared.Open(ctx, question)
	if err != nil {
		return confirm.Answer{}, err
	}
	answer, fault := g.Prompter.Ask(ctx, s.policy, request)
	s.device = answer.Device
	verdict := s.verdictOn(ctx, answer, fault)

	// If these notes are lost, the prompt only stays counted as unanswered.
	switch lasting := context.WithoutCancel(ctx); {
	case fault == nil && answer.Halt && g.shared.Halted(): // the hotkey's listener heard it first
	case fault == nil && answer.Halt:
		who := g.Caller
		who.Device, who.PolicyRevision = s.device, s.policy.Revision
		return answer, errors.Join(verdict, g.shared.HaltAndLog(g.Log, who, "by the hotkey, in a prompt"))
	case fault == nil && answer.Decision == confirm.Denied:
		_ = g.shared.Deny(lasting, ticket, question)
	case verdict == nil || fault != nil && ctx.Err() == nil:
		_ = g.shared.Forget(lasting, ticket)
	}
	if verdict == nil {
		verdict = s.lease.Check()
	}
	return answer, verdict
}

// verdictOn lets a prompter give its own reason for not asking, such as a locked screen.
func (s *step) verdictOn(ctx context.Context, answer confirm.Answer, fault error) error {
	_, refused := errors.AsType[*action.Refusal](fault)
	if _, changed := errors.AsType[*screenstate.Change](fault); refused || changed {
		return fault
	}
	return authority.Verdict(ctx, answer, fault, s.policy.PromptTimeout)
}

// question is the action and its target as the person sees them, whichever agent
// asks and whatever its endpoint claims. Like the prompt it holds no typed text.
func (s *step) question(r confirm.Request) authority.Question {
	q := authority.Question{Typed: s.typedBefore}
	t := s.target()
	facts := []any{r.Operation, r.App, r.Window, r.Origin, r.Target, r.Object, t.Bounds, t.CommandDigest}
	if s.Op.Points() && (r.Target.Name == "" || t.Bounds.Empty()) {
		q.At = s.At
	}
	q.Digest = fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%#v", facts)))
	return q
}
