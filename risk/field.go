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
	if t.Markup == action.SearchField && !purposeOf(t.Name).has(risky) && readLabel(t.Name).verbs == 0 {
		hidden |= searchField
	}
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
		if p.has(searchField) {
			purpose |= inside & acts // "new name"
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
	if e.Submits && !backsOut {
		stakes |= e.purposeOfForm(form)
	}
	onlyShows := said.has(looks) && !said.has(verbSenses|chooses) && len(said.phrases) > 1
	switch {
	case said.risks() != 0:
		// No mandate covers these, so a milder label must not hide them.
		return stakes & (purchase | only(slices.ContainsFunc(form.Fields, isPassword), permission))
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
	return readLabel(label).onlyGoesOn() || wordingOf(label).isJust(showWords, copyWords, logInWords)
}

// stakes gives what a form's text and fields say that submitting it does. The detail
// quotes none of the text, since a form may show a secret or repeat what was typed.
func (e *effect) stakes(form action.Form) (classes classSet) {
	e.detail = "may submit its form"
	classes = verbsOfProse(form.Text) | verbsChosen(form)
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

func verbsChosen(form action.Form) (classes classSet) {
	for _, choice := range form.Chosen {
		classes |= readLabel(choice).verbs
	}
	return classes
}

// verbsOfProse passes over "Log in with your name", which as a button's label would hand over another account.
func verbsOfProse(text string) (classes classSet) {
	for _, p := range readText(withoutNames(text)).phrases {
		if wording(strings.Fields(p.text)).opening(logInWords.list()) == 0 {
			classes |= p.verbs
		}
	}
	return classes
}

// purposeOfForm gives what submitting a form does, by the kind of its fields or, if it has none, by the question before it.
func (e *effect) purposeOfForm(form action.Form) (classes classSet) {
	switch {
	case len(form.Fields) == 0 && e.said.has(affirms|advances):
		return verbsOfProse(form.Lead)
	case e.said.has(looks) && !e.said.has(advances):
		return 0 // Preview, or the Show beside a password
	}
	for _, field := range form.Fields {
		switch purpose := purposeOf(labelOf(field)); {
		case isPassword(field):
			classes |= only(!wordingOf(labelOf(e.Control)).isJust(logInWords), permission)
		case field.Multiline && purpose.has(commentField|messageField) && !purpose.has(proseField):
			classes |= submissionRisks(action.Target{Control: field})
		}
	}
	return classes
}

func isPassword(c action.Control) bool { return c.Role == "password text" }

// onlySearches is true where the button says so, or else each field does and nothing else is chosen.
func onlySearches(form action.Form, button labelMeaning) bool {
	isOther := func(c action.Control) bool {
		purpose := readField(action.Target{Control: c})
		return !purpose.has(searchField) || purpose.has(acts|commandField|messageField|commentField)
	}
	holdsMore := func(c action.Control) bool { return c.Multiline || isPassword(c) }
	hasNoMore := !slices.ContainsFunc(form.Fields, isOther) && len(form.Chosen) == 0 && !form.Partial
	return len(form.Fields)+len(form.Chosen) > 0 && !slices.ContainsFunc(form.Fields, holdsMore) &&
		(button.has(searchField) && !button.has(acts) || hasNoMore)
}

// looksUp is true of Return in a field for a search or a place, and of the button of a form that only searches.
func (e *effect) looksUp() bool {
	if e.kind != submit {
		return e.submitsSearch()
	}
	purpose := readField(e.Target)
	if onPage(e.Target) {
		isAlone := e.Form == nil || e.Form.Loose || onlySearches(*e.Form, labelMeaning{})
		return !e.Multiline && purpose.has(searchField) && !purpose.has(acts) && isAlone
	}
	isPlace := purpose.has(locationField) && readText(labelOf(e.Control)).whole().risks() == 0
	return !e.Multiline && (purpose.has(searchField) || isPlace)
}

func (e *effect) submitsSearch() bool {
	said, label := e.said, labelOf(e.Control)
	if wordingOf(label).isJust(filterWords) {
		said = labelMeaning{term: term{senses: searchField}}
	}
	if !e.Submits || e.Form == nil || e.Form.Loose || e.stakes(*e.Form) != 0 || !onlySearches(*e.Form, said) {
		return false
	}
	saysSearch := said.has(searchField) && !said.has(verbSenses|waysOut) && said.verbs|said.mentions == 0 &&
		(!said.unclear || said.partial.command)
	saysNoMore := !strings.ContainsFunc(label, isLetterOrDigit) && said.risks() == 0 || wordingOf(label).isJust(submitWords)
	return saysSearch || e.Default && saysNoMore && readLabel(e.Description).verbs&^send == 0
}
