package gate

import (
	"context"
	"errors"

	"guard/action"
	"guard/internal/authority"
	"guard/policy"
)

const waitingNotice = "An edit that loosens the policy is not in force: it waits for “guard policy accept”."

// lease gives a context that ends when the call's authority is taken back.
func (g *Gate) lease(ctx context.Context, revision string) (context.Context, *authority.Lease, func()) {
	if g.shared == nil {
		return ctx, nil, func() {}
	}
	return g.shared.Begin(ctx, g.Caller.Agent, revision, g.Policy)
}

// trueCause names a withdrawal of authority, whatever error it surfaced as.
func trueCause(ctx context.Context, cause error) error {
	withdrawal, withdrawn := errors.AsType[*action.Refusal](context.Cause(ctx))
	// A write to the log is cut short by it too.
	if own, decided := errors.AsType[*action.Refusal](cause); withdrawn && (!decided || own.Reason == action.AuditUnavailable) {
		return withdrawal
	}
	return cause
}

func (g *Gate) proposed(s *step) policy.Proposal {
	return policy.Proposal{Agent: g.Caller.Agent, Door: g.Caller.Origin, Action: s.Action, Target: s.target(), Classes: s.verdict.Classes}
}

// decide is the policy's decision, but for a command that comes through MCP, which nothing lets pass unasked.
func (g *Gate) decide(s *step) policy.Decision {
	decision := s.policy.Decide(s.Action, s.target(), s.verdict.Classes)
	if s.Op != action.Shell || g.Caller.Origin != "mcp" || decision.Effect != policy.Send {
		return decision
	}
	const why = "a command that comes through MCP always needs approval"
	if s.policy.Mode == policy.Auto {
		return policy.Decision{Reason: action.ApprovalNeeded, Message: why + ", and in auto mode nobody is asked"}
	}
	return policy.Decision{Effect: policy.Prompt, Message: why}
}

// mandateMayDecide is true where the step lacks only an approval, and no rule asks for one.
func (g *Gate) mandateMayDecide(s *step) bool {
	if g.shared == nil || s.decision.Effect != policy.Prompt && s.decision.Reason != action.ApprovalNeeded {
		return false
	}
	attended := s.policy
	attended.Mode = policy.Ask
	return attended.Decide(s.Action, s.target(), s.verdict.Classes) == policy.Decision{Effect: policy.Prompt}
}

// findMandate lets a live mandate stand in for the prompt, in auto mode too.
func (g *Gate) findMandate(ctx context.Context, s *step) (err error) {
	if !g.mandateMayDecide(s) {
		return nil
	}
	if s.mandate, err = g.shared.Find(ctx, g.proposed(s)); err != nil {
		s.mandate = nil
	} else if s.mandate != nil {
		s.decision = policy.Decision{Effect: policy.Prompt}
	}
	return err
}

// passUnderMandate is the way of an approved step, with the same recheck, and a use in place of the token.
func (g *Gate) passUnderMandate(ctx context.Context, s *step) (err error) {
	s.mandate = nil
	if err := s.capture(ctx); err != nil {
		return err
	}
	if s.mandate, err = g.shared.Spend(ctx, g.proposed(s)); err != nil {
		return err
	}
	if s.mandate == nil { // it ended, or another process took its last use
		s.decision = g.decide(s)
		return g.pass(ctx, s)
	}
	if err = g.deliver(ctx, s); err != nil && (s.result.Delivery == "" || s.result.Delivery == action.NotDelivered) {
		_ = g.shared.Refund(context.WithoutCancel(ctx), s.mandate) // a lost use errs on the safe side
	}
	return err
}

// offer is the mandate that the prompt may offer, if any.
func (g *Gate) offer(s *step) *policy.Mandate {
	if m, ok := policy.MandateFor(g.proposed(s)); ok && g.mandateMayDecide(s) {
		return &m
	}
	return nil
}

func (g *Gate) grant(ctx context.Context, s *step, m policy.Mandate) error {
	m.ID = authority.NewMandateID()
	intent := authority.MandateIntent(authority.OpGrant, m, policy.DefaultMandateDuration)
	intent.Run, intent.User, intent.Device, intent.PolicyRevision = g.Caller.Run, g.Caller.User, s.device, s.policy.Revision
	return authority.Recorded(ctx, g.Log, intent, func() error {
		return g.shared.Grant(ctx, m, policy.DefaultMandateDuration, s.lease.CheckSignals)
	})
}

// waiting adds to a message that the policy which decided is not the one in the file.
func (g *Gate) waiting(ctx context.Context, message string) string {
	if !g.editWaits(ctx) {
		return message
	}
	return message + " (an edit that loosens the policy has not been accepted, and is not in force)"
}

func (g *Gate) editWaits(ctx context.Context) bool {
	if g.shared == nil {
		return false
	}
	policies, err := g.shared.Policies(ctx)
	return err == nil && policies.Waiting()
}
