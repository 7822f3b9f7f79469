package gate

import (
	"slices"
	"strings"

	"guard/action"
	"guard/policy"
	"guard/risk"
)

// MayUnfold is true if the new label is ordinary, or says nothing that the first did not and is decided alike.
func (j judgeOf) MayUnfold(judged, now action.Target) bool {
	judged, now = risk.WithFallback(judged), risk.WithFallback(now)
	was, is := risk.Classify(j.Action, judged), risk.Classify(j.Action, now)
	decision := j.policy.Decide(j.Action, now, is.Classes)
	alike := decision == j.policy.Decide(j.Action, judged, was.Classes)
	if is.Ordinary() {
		return alike || decision.Effect == policy.Send
	}
	shown := risk.Label(labelOf(judged.Control).Name)
	return alike && slices.Equal(was.Classes, is.Classes) && now.Name != "" && strings.Contains(shown, risk.Label(now.Name)) &&
		(now.Hidden == "" || slices.Contains([]string{judged.Name, judged.Hidden, judged.Description}, now.Hidden))
}
