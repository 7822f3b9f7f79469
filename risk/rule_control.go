package risk

import (
	"slices"

	"guard/action"
)

// This file judges firing a control, by its label and by where it stands.

// activate judges firing control c, in the window and dialog that t describes.
func activate(c action.Control, t action.Target) finding {
	return judgeLabel(c, t).and(judgeVerbs("its hidden name is ", c.Hidden)).and(judgeForm(c, t))
}

// judgeVerbs gives the risks that a text has wherever it stands. Its reason is lead, and then the text.
func judgeVerbs(lead, text string) finding {
	return finding{readLabel(text).verbs, lead + quote(text)}
}

func judgeLabel(c action.Control, t action.Target) finding {
	if c.Is(action.KindOpener) {
		return judgeClick(asTarget(c, t))
	}
	label := labelOf(c)
	if label == "" {
		return finding{unknown, "the control has no name"}.and(dialogRisks("it", c, t))
	}
	if isBrowserMenu(label, t) {
		return ordinary("it only opens the browser's menu")
	}
	if choosesFormat(c, t) {
		return ordinary(quote(label) + " only says in which format to save")
	}
	said := readLabel(label)
	f := judgeMeaning(said, quote(label), c, t)
	if f.classes != 0 && answersDialog(c, t) {
		if d := readDialog(t); d.isDeclinedBy(label) {
			return d.backOut(quote(label), plainNo)
		}
	}
	if f.classes&unknown != 0 && label != c.Description {
		f = f.and(judgeVerbs("it is described as ", c.Description))
	}
	return f
}

func judgeMeaning(said labelMeaning, subject string, c action.Control, t action.Target) finding {
	if classes := labelRisks(said, c, t); classes != 0 {
		f := finding{classes, "the control says " + subject}
		if said.has(closes) && !said.has(saves) && classes == warning {
			f.classes |= discard
		}
		if answersDialog(c, t) {
			// No mandate covers these two, so a milder label must not hide them.
			d := readDialog(t)
			f = f.and(finding{d.text.verbs & (purchase | permission), "so does " + d.about})
			if said.has(saves) {
				f = f.and(finding{d.text.verbs & overwrite, "it saves despite " + d.about})
			}
		}
		return f
	}
	switch {
	case said.unclear && !mayBePartlyRead(said, c, t):
		f := finding{unknown, subject + " is not recognised"}.and(dialogRisks(subject, c, t))
		if said.has(closes) {
			f = f.and(finding{discard, "it closes something"})
		}
		return f
	case said.has(closes):
		return judgeCloseControl(said, subject, c, t)
	case said.has(affirms):
		return judgeAgreement(said, subject, t)
	case said.has(waysOut):
		return judgeWayOut(said, subject, t)
	case said.has(saves):
		return judgeSave(subject, t)
	default:
		return judgeEverydayControl(said, subject, c, t)
	}
}

// judgeEverydayControl judges a harmless label, which its surroundings may still make risky.
func judgeEverydayControl(said labelMeaning, subject string, c action.Control, t action.Target) finding {
	f := ordinary(subject + " is an everyday control")
	switch {
	case said.has(pastes) && inApp(t, terminalApp):
		return finding{execute, "pasting into a terminal may run commands"}
	case said.has(updates) && inApp(t, installer):
		return finding{execute, subject + " may install software"}
	case said.has(vague) && inApp(t, taskManager) && (said.has(acts) || len(said.phrases) == 1) && !said.has(looks):
		return finding{discard, subject + " may stop a program"}
	case said.has(replies) && !c.Is(action.KindLink) && (inBrowser(t) && siteKindOf(t) != mailer || inApp(t, messenger)):
		return finding{publish, subject + " may post what has been written"}
	case said.has(reloads|rescues) && !inDialog(t) && titleShowsUnsavedWork(t.Window):
		return finding{discard, subject + " may go back to the saved state of " + quote(t.Window)}
	case said.has(rescues) && !inApp(t, fileManager, mailer):
		return judgeRestoring(said, subject, c, t)
	case inApp(t, browser, messenger) && mayChangeSite(said, c):
		return judgeAgreement(said, subject, t)
	case (said.isOnly(opens) || said.unclear && said.has(opens)) && inApp(t, fileManager):
		f = f.and(judgeFiles(t).named())
	}
	if !answersDialog(c, t) {
		return f.and(titleRisks(said, subject, c, t))
	}
	d := readDialog(t)
	onlyShows := said.has(looks|page) && !said.has(verbSenses|opens)
	takesUp := said.isOnly(looks) && said.has(chooses) && d.asks
	if onlyShows && !takesUp || d.isPutOffBy(said) {
		return f
	}
	goesAhead := takesUp || said.has(verbSenses|opens)
	if d.asks && (goesAhead || !d.readable) || d.isNotice && goesAhead {
		return d.agree(subject) // a program does not stop to ask or tell about nothing
	}
	return f.and(d.agree(subject).named())
}

// labelRisks allows for places where a noun only names a page or a menu.
func labelRisks(said labelMeaning, c action.Control, t action.Target) classSet {
	isLink, inMenu, isOneWord := c.Is(action.KindLink), c.Is(action.KindMenuItem), len(said.phrases) == 1
	switch {
	case inMenu && inApp(t, editor, office) && said.ellipsis && said.verbs == overwrite && isOneWord:
		return 0 // an editor's "Replace…" brings up a search
	case inMenu && said.has(undoes) && slices.ContainsFunc(t.Ancestors, isFileMenu) && !inApp(t, fileManager):
		return said.risks() | discard // several languages have one word for Undo and Revert
	case said.verbs == 0 && said.risks() == permission && onlyReveals(c, t):
		return secret // a password is mostly named where access changes, but here it is only shown
	case isChoice(c):
		return said.risks() | said.topics
	case said.has(verbSenses | waysOut):
		return said.risks()
	case inMenu && parentIs(t, "menu bar"):
		return said.verbs
	case isLink && siteKindOf(t) == mailer && isOneWord && said.mentions == deletion:
		return 0 // Trash and Spam are folders there
	case isLink, inMenu && !inBrowser(t) && !inDialog(t) && !within(t, "combo box"):
		return said.verbs | said.mentions
	default:
		return said.risks()
	}
}

func isFileMenu(c action.Control) bool {
	return readLabel(c.Name).has(fileMenu) && c.Role != "frame"
}

// mayBePartlyRead reports whether a label may have unrecognised words. A button, which commits, may not.
func mayBePartlyRead(said labelMeaning, c action.Control, t action.Target) bool {
	switch {
	case said.has(affirms | saves | closes | waysOut | reloads | rescues), answersDialog(c, t):
		return false
	case c.Is(action.KindLink):
		return !said.has(vague) && (said.partial.command || said.partial.prose)
	case c.Is(action.KindMenuItem), c.Role.In(action.Toggles):
		return said.partial.command || said.partial.form && said.ellipsis && !inBrowser(t)
	default:
		return false
	}
}

// titleRisks gives what a bare "Start" or "Add" may do in a form whose title names its task.
func titleRisks(said labelMeaning, subject string, c action.Control, t action.Target) finding {
	titleIsDocument := inApp(t, fileManager, viewer, editor, office, mailer, browser)
	isBareVerb := len(said.phrases) == 1 && said.has(acts) && said.has(vague|harmless)
	if titleIsDocument || !isBareVerb || !c.Is(action.KindButton) {
		return finding{}
	}
	d := readDialog(t)
	return d.goAhead(subject, d.title.risks())
}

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

// judgeUnseenChanges covers what lets a document be saved with no step, or edited where guard cannot see how
// much is left.
func judgeUnseenChanges(a action.Action, t action.Target) finding {
	if !inApp(t, editor, office) {
		return finding{}
	}
	for _, c := range Fired(a, t) {
		label := labelOf(c)
		isSwitch, w := c.Is(action.KindOption) || c.Role == "check menu item", wordingOf(label)
		if isSwitch && (w.has(autosaveWords) || w.has(automaticWords) && Says(label).Has(Stores)) {
			return finding{overwrite, "with " + quote(label) + " documents may be saved with no step to ask about"}
		}
	}
	onTab := a.Op.Clicks() && t.Is(action.KindTab) && a.Held&(action.Ctrl|action.Shift) != 0
	byKey := t.Role == "table" && pressesOne(a, "ctrl+shift+Page_Up ctrl+shift+Page_Down")
	if inApp(t, office) && (onTab || byKey || anyHas(saidBy(a, t), sheetWords)) {
		return finding{unknown, "it selects several sheets, so that an edit also changes those that are not showing"}
	}
	return finding{}
}
