package risk

import (
	"cmp"
	"slices"
	"strings"

	"guard/action"
)

// This file says what submitting a field or a page's form does.

// readField gives what a field's labels say it is for.
func readField(t action.Target) sense {
	const risky = messageField | commentField | commandField
	hidden := purposeOf(t.Hidden) & risky
	if onPage(t) && t.Name != "" {
		return purposeOf(t.Name) | purposeOf(t.Description)&risky | hidden // a page's description does not show
	}
	return purposeOf(t.Name) | purposeOf(t.Description) | hidden
}

// purposeOf also looks inside phrases that are listed for other ends: "address bar", "write a comment".
func purposeOf(label string) (purpose sense) {
	l, text := readLikeliest(label)
	for _, p := range text.phrases {
		inside := l.partsOf(strings.Fields(p.text)).senses
		purpose |= p.senses
		if !p.has(proseField) {
			purpose |= inside & (messageField | commentField | commandField)
		}
		if p.has(cosmetic) {
			purpose |= inside & (searchField | locationField)
		}
	}
	return purpose
}

// submissionRisks gives the risk of handing over the field's contents, if its purpose has one.
func submissionRisks(t action.Target) classSet {
	switch purpose := readField(t); {
	case purpose.has(commandField):
		return execute
	case purpose.has(searchField) && !t.Multiline:
		return 0
	case purpose.has(commentField) && !purpose.has(messageField):
		return publish
	default:
		return only(purpose.has(messageField) || inApp(t, messenger) || siteKindOf(t) == messenger, send)
	}
}

// startsLine allows for a page's box, where shift+Return may run the text, unless that is a chat's.
func (e *effect) startsLine() bool {
	if e.step.Chord.Mods == action.Shift {
		return e.Multiline && (!inBrowser(e.Target) || submissionRisks(e.Target) != 0)
	}
	return e.Multiline && !mayBeChatBox(e.Target)
}

// mayBeChatBox is true of a text box, on a page or in an unfamiliar program, that is neither named nor sized for prose.
func mayBeChatBox(t action.Target) bool {
	const proseHeight = 80 // pixels, about five lines
	switch {
	case inApp(t, Editor, office, mailer), readField(t).has(proseField):
		return false
	case !t.Bounds.Empty():
		return t.Bounds.Dy() < proseHeight && (inBrowser(t) || !inDialog(t))
	default:
		return t.App != "" && siteKindOf(t) != mailer && !inDialog(t) && !titleShowsUnsavedWork(t.Window)
	}
}

// formRisks gives what a page's form adds to a control, or to Return. A button submits its form whatever it is called.
func (e *effect) formRisks() classSet {
	form, said := *cmp.Or(e.Form, &action.Form{}), e.said
	switch {
	case e.kind == submit:
		return only(!form.Loose && !e.Multiline, e.stakes(form)) // it submits a form that has no button, too
	case !e.fired || e.Form == nil && !e.Submits || e.Is(action.KindOption, action.KindMenuItem):
		return 0
	case form.Loose && !e.Submits:
		if e.Is(action.KindLink) {
			form.Text = "" // Next under a list of prices only goes to the next page
		}
		return only(said.onlyGoesOn(), e.stakes(form))
	}
	stakes, backsOut := e.stakes(form), said.isOnly(dismisses)
	onlyShows := said.has(looks) && !said.has(verbSenses|chooses) && len(said.phrases) > 1
	switch {
	case said.risks() != 0:
		return stakes & purchase // no mandate covers that, so a milder label must not hide it
	case e.Submits && backsOut && !e.Default, !e.Submits && said.onlyGoesOn():
		return stakes
	case e.Submits:
		return only(stakes != 0 || !onlySearches(form, said), stakes|unknown)
	default:
		return only(!e.Is(action.KindLink) && !backsOut && !onlyShows, stakes&purchase) // a script may submit it
	}
}

// onlyGoesOn reports whether a label, such as Next or OK, only goes on with what stands beside it.
func (c labelMeaning) onlyGoesOn() bool { return c.has(advances|affirms) && len(c.phrases) <= 2 }

// NeedsContext reports whether a label means nothing without what stands beside it, as with Next, or a bare Copy.
func NeedsContext(label string) bool {
	return readLabel(label).onlyGoesOn() || wordingOf(label).isJust(showWords, copyWords)
}

// stakes gives what a form's text and fields say that submitting it does. The detail
// quotes none of the text, since a form may show a secret or repeat what was typed.
func (e *effect) stakes(form action.Form) (classes classSet) {
	e.detail = "may submit its form"
	for _, p := range readText(withoutNames(form.Text)).phrases {
		classes |= p.verbs
	}
	if classes != 0 {
		e.detail += ", whose text warns of this"
	}
	for _, field := range form.Fields {
		if name := labelOf(field); purposeOf(name).has(paymentField) {
			e.detail = "may submit its form, which has the field " + quote(name)
			return classes | purchase
		}
	}
	return classes
}

// onlySearches is true where the button, or else each field, says so.
func onlySearches(form action.Form, button labelMeaning) bool {
	isOther := func(c action.Control) bool {
		purpose := readField(action.Target{Control: c})
		return !purpose.has(searchField) || purpose.has(acts)
	}
	holdsMore := func(c action.Control) bool { return c.Multiline || c.Role == "password text" }
	return len(form.Fields) > 0 && !slices.ContainsFunc(form.Fields, holdsMore) &&
		(button.has(searchField) && !button.has(acts) || !slices.ContainsFunc(form.Fields, isOther))
}
