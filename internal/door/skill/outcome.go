package skill

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"guard/action"
	"guard/internal/desktop/agentdesktop"
	"guard/internal/safetext"
)

// maxQuoted bounds, in characters, a name taken from the screen.
const maxQuoted = 80

// FromOutcomes is the reply for what gate.Do returned. The scripts show little
// but the message, so that holds the reason.
func FromOutcomes(command string, outcomes []action.Outcome, err error) agentdesktop.Reply {
	delivery := weakest(outcomes)
	stopped := slices.IndexFunc(outcomes, func(o action.Outcome) bool { return o.Status != action.Executed })
	refusal, refused := errors.AsType[*action.Refusal](err)
	var reply agentdesktop.Reply
	switch {
	case stopped >= 0:
		reply = stoppedAt(command, outcomes[stopped], err)
	case refused:
		reply = agentdesktop.FailureReply(command, "POLICY_DENIED", fmt.Sprintf("guard: %s was refused (%s): %s", command, refusal.Reason, refusal.Message))
		reply.Reason, reply.Final = refusal.Reason, true
	case err != nil:
		reply = agentdesktop.FailureReply(command, codeOf(err), "guard: "+err.Error())
	case delivery == action.NotDelivered:
		return agentdesktop.SuccessReply(command, map[string]agentdesktop.Disposition{"disposition": {Delivery: delivery, Retry: "safe"}})
	default:
		return agentdesktop.SuccessReply(command, map[string]agentdesktop.Disposition{"disposition": {Delivery: delivery, Retry: "unsafe"}})
	}
	if delivery != action.NotDelivered {
		markPartial(&reply)
	}
	return reply
}

func markPartial(r *agentdesktop.Reply) {
	r.Error.Disposition.Delivery = action.DeliveryUncertain
	r.Error.Message += "; some input may already have been delivered"
}

// weakest is the least certain delivery among the steps that sent anything.
func weakest(outcomes []action.Outcome) action.Delivery {
	for _, delivery := range []action.Delivery{action.DeliveryUncertain, action.DeliveredUnverified, action.DeliveredVerified} {
		if slices.ContainsFunc(outcomes, func(o action.Outcome) bool { return o.Delivery == delivery }) {
			return delivery
		}
	}
	return action.NotDelivered
}

func stoppedAt(command string, o action.Outcome, err error) agentdesktop.Reply {
	what := describe(command, o)
	var message string
	switch {
	case o.Status == action.Failed:
		return agentdesktop.FailureReply(command, codeOf(err), fmt.Sprintf("guard: %s failed: %s", what, o.Message))
	case o.Status == action.DryRun:
		message = fmt.Sprintf("guard: %s was not sent, because guard only observes (dry_run): %s", what, o.Message)
	case o.Reason == action.UserDenied:
		message = fmt.Sprintf("guard: the user declined %s (%s)", what, o.Reason)
	default:
		message = fmt.Sprintf("guard: %s was refused (%s): %s", what, o.Reason, o.Message)
	}
	reply := agentdesktop.FailureReply(command, "POLICY_DENIED", message)
	reply.Reason, reply.Final = o.Reason, true
	return reply
}

func codeOf(err error) string {
	switch {
	case errors.Is(err, action.ErrInvalid):
		return "INVALID_ARGS"
	case errors.Is(err, context.DeadlineExceeded):
		return "TIMEOUT"
	default:
		return "ACTION_FAILED"
	}
}

// describe gives such words as `click on "Delete" in Notes`.
func describe(command string, o action.Outcome) string {
	what := cmp.Or(string(o.Operation), command)
	switch {
	case o.Target.Name != "":
		what += ` on "` + safetext.Line(o.Target.Name, maxQuoted) + `"`
	case o.Target.Role != "":
		what += " on the " + safetext.Line(o.Target.Role, maxQuoted)
	}
	if o.App != "" {
		what += " in " + safetext.Line(o.App, maxQuoted)
	}
	return what
}
