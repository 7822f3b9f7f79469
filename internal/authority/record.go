package authority

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"guard/action"
	"guard/audit"
	"guard/confirm"
	"guard/policy"
)

// The operations under which changes of authority are logged.
const (
	OpGrant  action.Op = "grant"
	OpRevoke action.Op = "revoke"
	OpHalt   action.Op = "halt"
	OpResume action.Op = "resume"
	OpAccept action.Op = "accept-policy"
	// OpAcknowledge is a person's word that they know of a lost log.
	OpAcknowledge action.Op = "acknowledge-loss"
)

// Log is the audit log.
type Log interface {
	Ready() error
	Record(context.Context, audit.Intent, audit.Result) (int64, error)
	Begin(context.Context, audit.Intent) (int64, error)
	Finish(context.Context, int64, audit.Result) error
}

// Recorded makes a change that widens authority, once its intent is in the log.
func Recorded(ctx context.Context, log Log, intent audit.Intent, change func() error) error {
	intent.Authority = "person"
	id, err := log.Begin(ctx, intent)
	if err != nil {
		return cmp.Or(context.Cause(ctx), unavailable(err))
	}
	err = change()
	// A missing result reads as uncertain, and cannot undo the change.
	_ = log.Finish(ctx, id, ResultOf(err, "the user allowed it"))
	return err
}

// ResultOf says how a change of authority ended.
func ResultOf(err error, success string) audit.Result {
	if err == nil {
		return audit.Result{Status: action.Executed, Delivery: action.NotDelivered, Message: success}
	}
	result := audit.Result{Status: action.Failed, Delivery: action.NotDelivered, Message: err.Error()}
	if refusal, ok := errors.AsType[*action.Refusal](err); ok {
		result.Status, result.Reason = action.Refused, refusal.Reason
	}
	return result
}

// MandateIntent is the row for a grant or a revocation.
func MandateIntent(op action.Op, m policy.Mandate, duration time.Duration) audit.Intent {
	intent := audit.Intent{
		Origin: "user", Operation: op, Mandate: m.ID, Agent: m.Agent, App: m.App, WebOrigin: m.Origin, Detail: m.ID, Object: "lets " + m.Terms(),
	}
	if duration > 0 {
		intent.Detail += " for " + Spell(duration)
	}
	if m.Command != "" {
		intent.Why = "the command's digest is " + m.Command
	}
	return intent
}

// Spell words a mandate's duration.
func Spell(d time.Duration) string {
	for _, unit := range []struct {
		size time.Duration
		name string
	}{{time.Hour, "hour"}, {time.Minute, "minute"}, {time.Second, "second"}} {
		if d == unit.size {
			return "1 " + unit.name
		} else if d%unit.size == 0 {
			return fmt.Sprintf("%d %ss", d/unit.size, unit.name)
		}
	}
	return d.String()
}

// Verdict turns the end of a prompt into a Refusal, or nil if a person allowed it.
func Verdict(ctx context.Context, answer confirm.Answer, err error, timeout time.Duration) error {
	switch {
	case err == nil && answer.Decision == confirm.Denied && answer.Halt:
		return action.Refuse(action.Halted, "guard was halted from the prompt")
	case err == nil && answer.Decision == confirm.Denied:
		return action.Refuse(action.UserDenied, "the user denied it")
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case err != nil:
		return action.Refuse(action.NoPrompter, "this needs a person's approval, and the prompt could not be shown: %v", err)
	case answer.Decision != confirm.Allowed:
		return action.Refuse(action.PromptTimeout, "nobody answered the prompt within %v", timeout)
	}
	return nil
}
