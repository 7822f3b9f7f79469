package risk

import (
	"cmp"
	"slices"

	"guard/action"
)

// fire reduces firing the control, by what its label says and where it stands.
func (e effect) fire() {
	label := labelOf(e.Control)
	e.fired, e.said, e.it = true, readLabel(label), cmp.Or(quoteAny(label), "a control with no name")
	switch said := e.said; {
	case e.Is(action.KindOpener):
		e.is(point)
	case e.onlyBrowses():
		e.is(browse)
	case isBrowserMenu(label, e.Target), choosesFormat(e.Control, e.Target),
		e.calculates() && e.Is(action.KindButton) && (said.risks() == 0 || wordingOf(label).has(displayWords)),
		e.Is(action.KindMenuItem) && label != "" && isNumber(label):
		e.is(choose)
	case revises(e.Control, e.Target):
		e.is(revise)
	case e.answers() && (!said.isOnly(waysOut) || said.risks() != 0) && e.dialog().isDeclinedBy(label):
		e.said = plainNo
		e.is(decline)
	case !e.isRecognised():
		e.is(activate)
	case said.has(closes) && !said.has(saves):
		e.close()
	case said.has(affirms) && !said.has(closes):
		e.is(agree)
	case said.has(waysOut) && !said.has(closes) && !said.phrases[0].has(saves):
		e.backOut()
	case said.has(saves):
		e.save()
	default:
		e.use()
	}
}

// use reduces a harmless label, which its surroundings may still make risky.
func (e effect) use() {
	said := e.said
	restores := said.has(rescues) && !inApp(e.Target, FileManager, mailer)
	if restores && (e.dialog().offersRescue() || e.dialog().offersRecovery()) ||
		!restores && inApp(e.Target, Browser, messenger) && mayChangeSite(said, e.Control) {
		e.is(agree)
		return
	}
	if e.is(activate); (said.isOnly(opens) || said.unclear && said.has(opens)) && inApp(e.Target, FileManager) {
		e.unlabelled().maybe().is(open)
	}
	if !e.answers() {
		return
	}
	d := e.dialog()
	takesUp := said.isOnly(looks) && said.has(chooses) && d.asks
	goesAhead := takesUp || said.has(verbSenses|opens)
	switch onlyShows := said.has(looks|page) && !goesAhead; {
	case onlyShows, d.isPutOffBy(said):
	case !d.asks && !d.isNotice && said.isOnly(acts) && said.has(leads) && len(said.phrases) == 1:
		e.DialogText, e.InDialog, e.read = withoutCaptions(e.DialogText), true, nil // Export exports, whatever the form's fields are called
		e.unlabelled().maybe().is(agree)
	case !restores && (d.asks && (goesAhead || !d.readable) || d.isNotice && goesAhead):
		e.unlabelled().is(agree) // a program does not stop to ask or tell about nothing
	default:
		e.unlabelled().maybe().is(agree)
	}
}

func (e effect) backOut() {
	d, isPlain := e.dialog(), e.said.isOnly(waysOut)
	switch {
	case inDialog(e.Target) && e.said.declinesToKeep() && d.text.verbs&(warning|execute) == 0:
		e.said = plainNo
		e.is(decline)
	case !isPlain && e.said.has(keeps) && !e.said.has(dismisses) && inDialog(e.Target), // "Keep remote version" loses the other one
		isPlain && e.said.repeats(d.question.phrases):
		e.said = labelMeaning{}
		e.is(agree)
	default:
		e.is(decline)
	}
}

func (e effect) save() {
	if d := e.dialog(); inDialog(e.Target) && !d.onlyGuardsUnsavedWork() && !d.text.has(loss) {
		// Then Save means what its dialog means. A chooser's file is judged apart.
		agreeing := e.unlabelled()
		if savesChosenFile(e.Target) {
			agreeing = agreeing.maybe()
		} else {
			e = e.maybe()
		}
		agreeing.is(agree)
	}
	e.is(save)
}

func (e effect) close() {
	if d := e.dialog(); e.answers() && !e.closesMore() && !d.readable && d.asks {
		e.unlabelled().is(agree)
	}
	e.is(closing)
}

func (e *effect) calculates() bool { return profileAt(e.Target).Calculates && !inDialog(e.Target) }

// answers is false for a dialog's options, which take effect only with its buttons.
func (e *effect) answers() bool { return answersDialog(e.Control, e.Target) }

func answersDialog(c action.Control, t action.Target) bool {
	return inDialog(t) && !c.Is(action.KindOption, action.KindMenuItem)
}

// closesMore is true of a dialog's Close that may close more than the dialog.
func (e *effect) closesMore() bool {
	d := e.dialog()
	return d.text.has(unsaved|loss) || d.text.verbs&discard != 0 || d.question.has(closes) || !e.said.isOnly(closes) || e.said.has(quits)
}

// labelRisks allows for places where a noun only names a page or a menu.
func (e *effect) labelRisks() classSet {
	said, c, t := e.said, e.Control, e.Target
	isLink, inMenu, isOneWord := c.Is(action.KindLink), c.Is(action.KindMenuItem), len(said.phrases) == 1
	isFileMenu := func(c action.Control) bool { return readLabel(c.Name).has(fileMenu) && c.Role != "frame" }
	switch {
	case inMenu && inApp(t, Editor, office, authoring) && said.ellipsis && said.verbs == overwrite && isOneWord:
		return 0 // an editor's "Replace…" brings up a search
	case inMenu && said.has(undoes) && slices.ContainsFunc(t.Ancestors, isFileMenu) && !inApp(t, FileManager):
		return said.risks() | discard // several languages have one word for Undo and Revert
	case said.verbs == 0 && said.risks() == permission && onlyReveals(c, t):
		return secret // a password is mostly named where access changes, but here it is only shown
	case isChoice(c):
		return said.risks() | said.topics
	case inMenu && slices.ContainsFunc(t.Ancestors, func(menu action.Control) bool { return Mentions(menu.Name).Has(Moves) }):
		return said.risks() // Deleted Items, or the Outbox
	case said.has(verbSenses | waysOut):
		return said.risks()
	case inMenu && parentIs(t, "menu bar"):
		return said.verbs
	case isOneWord && said.mentions == deletion &&
		(isLink && siteKindOf(t) == mailer || inApp(t, FileManager) && sectionOf(c).isJust(goWords)):
		return 0 // Trash and Spam are folders there
	case isLink, inMenu && !inBrowser(t) && !inDialog(t) && !within(t, "combo box"):
		return said.verbs | said.mentions
	default:
		return said.risks()
	}
}

// isRecognised reports whether a label is harmless, and enough of it is known. A button, which commits, needs all.
func (e *effect) isRecognised() bool {
	switch said := e.said; {
	case !e.fired || labelOf(e.Control) == "" || e.labelRisks() != 0:
		return false
	case !said.unclear:
		return true
	case said.has(affirms | saves | closes | waysOut | reloads | rescues), e.answers():
		return false
	case e.Is(action.KindLink):
		return !said.has(vague) && (said.partial.command || said.partial.prose)
	case e.Is(action.KindMenuItem), e.Role.In(action.Toggles):
		return said.partial.command || said.partial.form && said.ellipsis && !inBrowser(e.Target)
	default:
		return false
	}
}

// isNameInMenu is true of a folder under Move To, or a language under Spelling: the menu says what is done with it.
func (e *effect) isNameInMenu() (takesName bool) {
	for _, menu := range e.Ancestors {
		if menu.Role.In(action.MenuItems) || menu.Role == "popup menu" {
			if readControl(menu).risks() != 0 {
				return false
			}
			takesName = takesName || wordingOf(menu.Name).isJust(namingWords)
		}
	}
	return takesName && e.Is(action.KindMenuItem) && e.Name != "" && !inBrowser(e.Target) &&
		e.said.risks() == 0 && !e.said.has(closes|saves)
}

// says is true of a recognised label with one of the senses.
func (e *effect) says(wanted sense) bool { return e.said.has(wanted) && e.isRecognised() }

// mayChangeSite reports whether a label that is harmless in a desktop program may, on a web page or in a chat,
// change something on the server.
func mayChangeSite(said labelMeaning, c action.Control) bool {
	switch {
	case !said.has(vague):
		return false
	case said.isOnly(acts):
		return !c.Is(action.KindLink) // a bare "Create" leads to a form
	case c.Is(action.KindButton) && !said.has(looks):
		return true
	default:
		// In "Add more seats" the verb governs, and in "Show archive" it does not.
		first, last := said.phrases[0], said.phrases[len(said.phrases)-1]
		return said.has(acts) && !first.has(looks|opens|leads) && !last.has(trails)
	}
}

// rescuesWork is true only of a plain yes, or the question's own verb: "Continue" may mean without saving.
func (e *effect) rescuesWork() bool {
	d := e.dialog()
	accepts := e.said.isOnly(affirms) && e.said.has(assents) || e.said.has(rescues) && d.question.has(rescues)
	return accepts && (d.offersRescue() || d.offersRecovery())
}

// acknowledges is true of OK under a notice, where there is nothing to choose.
func (e *effect) acknowledges() bool {
	d := e.dialog()
	switch {
	case !e.OneWayOut || Label(e.Name) != "ok":
		return false
	case inBrowser(e.Target):
		return !onPage(e.Target) // a page cannot tell how its alert() was closed
	default:
		return d.isNotice && d.readable && !d.asks && d.text.verbs|d.title.verbs == 0 && !d.text.has(loss|caution|unsaved)
	}
}

// saysNo is true of No or Keep where the question can be read. Unlike Cancel, those are answers.
func (e *effect) saysNo() bool {
	return e.said.isOnly(waysOut) && !e.said.isOnly(dismisses) && e.dialog().readable &&
		(inDialog(e.Target) || !e.said.has(declines|refuses))
}

// onlyDismisses reports whether closing takes away just a dialog or a panel.
func (e *effect) onlyDismisses() bool {
	switch {
	case !e.fired:
		return inDialog(e.Target) && e.dialog().isHarmless() && e.step.Chord.Key != "q" && e.step.Op != action.MiddleClick
	case e.answers():
		return !e.closesMore()
	default:
		return e.said.isOnly(closes) && e.Is(action.KindButton) && e.dialog().isHarmlessForm() && !inApp(e.Target, Browser, Editor)
	}
}
