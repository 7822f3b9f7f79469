// Package gate is the one decision path. Every door translates to an
// action.Action and calls Do; nothing else classifies, prompts or sends.
//
// Programs use it through guard.Open, which wires in this machine's parts.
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
	"guard/internal/kept"
	"guard/internal/places"
	"guard/policy"
)

// maxSteps bounds one call, in which each line of a text is two steps.
const maxSteps = 4096

// ErrRefused is wrapped by the error of a call in which a step was refused.
var ErrRefused = errors.New("refused")

// Prompter puts a question to a person, in the way that the policy says.
type Prompter interface {
	Ask(context.Context, policy.Policy, confirm.Request) (confirm.Answer, error)
}

// Log is the audit log.
type Log interface {
	// Ready fails if the log cannot be used, so that nobody is asked in vain.
	Ready() error
	Begin(context.Context, audit.Intent) (int64, error)
	Finish(context.Context, int64, audit.Result) error
	Record(context.Context, audit.Intent, audit.Result) (int64, error)
}

// Gate joins the parts, and needs all of them.
type Gate struct {
	Desktop  Desktop
	Prompter Prompter
	Log      Log
	Places   *places.Map
	Kept     *kept.Store
	// Policy gives the policy as it is now.
	Policy func() (policy.Policy, error)
	Now    func() time.Time
	// Caller says on whose behalf the gate acts: its Agent, Origin, Run,
	// Sandbox and User are copied into every intent.
	Caller audit.Intent
	// Execute is false for a dry run. It is never an approval.
	Execute bool

	// shared is what the gates of one home have in common; guard.Open sets it.
	// Without it there is no halt, no mandate and no limit on prompts.
	shared *authority.Authority
}

// Check returns the error that Do would give for malformed actions.
func (g *Gate) Check(actions ...action.Action) error {
	_, err := g.admit(actions)
	return err
}

func (g *Gate) admit(actions []action.Action) ([]proposal, error) {
	var queue []proposal
	for _, a := range actions {
		if err := a.Validate(); err != nil {
			return nil, err
		}
		if a.Op == action.Shell {
			if err := authority.CheckShowable(a.Text); err != nil {
				return nil, err
			}
		}
		admitted, err := g.Desktop.Admit(a)
		if err != nil {
			return nil, err
		}
		for _, part := range admitted.Steps() {
			queue = append(queue, proposal{Action: part})
		}
		if len(queue) > maxSteps {
			return nil, fmt.Errorf("%w: past the limit of %d steps at once", action.ErrInvalid, maxSteps)
		}
	}
	return queue, nil
}

// Do runs the actions in order and returns an outcome for each step. Once a
// step is refused or fails the rest are skipped, and the error says why.
func (g *Gate) Do(ctx context.Context, actions ...action.Action) ([]action.Outcome, error) {
	queue, err := g.admit(actions)
	if err != nil || len(queue) == 0 {
		return nil, err
	}
	return g.run(ctx, queue)
}

func (g *Gate) run(ctx context.Context, queue []proposal) ([]action.Outcome, error) {
	inForce, err := g.Policy()
	if _, refused := errors.AsType[*action.Refusal](err); refused {
		return g.abandon(ctx, nil, &step{proposal: queue[0]}, err, queue[1:])
	} else if err != nil {
		return nil, err
	}
	if err := g.Log.Ready(); err != nil {
		return g.abandon(ctx, nil, &step{proposal: queue[0]}, unlogged(err), queue[1:])
	}
	ctx, lease, release := g.lease(ctx, inForce.Revision)
	defer release()
	var end func()
	if err = lease.CheckSignals(); err == nil {
		end, err = g.Desktop.TakeTurn(ctx)
	}
	if err != nil {
		return g.abandon(ctx, nil, &step{proposal: queue[0], policy: inForce}, err, queue[1:])
	}
	defer end()

	var outcomes []action.Outcome
	for typed := 0; len(queue) > 0; {
		s := &step{proposal: queue[0], lease: lease, typedBefore: typed}
		queue = queue[1:]
		if err := g.judge(ctx, s); err != nil {
			return g.abandon(ctx, outcomes, s, err, queue)
		}
		if s.needsWhole(g.Execute) {
			whole, err := g.admit([]action.Action{s.live.Whole(ctx)})
			if err != nil {
				return g.abandon(ctx, outcomes, s, err, queue)
			}
			queue = append(whole, queue...)
			continue
		}
		if parts := s.regroup(g.Execute); parts != nil {
			queue = append(parts, queue...)
			continue
		}
		if err := g.pass(ctx, s); err != nil {
			return g.abandon(ctx, outcomes, s, err, queue)
		}
		outcomes = append(outcomes, s.outcome())
		if typed = 0; s.Op == action.Type {
			typed = utf8.RuneCountInString(s.Text)
		}
	}
	lease.Completed()
	return outcomes, nil
}

// abandon ends a step with its cause, and skips the rest.
func (g *Gate) abandon(ctx context.Context, outcomes []action.Outcome, s *step, cause error, rest []proposal) ([]action.Outcome, error) {
	cause = trueCause(ctx, cause)
	s.stop(cause)
	ended := []*step{s}
	for _, p := range rest {
		skipped := &step{proposal: p, policy: s.policy}
		skipped.stop(refuse(action.Skipped, "not attempted, because an earlier step did not go through"))
		ended = append(ended, skipped)
	}
	for _, each := range ended {
		if s.result.Reason != action.AuditUnavailable {
			g.conclude(ctx, each)
		}
		outcomes = append(outcomes, each.outcome())
	}
	if s.result.Status == action.Refused {
		return outcomes, fmt.Errorf("%w (%s): %w", ErrRefused, s.result.Reason, cause)
	}
	return outcomes, cause
}
