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

// This file is how a step ends without being sent, and how any ending is logged.

// recorder is the audit log.
type recorder interface {
	Ready() error
	Begin(context.Context, audit.Intent) (int64, error)
	Finish(context.Context, int64, audit.Result) error
	Record(context.Context, audit.Intent, audit.Result) (int64, error)
}

// ifPossible is a log whose faults stop no step.
type ifPossible struct{ recorder }

func (ifPossible) Ready() error { return nil }

func (l ifPossible) Begin(ctx context.Context, intent audit.Intent) (int64, error) {
	id, _ := l.recorder.Begin(ctx, intent) // conclude tries again, and reports it
	return id, nil
}

func unlogged(err error) error {
	return action.Refuse(action.AuditUnavailable, "nothing is sent that cannot be logged: %v", err)
}

// resultOf says how something that sent no input ended.
func resultOf(err error, success string) audit.Result {
	result := audit.Result{Status: action.Executed, Delivery: action.NotDelivered, Message: success}
	if err == nil {
		return result
	}
	result.Status, result.Message = action.Failed, err.Error()
	if result.Reason = reasonOf(err); result.Reason != "" {
		result.Status = action.Refused
	}
	return result
}

// reasonOf is empty unless err is a refusal, or a change on the screen.
func reasonOf(err error) action.Reason {
	if refusal, ok := errors.AsType[*action.Refusal](err); ok {
		return refusal.Reason
	}
	if change, ok := errors.AsType[*screenstate.Change](err); ok {
		return change.Reason
	}
	return ""
}

// refused wraps a refusal in ErrRefused, and leaves any other error as it is.
func refused(err error) error {
	if reason := reasonOf(err); reason != "" {
		return fmt.Errorf("%w (%s): %w", ErrRefused, reason, err)
	}
	return err
}

// stop marks a step as refused or failed.
func (s *step) stop(cause error) {
	ended := resultOf(cause, "")
	ended.Delivery, ended.Characters = cmp.Or(s.result.Delivery, ended.Delivery), s.result.Characters
	s.result = ended
}

func skipped(p proposal, inForce policy.Policy) *step {
	s := &step{proposal: p, policy: inForce}
	s.stop(action.Refuse(action.Skipped, "not attempted, because an earlier step did not go through"))
	return s
}

// abandon ends a step with its cause, and skips the rest.
func (g *Gate) abandon(ctx context.Context, outcomes []action.Outcome, s *step, cause error, rest []proposal) ([]action.Outcome, error) {
	cause = trueCause(ctx, cause)
	s.stop(cause)
	ended := []*step{s}
	for _, p := range rest {
		ended = append(ended, skipped(p, s.policy))
	}
	for _, each := range ended {
		if s.result.Reason != action.AuditUnavailable {
			g.conclude(ctx, each)
		}
		outcomes = append(outcomes, each.outcome())
	}
	return outcomes, refused(cause)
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

// conclude logs a result. A failure now cannot undo the step, so it is only reported.
func (g *Gate) conclude(ctx context.Context, s *step) {
	ctx = context.WithoutCancel(ctx)
	var err error
	if s.id == 0 {
		s.id, err = g.log.Record(ctx, g.intent(s), s.result)
	} else {
		err = g.log.Finish(ctx, s.id, s.result)
	}
	if err != nil {
		s.result.Message += fmt.Sprintf(" (this result is not in the log: %v)", err)
	}
}
