package risk

import (
	"slices"

	"guard/action"
)

// judgeForm gives what a page's form adds to firing c. A button submits its form whatever it is called.
func judgeForm(c action.Control, t action.Target) finding {
	if t.Form == nil && !c.Submits || kindOf(c) == option || kindOf(c) == opener || kindOf(c) == menuItem {
		return finding{}
	}
	var form action.Form
	if t.Form != nil {
		form = *t.Form
	}
	said, subject := readLabel(labelOf(c)), quote(labelOf(c))
	stakes := formStakes(form, subject)
	backsOut := said.isOnly(dismisses)
	onlyShows := said.senses.has(looks) && !said.senses.has(verbSenses|chooses) && len(said.phrases) > 1 && !said.senses.has(advances)
	switch {
	case said.risks() != 0:
		return finding{stakes.classes & purchase, stakes.why} // no mandate covers it, so a milder label must not hide it
	case !c.Submits && (backsOut || onlyShows || kindOf(c) == link && !said.senses.has(advances|affirms)):
		return finding{}
	case !c.Submits, backsOut && !c.Default:
		return stakes // a script may submit it
	case stakes.classes == 0 && onlySearches(form, said):
		return finding{}
	default:
		return stakes.and(finding{unknown, subject + " may submit its form"})
	}
}

// formStakes gives what a form's text and fields say that submitting it does.
func formStakes(form action.Form, subject string) finding {
	f := finding{readText(withoutNames(form.Text)).whole().verbs, subject + " is in a form that says " + quote(form.Text)}
	for _, field := range form.Fields {
		if name := labelOf(field); field.Editable && purposeOf(name).has(paymentField) {
			return f.and(finding{purchase, subject + " may submit the field " + quote(name)})
		}
	}
	return f
}

// onlySearches is true where the button, or else each field that takes text, says so.
func onlySearches(form action.Form, button caption) bool {
	typed := slices.DeleteFunc(slices.Clone(form.Fields), func(c action.Control) bool { return !c.Editable })
	if len(typed) == 0 || slices.ContainsFunc(typed, func(c action.Control) bool { return c.Multiline || c.Role == "password text" }) {
		return false
	}
	return button.senses.has(searchField) && !button.senses.has(acts) ||
		!slices.ContainsFunc(typed, func(c action.Control) bool {
			purpose := readField(action.Target{Control: c})
			return !purpose.has(searchField) || purpose.has(acts)
		})
}
