package risk

import (
	"slices"

	"guard/action"
)

// judgeForm gives what a page's form adds to firing c. A button submits its form whatever it is called.
func judgeForm(c action.Control, t action.Target) finding {
	if t.Form == nil && !c.Submits || kindOf(c) == action.KindOption || kindOf(c) == action.KindOpener || kindOf(c) == action.KindMenuItem {
		return finding{}
	}
	var form action.Form
	if t.Form != nil {
		form = *t.Form
	}
	said, subject := readLabel(labelOf(c)), quote(labelOf(c))
	stakes := formStakes(form, subject)
	backsOut := said.isOnly(dismisses)
	goesOn := GoesOn(labelOf(c))
	onlyShows := said.senses.has(looks) && !said.senses.has(verbSenses|chooses) && len(said.phrases) > 1
	// No mandate covers a purchase, so a milder label must not hide one.
	paying := finding{stakes.classes & purchase, stakes.why}
	switch {
	case form.Loose && !c.Submits:
		if kindOf(c) == action.KindLink {
			stakes = formStakes(action.Form{Fields: form.Fields}, subject) // Next under a list of prices only turns the page
		}
		if goesOn {
			return stakes
		}
	case said.risks() != 0:
		return paying
	case c.Submits && backsOut && !c.Default, !c.Submits && goesOn:
		return stakes
	case c.Submits && (stakes.classes != 0 || !onlySearches(form, said)):
		return stakes.and(finding{unknown, subject + " may submit its form"})
	case !c.Submits && kindOf(c) != action.KindLink && !backsOut && !onlyShows:
		return paying // a script may submit it
	}
	return finding{}
}

// GoesOn reports whether a label, such as Next or OK, only goes on with what stands beside it.
func GoesOn(label string) bool {
	said := readLabel(label)
	return said.senses.has(advances|affirms) && len(said.phrases) <= 2
}

// formStakes gives what a form's text and fields say that submitting it does. It
// quotes only the listed words, since a form may show a secret or repeat what was typed.
func formStakes(form action.Form, subject string) (f finding) {
	for _, p := range readText(withoutNames(form.Text)).phrases {
		if p.verbs != 0 {
			f = f.and(finding{p.verbs, subject + " stands under a text that says " + quote(p.text)})
		}
	}
	for _, field := range form.Fields {
		if name := labelOf(field); purposeOf(name).has(paymentField) {
			return f.and(finding{purchase, subject + " may submit the field " + quote(name)})
		}
	}
	return f
}

// onlySearches is true where the button, or else each field, says so.
func onlySearches(form action.Form, button labelMeaning) bool {
	if len(form.Fields) == 0 || slices.ContainsFunc(form.Fields, func(c action.Control) bool { return c.Multiline || c.Role == "password text" }) {
		return false
	}
	return button.senses.has(searchField) && !button.senses.has(acts) ||
		!slices.ContainsFunc(form.Fields, func(c action.Control) bool {
			purpose := readField(action.Target{Control: c})
			return !purpose.has(searchField) || purpose.has(acts)
		})
}
