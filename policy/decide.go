package policy

import (
	"fmt"
	"slices"

	"guard/action"
)

// Effect is what to do with an action. The zero Effect refuses.
type Effect int

// The effects.
const (
	// Refuse sends nothing.
	Refuse Effect = iota
	// Prompt sends only if a person approves.
	Prompt
	// Send needs no approval.
	Send
	// Record logs the action as judged, and sends nothing.
	Record
)

// Decision is the policy's answer for one action.
type Decision struct {
	Effect Effect
	// Reason is set only for Refuse.
	Reason action.Reason
	// Message explains a Refuse or a Record. For Prompt and Send it is empty
	// unless a rule decided, and then it names that rule.
	Message string
}

// Decide judges one step, given what it would hit and its classes. No classes
// count as unknown.
func (p Policy) Decide(a action.Action, t action.Target, classes []action.Class) Decision {
	if len(classes) == 0 {
		classes = []action.Class{action.Unknown}
	}
	switch p.Mode {
	case Ask:
		return p.decideAttended(a, t, classes)
	case Auto:
		return withNobodyToAsk(p.decideAttended(a, t, classes))
	case Observe:
		return Decision{Effect: Record, Message: "the policy's mode is observe, so nothing is sent"}
	case Off:
		return Decision{Reason: action.ModeOff, Message: "the policy's mode is off, so every action is refused"}
	default:
		return Decision{Reason: action.ModeOff, Message: "no valid policy is loaded, so every action is refused"}
	}
}

func (p Policy) decideAttended(a action.Action, t action.Target, classes []action.Class) Decision {
	if r, ok := p.restriction(forbidRule, a, t, classes); ok {
		return Decision{Reason: action.PolicyForbids, Message: fmt.Sprintf("a policy rule forbids this (%s)", r)}
	}
	if r, ok := p.restriction(askRule, a, t, classes); ok {
		return Decision{Effect: Prompt, Message: fmt.Sprintf("a policy rule requires approval for this (%s)", r)}
	}
	if a.Claim.Warning != "" {
		return Decision{Effect: Prompt}
	}
	if only(action.Ordinary, classes) {
		return Decision{Effect: Send}
	}
	if r, ok := p.exemption(a, t, classes); ok {
		return Decision{Effect: Send, Message: fmt.Sprintf("a policy rule declares this ordinary (%s)", r)}
	}
	return Decision{Effect: Prompt}
}

func withNobodyToAsk(d Decision) Decision {
	if d.Effect != Prompt {
		return d
	}
	if d.Message == "" {
		d.Message = "this action needs a person's approval"
	}
	return Decision{Reason: action.ApprovalNeeded, Message: d.Message + ", and in auto mode nobody is asked"}
}

func only(class action.Class, classes []action.Class) bool {
	return slices.Equal(classes, []action.Class{class})
}
