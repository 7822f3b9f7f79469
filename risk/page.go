package risk

import (
	"slices"
	"strings"

	"guard/action"
)

// This file says what the structure of a web page adds to a control's label. link.go does so for links, and field.go for forms.

var pageHazards = []hazard{
	{"risky-link", fires, "its address has a risky verb", func(e *effect) classSet {
		return only(e.fired, readLink(e.Address).verbs&^e.said.verbs) // its label's own are judged as that
	}},
	{"acting-link", fires &^ browse, "following $it may change something", when(unknown, func(e *effect) bool {
		return e.fired && e.labelRisks() == 0 && e.linkMayAct()
	})},
	{"page-setting", fires &^ browse, "$it is a setting that the page may save at once", when(unknown, func(e *effect) bool {
		isSetting := onPage(e.Target) && isChoice(e.Control) || e.Markup == action.LoneChoice
		return e.fired && isSetting && e.labelRisks() == 0
	})},
	{"confirms-step", agree | unrecognised, "$it confirms the step before", func(e *effect) (classes classSet) {
		// "Are you sure?" does not say of what.
		question := e.dialog()
		if !inDialog(e.Target) && e.Form != nil {
			question = readDialog(action.Target{DialogText: e.Form.Lead + "\n" + e.Form.Text})
		}
		for _, class := range e.After {
			classes |= setOf(class)
		}
		isVague := (question.asks || question.text.has(caution|loss)) && question.text.verbs&^warning == 0
		return only(inBrowser(e.Target) && isVague && (e.said.has(affirms) || !e.fired && e.kind == agree), classes)
	}},
}

// LeftToConfirm gives Target.After for the step after this one.
func LeftToConfirm(a action.Action, t action.Target) []action.Class {
	if a.Op == action.Key && isNavigation(a.Chord) && a.Chord.Key != "Escape" {
		return t.After
	}
	if t.After = nil; !onPage(t) || len(Fired(a, t)) == 0 {
		return nil
	}
	isIdle := func(class action.Class) bool { return class == action.Ordinary || class == action.Unknown }
	if classes := slices.DeleteFunc(Classify(a, t).Classes, isIdle); len(classes) > 0 {
		return classes
	}
	return nil
}

// onlyBrowses reports whether one of the clearances for pages takes in the control that is fired.
func (e *effect) onlyBrowses() bool {
	return inBrowser(e.Target) && (e.followsLink() || e.logsIn() || e.submitsSearch() || e.previews() ||
		e.selectsRow() || e.fillsForm() || e.opensPopup() || e.changesPageView())
}

// onlyNames reports whether a label has no risky verb, and does not begin like a command that commits.
// A word that can be a noun, as in "Quarterly report", is one unless it stands where the verb would.
func (e *effect) onlyNames() bool {
	if e.said.verbs != 0 || len(labelOf(e.Control)) > maxLabelLength || readLabel(e.Description).verbs != 0 {
		return false
	}
	tokens := tokenize(labelOf(e.Control))
	for _, l := range bestLanguages(tokens, labelWords) {
		for _, clause := range l.read(tokens, labelWords).clauses() {
			if clause = withoutFillers(clause); len(clause) == 0 {
				continue
			}
			verb := l.grammar.verbOf(clause)
			if verb.mentions&e.said.mentions != 0 || verb.has(affirms|saves|closes|waysOut|rescues|replies) {
				return false
			}
		}
	}
	isOffer := e.said.has(chooses) && e.said.mentions != 0 // "Select annual plan"
	return !isOffer && !slices.Equal(tokens, []string{"x"}) && !english().read(tokens, allWords).has(foreign)
}

// isAsked reports whether the control stands in a dialog whose question it may answer.
func (e *effect) isAsked() bool {
	d := e.dialog()
	return inDialog(e.Target) && (d.asks || d.text.verbs != 0 || d.text.has(loss|caution))
}

// logsIn is true only of a button that says just that, in a form with one password, one name, and no word of anything else.
func (e *effect) logsIn() bool {
	const mostFields = 4
	form := e.Form
	if form == nil || !e.Is(action.KindButton) || !wordingOf(labelOf(e.Control)).isJust(logInWords) ||
		form.Partial || len(form.Fields) > mostFields || e.stakes(*form) != 0 {
		return false
	}
	var passwords, names int
	for _, field := range form.Fields {
		switch label := wordingOf(labelOf(field)); {
		case field.Multiline, label.has(signUpWords):
			return false
		case isPassword(field):
			passwords++
		case len(label) > 0 && !label.has(serverWords):
			names++
		}
	}
	around := verbsOfProse(form.Lead) | verbsOfProse(e.Window) | verbsOfProse(e.DialogText)
	enrols := wordingOf(form.Lead + "\n" + form.Text).has(enrolWords)
	return passwords == 1 && names <= 1 && !enrols && around&^discard == 0 // "You have been logged out"
}

// previews is true of a button that says just that, in a form for writing a text.
func (e *effect) previews() bool {
	form := e.Form
	isSecret := func(c action.Control) bool {
		return isPassword(c) || purposeOf(labelOf(c)).has(paymentField|commandField)
	}
	return form != nil && !form.Loose && !form.Partial && e.Is(action.KindButton) && wordingOf(labelOf(e.Control)).isJust(previewWords) &&
		slices.ContainsFunc(form.Fields, func(c action.Control) bool { return c.Multiline }) &&
		!slices.ContainsFunc(form.Fields, isSecret) && e.stakes(*form)&purchase == 0 && verbsChosen(*form) == 0
}

func (e *effect) selectsRow() bool {
	label := wordingOf(labelOf(e.Control))
	if e.Role == "check box" {
		saysSo := label.opening(selectWords.list()) > 0
		return e.said.verbs == 0 && (e.Markup == action.RowSelector && (saysSo || e.onlyNames()) || saysSo && e.said.risks() == 0)
	}
	// What is in a row may be a button of its own, so it must read as a name.
	isRow := func(c action.Control) bool { return c.Markup == action.RowSelector }
	return e.Is(action.KindItem, action.KindPassive) && (isRow(e.Control) || slices.ContainsFunc(e.Ancestors, isRow)) &&
		strings.ContainsFunc(Label(e.Name), isLetterOrDigit) && e.onlyNames() && !e.isAsked() &&
		len(e.said.phrases) > 0 && !e.said.phrases[0].has(verbSenses)
}

// fillsForm leaves a risky choice to the button beside its list, which takes that choice's class.
func (e *effect) fillsForm() bool {
	return e.Markup == action.ActionChoice || e.Markup == action.FormOption && e.labelRisks() == 0
}

// isFileInput is true of a button that only opens a chooser, where the upload is judged. Firefox shortens a narrow one's words.
func (e *effect) isFileInput() bool {
	return onPage(e.Target) && e.Is(action.KindButton) && (wordingOf(e.Name).has(fileInputWords) || e.Name == "Browse… …")
}

func (e *effect) opensPopup() bool {
	if e.isFileInput() {
		return e.said.verbs&^send == 0
	}
	return e.Markup == action.Opener && !e.Submits && e.onlyNames() && !e.linkMayAct() && !e.isAsked() && e.formRisks() == 0 &&
		(e.Name != "" || e.Hidden == "") && !wordingOf(labelOf(e.Control)).has(switchWords)
}

// changesPageView is true of an option for sorting or the like, and of a button such as "Edit this tiddler".
func (e *effect) changesPageView() bool {
	label := wordingOf(labelOf(e.Control))
	switch {
	case e.Markup == action.LoneChoice && wordingOf(e.Section).has(viewWords):
		return e.said.verbs == 0 && readLabel(e.Section).verbs == 0
	case !onPage(e.Target) && e.Markup != action.LoneChoice:
		return false
	case isChoice(e.Control) || e.Markup == action.LoneChoice:
		list := readLabel(e.Section)
		return (label.has(viewWords) || len(list.phrases) == 1 && list.has(cosmetic)) && e.isRecognised()
	default:
		return e.Is(action.KindButton) && !e.Submits && e.said.unclear && e.said.partial.command && e.labelRisks() == 0 &&
			label.opening(viewVerbs.list()) > 0 && !sum(e.said.phrases).has(joiner) && !e.isAsked() && e.formRisks() == 0
	}
}
