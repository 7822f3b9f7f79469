package gate

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"guard/action"
	"guard/audit"
	"guard/policy"
	"guard/screenstate"
)

// judge resolves the target, classifies the step and asks the policy.
func (g *Gate) judge(ctx context.Context, s *step) (err error) {
	if s.policy, err = g.Policy(); err != nil {
		return cmp.Or(s.lease.Check(), err)
	}
	if err := s.lease.CheckUnder(s.policy); err != nil {
		return err
	}
	if err := g.look(ctx, s); err != nil {
		return err
	}
	s.decision = g.decide(s)
	return g.findMandate(ctx, s)
}

// pass takes a judged step the rest of the way:
// authorise, [capture, and a mandate's use or a prompt's token], record intent, recheck and send, record delivery.
func (g *Gate) pass(ctx context.Context, s *step) error {
	switch effect := s.decision.Effect; {
	case effect == policy.Refuse:
		return refuse(s.decision.Reason, g.waiting(ctx, s.decision.Message))
	case effect == policy.Record || !g.Execute:
		return g.rehearse(ctx, s)
	case s.mandate != nil:
		return g.passUnderMandate(ctx, s)
	case effect != policy.Send:
		if err := g.confirm(ctx, s); err != nil {
			return err
		}
	}
	return g.deliver(ctx, s)
}

func (g *Gate) rehearse(ctx context.Context, s *step) (err error) {
	s.result = audit.Result{Status: action.DryRun, Delivery: action.NotDelivered, Message: g.waiting(ctx, s.forecast())}
	if s.id, err = g.Log.Record(ctx, g.intent(s), s.result); err != nil {
		return unlogged(err)
	}
	return nil
}

func (g *Gate) deliver(ctx context.Context, s *step) (err error) {
	if s.id, err = g.Log.Begin(ctx, g.intent(s)); err != nil {
		return unlogged(err)
	}
	s.result.Delivery, err = g.send(ctx, s)
	if err == nil && s.streams() {
		err = g.keepTyping(ctx, s)
	}
	if err != nil {
		return err
	}
	s.result.Status, s.result.Message = action.Executed, s.success()
	if s.result.Delivery == action.LeftToAgent {
		s.result.Status, s.result.Message = action.Allowed, "guard allowed it, and did not run it: "+cmp.Or(s.decision.Message, s.verdict.Why)
	}
	g.conclude(ctx, s)
	return nil
}

// commit is the last word before input: the authority must hold at this moment.
func (g *Gate) commit(ctx context.Context, s *step) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	if err := s.lease.CheckSignals(); err != nil {
		return err
	}
	current, err := g.Policy()
	if _, unreadable := errors.AsType[*action.Refusal](err); unreadable {
		return err
	}
	if err != nil || current.Revision != s.policy.Revision {
		return refuse(action.AuthorityChanged, "the policy changed after this was judged")
	}
	if s.decision.Effect == policy.Send {
		return nil
	}
	if s.mandate != nil {
		return g.shared.CheckUnexpired(s.mandate)
	}
	return s.token.spend(s.binding(g.Caller.Agent, current.Revision), g.Now())
}

// refuse ends a step by decision rather than by fault.
func refuse(reason action.Reason, message string) error {
	return &action.Refusal{Reason: reason, Message: message}
}

func unlogged(err error) error {
	return refuse(action.AuditUnavailable, fmt.Sprintf("nothing is sent that cannot be logged: %v", err))
}

// stop marks a step as refused or failed.
func (s *step) stop(cause error) {
	s.result.Status, s.result.Message = action.Failed, cause.Error()
	if r, ok := errors.AsType[*action.Refusal](cause); ok {
		s.result.Status, s.result.Reason = action.Refused, r.Reason
	} else if change, ok := errors.AsType[*screenstate.Change](cause); ok {
		s.result.Status, s.result.Reason = action.Refused, change.Reason
	}
	if s.result.Delivery == "" {
		s.result.Delivery = action.NotDelivered
	}
}

// conclude logs a result. A failure now cannot undo the step, so it is only reported.
func (g *Gate) conclude(ctx context.Context, s *step) {
	ctx = context.WithoutCancel(ctx)
	var err error
	if s.id == 0 {
		s.id, err = g.Log.Record(ctx, g.intent(s), s.result)
	} else {
		err = g.Log.Finish(ctx, s.id, s.result)
	}
	if err != nil {
		s.result.Message += fmt.Sprintf(" (this result is not in the log: %v)", err)
	}
}
