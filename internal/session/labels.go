package session

import (
	"guard/action"
	"guard/audit"
	"guard/internal/safetext"
)

// labels are what log_labels = false leaves out of an action's rows.
type labels [3]string

func labelsOf(i audit.Intent) labels { return labels{i.Object, i.Window, i.Target.Name} }

func (l labels) intent(i audit.Intent) audit.Intent {
	i.Object, i.Window, i.Target.Name = "", "", ""
	i.Detail, i.Why = l.cutFrom(i.Detail), l.cutFrom(i.Why)
	return i
}

func (l labels) result(r audit.Result) audit.Result {
	if r.Status == action.Failed {
		// A failure is told in other programs' words, which may name anything.
		r.Message = "the cause is left out, since log_labels is false"
	}
	r.Message = l.cutFrom(r.Message)
	return r
}

// cutFrom empties every quotation, and then removes the labels wherever else they stand.
func (l labels) cutFrom(prose string) string {
	return safetext.Without(safetext.MapQuotations(prose, func(string) string { return "…" }), l[:]...)
}
