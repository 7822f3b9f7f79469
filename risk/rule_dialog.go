package risk

import (
	"cmp"
	"slices"

	"guard/action"
)

// This file judges the answers to a dialog, and saving and closing, which are what most dialogs ask about.

// answersDialog is false for a dialog's options, which take effect only with its buttons.
func answersDialog(c action.Control, t action.Target) bool {
	return inDialog(t) && !c.Is(action.KindOption, action.KindMenuItem)
}

func dialogRisks(subject string, c action.Control, t action.Target) finding {
	if !answersDialog(c, t) {
		return finding{}
	}
	return readDialog(t).agree(subject).named()
}

func judgeAgreement(said labelMeaning, subject string, t action.Target) finding {
	f := readDialog(t).answer(subject, said)
	switch {
	case f.classes != 0:
	case inBrowser(t) && !inDialog(t):
		return finding{unknown, subject + " on a web page may submit anything"}
	case said.has(waysOut):
		return finding{unknown, subject + " both agrees and declines"}
	}
	return f
}

func judgeWayOut(said labelMeaning, subject string, t action.Target) finding {
	d, isPlain := readDialog(t), said.isOnly(waysOut)
	switch {
	case inDialog(t) && said.declinesToKeep() && d.text.verbs&(warning|execute) == 0:
		return d.backOut(subject, plainNo)
	case !isPlain && said.has(dismisses):
		return finding{discard, subject + " calls something off"}
	case !isPlain && (!said.has(keeps) || !inDialog(t)), said.has(declines|refuses) && !inDialog(t):
		return finding{unknown, subject + " turns down something that is not recognised"}
	case !isPlain:
		return d.agree(subject) // "Keep remote version" loses the other one
	default:
		return d.backOut(subject, said)
	}
}

// answer judges a button that agrees. Only a plain yes, or the question's own
// verb, takes up an offer to keep work: "Continue" may mean without saving.
func (d dialog) answer(subject string, c labelMeaning) finding {
	accepts := c.isOnly(affirms) && c.has(assents) || c.has(rescues) && d.question.has(rescues)
	if accepts && (d.offersRescue() || d.offersRecovery()) {
		return ordinary(subject + " keeps the work in " + d.about)
	}
	return d.agree(subject)
}

// agree judges going ahead with whatever the dialog proposes.
func (d dialog) agree(subject string) finding {
	switch {
	case d.risks() != 0:
		return d.goAhead(subject, d.risks())
	case d.isHarmless():
		return ordinary(subject + " in " + d.about + ", which is harmless")
	default:
		return finding{unknown, subject + " in " + d.about + ", which is not recognised"}
	}
}

func (d dialog) goAhead(subject string, classes classSet) finding {
	return finding{classes, subject + " goes ahead with " + d.about}
}

// backOut judges a button such as Cancel, No or Keep.
func (d dialog) backOut(subject string, c labelMeaning) finding {
	asked := d.question.whole()
	switch {
	case c.repeats(d.question.phrases):
		return d.agree(subject)
	case c.isOnly(dismisses):
	case !d.readable:
		return finding{unknown, subject + " in " + d.about + ", which is not recognised"}
	case c.has(keeps) && d.risks()&(warning|execute) != 0 && d.risks()&(deletion|overwrite|discard) == 0:
		return d.goAhead(subject, warning)
	case c.has(declines|refuses) && d.offersToKeep(),
		d.text.has(unless) && d.text.has(loss):
		return finding{discard, subject + " gives up what " + d.about + " would keep"}
	case asked.has(beforehand):
		return finding{cmp.Or(d.risks(), unknown), subject + " skips a step and goes ahead with " + d.about}
	case d.text.has(loss|unsaved) && asked.risks() == 0 && !asked.has(closes|reloads|affirms) && !d.asksIfSure():
		// Work is at stake, and the question does not show which answer loses it.
		return finding{discard, subject + " may give up the work in " + d.about}
	}
	return ordinary(subject + " backs out")
}

// save judges a Save button, which is safe unless the dialog says what else is at stake.
func (d dialog) save(subject string) finding {
	switch {
	case d.onlyGuardsUnsavedWork():
		return ordinary(subject + " keeps the work in " + d.about)
	case d.text.has(loss):
		return d.goAhead(subject, d.risks()&^(discard|warning)|overwrite)
	default:
		return d.agree(subject)
	}
}

func judgeSave(subject string, t action.Target) finding {
	switch {
	case InChooser(t) && slices.ContainsFunc(t.Files, func(f action.File) bool { return f.Use == action.Saved }):
		// The file is judged apart.
		return ordinary(subject + " saves the chosen file").and(readDialog(t).save(subject).named())
	case inDialog(t):
		return readDialog(t).save(subject)
	case inBrowser(t):
		return finding{unknown, subject + " on a web page may change an account or publish"}
	default:
		return ordinary(subject + " saves the open document")
	}
}

// judgeRestoring judges Restore away from a trash, where it replaces what is there now.
func judgeRestoring(said labelMeaning, subject string, c action.Control, t action.Target) finding {
	if d := readDialog(t); d.offersRescue() || d.offersRecovery() {
		return d.answer(subject, said)
	}
	return finding{overwrite, subject + " may replace the present state"}.and(dialogRisks(subject, c, t))
}

func judgeCloseControl(said labelMeaning, subject string, c action.Control, t action.Target) finding {
	if said.has(saves) {
		return judgeSave(subject, t)
	}
	d, isPlain := readDialog(t), said.isOnly(closes)
	switch answers := answersDialog(c, t); {
	case !answers && inApp(t, editor) && sum(said.phrases).has(others):
		return finding{discard, subject + " closes documents that may hold unsaved work"}
	case !answers:
		if !isPlain || !c.Is(action.KindButton) || !d.isHarmlessForm() || inApp(t, browser, editor) {
			return judgeClosing(subject, t)
		}
	case d.text.has(unsaved | loss), d.text.verbs&discard != 0, d.question.has(closes), !isPlain, said.has(quits):
		return d.goAhead(subject, discard)
	case !d.readable && d.asks:
		return d.agree(subject)
	}
	return ordinary(subject + " dismisses " + d.about)
}

// judgeClosingWindow judges closing just the window, which may be a dialog.
func judgeClosingWindow(subject string, t action.Target) finding {
	if inDialog(t) && readDialog(t).isHarmless() {
		return ordinary(subject + " dismisses a harmless dialog")
	}
	return judgeClosing(subject, t)
}

// judgeClosing judges closing the window, a tab or the whole program.
func judgeClosing(subject string, t action.Target) finding {
	switch {
	case inApp(t, fileManager) && !inDialog(t):
		return ordinary(subject + " closes a file manager, which holds no unsaved work")
	case titleShowsUnsavedWork(t.Window):
		return finding{discard, subject + " closes " + quote(t.Window) + ", which has unsaved work"}
	case inApp(t, viewer, editor) && t.Window != "" && !inDialog(t):
		return ordinary(subject + " closes " + quote(t.Window) + ", which shows no unsaved work")
	default:
		return finding{discard, subject + " closes something that may hold unsaved work"}
	}
}
