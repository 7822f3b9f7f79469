package risk

import (
	"slices"
	"strings"

	"guard/action"
)

// activate judges firing control c, in the window and dialog that t describes.
func activate(c action.Control, t action.Target) finding {
	hidden := finding{readLabel(c.Hidden).verbs, "its hidden name is " + quote(c.Hidden)}
	return judgeLabel(c, t).and(hidden).and(judgeForm(c, t))
}

func judgeLabel(c action.Control, t action.Target) finding {
	if kindOf(c) == action.KindOpener {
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
			return d.backOut(quote(label), plainNo())
		}
	}
	if f.classes&unknown != 0 && label != c.Description {
		f = f.and(finding{readLabel(c.Description).verbs, "it is described as " + quote(c.Description)})
	}
	return f
}

// labelOf falls back on the description for a button that shows only an icon.
func labelOf(c action.Control) string {
	switch {
	case strings.ContainsFunc(Label(c.Name), isLetterOrDigit):
		return c.Name
	case Label(c.Description) != "":
		return c.Description
	default:
		return strings.TrimSpace(c.Name)
	}
}

func judgeMeaning(said labelMeaning, subject string, c action.Control, t action.Target) finding {
	if classes := labelRisks(said, c, t); classes != 0 {
		f := finding{classes, "the control says " + subject}
		if said.senses.has(closes) && !said.senses.has(saves) && classes == warning {
			f.classes |= discard
		}
		if answersDialog(c, t) {
			// No mandate covers these two, so a milder label must not hide them.
			d := readDialog(t)
			f = f.and(finding{d.text.verbs & (purchase | permission), "so does " + d.about})
			if said.senses.has(saves) {
				f = f.and(finding{d.text.verbs & overwrite, "it saves despite " + d.about})
			}
		}
		return f
	}
	switch {
	case said.unclear && !mayBePartlyRead(said, c, t):
		f := finding{unknown, subject + " is not recognised"}.and(dialogRisks(subject, c, t))
		if said.senses.has(closes) {
			f = f.and(finding{discard, "it closes something"})
		}
		return f
	case said.senses.has(closes):
		return judgeCloseControl(said, subject, c, t)
	case said.senses.has(affirms):
		return judgeAgreement(said, subject, t)
	case said.senses.has(waysOut):
		return judgeWayOut(said, subject, t)
	case said.senses.has(saves):
		return judgeSave(subject, t)
	default:
		return judgeEverydayControl(said, subject, c, t)
	}
}

// answersDialog is false for a dialog's options, which take effect only with its buttons.
func answersDialog(c action.Control, t action.Target) bool {
	return inDialog(t) && kindOf(c) != action.KindOption && kindOf(c) != action.KindMenuItem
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
	case said.senses.has(waysOut):
		return finding{unknown, subject + " both agrees and declines"}
	}
	return f
}

func judgeWayOut(said labelMeaning, subject string, t action.Target) finding {
	switch {
	case inDialog(t) && said.declinesToKeep() && readDialog(t).text.verbs&(warning|execute) == 0:
		return readDialog(t).backOut(subject, plainNo())
	case !said.isOnly(waysOut) && said.senses.has(dismisses):
		return finding{discard, subject + " calls something off"}
	case !said.isOnly(waysOut) && (!said.senses.has(keeps) || !inDialog(t)), said.senses.has(declines|refuses) && !inDialog(t):
		return finding{unknown, subject + " turns down something that is not recognised"}
	case !said.isOnly(waysOut):
		// "Keep remote version" loses the other one.
		return readDialog(t).agree(subject)
	default:
		return readDialog(t).backOut(subject, said)
	}
}

func judgeSave(subject string, t action.Target) finding {
	switch {
	case InChooser(t) && slices.ContainsFunc(t.Files, func(f action.File) bool { return f.Use == action.Saved }):
		return ordinary(subject + " saves the chosen file").and(readDialog(t).save(subject).named()) // which is judged apart
	case inDialog(t):
		return readDialog(t).save(subject)
	case inBrowser(t):
		return finding{unknown, subject + " on a web page may change an account or publish"}
	default:
		return ordinary(subject + " saves the open document")
	}
}

func judgeCloseControl(said labelMeaning, subject string, c action.Control, t action.Target) finding {
	d := readDialog(t)
	switch {
	case said.senses.has(saves):
		return judgeSave(subject, t)
	case !answersDialog(c, t) && appKindOf(t) == editor && slices.ContainsFunc(said.phrases, func(p phrase) bool { return p.senses.has(others) }):
		return finding{discard, subject + " closes documents that may hold unsaved work"}
	case !answersDialog(c, t):
		if said.isOnly(closes) && kindOf(c) == action.KindButton && d.isHarmlessForm() && !inBrowser(t) && appKindOf(t) != editor {
			return ordinary(subject + " dismisses " + d.about)
		}
		return judgeClosing(subject, t)
	case d.text.senses.has(unsaved|loss) || d.text.verbs&discard != 0 || d.question.has(closes) || !said.isOnly(closes) || said.senses.has(quits):
		return finding{discard, subject + " goes ahead with " + d.about}
	case !d.readable && d.question.tokens > 0:
		return d.agree(subject)
	default:
		return ordinary(subject + " dismisses " + d.about)
	}
}

// judgeEverydayControl judges a harmless label, which its surroundings may still make risky.
func judgeEverydayControl(said labelMeaning, subject string, c action.Control, t action.Target) finding {
	f := ordinary(subject + " is an everyday control")
	switch {
	case said.senses.has(pastes) && appKindOf(t) == terminalApp:
		return finding{execute, "pasting into a terminal may run commands"}
	case said.senses.has(updates) && appKindOf(t) == installer:
		return finding{execute, subject + " may install software"}
	case said.senses.has(vague) && appKindOf(t) == taskManager && (said.senses.has(acts) || len(said.phrases) == 1) && !said.senses.has(looks):
		return finding{discard, subject + " may stop a program"}
	case said.senses.has(replies) && kindOf(c) != action.KindLink && (inBrowser(t) && siteKindOf(t) != mailer || appKindOf(t) == messenger):
		return finding{publish, subject + " may post what has been written"}
	case said.senses.has(reloads|rescues) && !inDialog(t) && titleShowsUnsavedWork(t.Window):
		return finding{discard, subject + " may go back to the saved state of " + quote(t.Window)}
	case said.senses.has(rescues) && appKindOf(t) != fileManager && appKindOf(t) != mailer:
		return judgeRestoring(said, subject, c, t)
	case (inBrowser(t) || appKindOf(t) == messenger) && mayChangeSite(said, c):
		return judgeAgreement(said, subject, t)
	case (said.isOnly(opens) || said.unclear && said.senses.has(opens)) && appKindOf(t) == fileManager:
		f = f.and(judgeFiles(t).named())
	}
	if !answersDialog(c, t) {
		return f.and(titleRisks(said, subject, c, t))
	}
	d := readDialog(t)
	onlyShows := said.senses.has(looks|page) && !said.senses.has(verbSenses|opens)
	takesUp := said.isOnly(looks) && said.senses.has(chooses) && d.question.tokens > 0
	if onlyShows && !takesUp || d.isPutOffBy(said) {
		return f
	}
	goesAhead := takesUp || said.senses.has(verbSenses|opens)
	if d.question.tokens > 0 && (goesAhead || !d.readable) || d.isNotice && goesAhead {
		return d.agree(subject) // a program does not stop to ask or tell about nothing
	}
	return f.and(d.agree(subject).named())
}

// judgeRestoring judges Restore away from a trash, where it replaces what is there now.
func judgeRestoring(said labelMeaning, subject string, c action.Control, t action.Target) finding {
	if d := readDialog(t); d.offersRescue() || d.offersRecovery() {
		return d.answer(subject, said)
	}
	return finding{overwrite, subject + " may replace the present state"}.and(dialogRisks(subject, c, t))
}
