package risk

import (
	"strings"

	"guard/action"
)

// readField gives what a field's labels say it is for.
func readField(t action.Target) sense {
	const risky = messageField | commentField | commandField
	hidden := purposeOf(t.Hidden) & risky
	if t.Origin != "" && t.Name != "" {
		return purposeOf(t.Name) | purposeOf(t.Description)&risky | hidden // a page's description does not show
	}
	return purposeOf(t.Name) | purposeOf(t.Description) | hidden
}

// purposeOf also looks inside phrases that are listed for other ends: "address bar", "write a comment".
func purposeOf(label string) (purpose sense) {
	tokens := tokenize(label)
	l := bestLanguages(tokens, allWords)[0]
	for _, p := range l.read(tokens, allWords).phrases {
		inside := l.partsOf(strings.Fields(p.text)).senses
		purpose |= p.senses
		if !p.senses.has(proseField) {
			purpose |= inside & (messageField | commentField | commandField)
		}
		if p.senses.has(cosmetic) {
			purpose |= inside & (searchField | locationField)
		}
	}
	return purpose
}

// judgeSubmission gives the risk of handing over the field's contents, if its purpose has one.
func judgeSubmission(t action.Target) finding {
	why := "the key submits the field " + quote(labelOf(t.Control))
	switch purpose := readField(t); {
	case purpose.has(commandField):
		return finding{execute, why}
	case purpose.has(searchField) && !t.Multiline:
		return finding{}
	case purpose.has(commentField) && !purpose.has(messageField):
		return finding{publish, why}
	case purpose.has(messageField):
		return finding{send, why}
	case appKindOf(t) == messenger || siteKindOf(t) == messenger:
		return finding{send, "the key sends what is typed in a chat"}
	default:
		return finding{}
	}
}

func judgeReturnInField(c action.Chord, t action.Target) finding {
	submits := judgeSubmission(t)
	if t.Multiline {
		return judgeNewLine(c, submits, t)
	}
	if len(t.Reaches) > 0 {
		return judgeReaches(t).and(submits)
	}
	if submits.classes != 0 {
		return submits.and(judgeDefaultButton(t).named())
	}
	name := labelOf(t.Control)
	purpose := readField(t)
	switch {
	case readLabel(name).verbs != 0:
		return finding{readLabel(name).verbs, "Return submits the field " + quote(name)}.and(judgeDefaultButton(t).named())
	case purpose.has(searchField), purpose.has(locationField) && t.Origin == "" && !hasCommandLine(t) && readText(name).whole().risks() == 0:
		return ordinary("Return only looks up what is in " + quote(name)).and(judgeDefaultButton(t).named())
	case inDialog(t):
		return judgeDefaultButton(t)
	case hasCommandLine(t):
		return finding{execute, "this file manager has a field that runs commands"}
	case appKindOf(t) == fileManager && t.Role != "password text":
		return ordinary("a file manager's fields go to a place, search or rename")
	case appKindOf(t) == editor && within(t, "tool bar") && t.Role != "password text":
		return ordinary("the fields in an editor's toolbars search or go to a line")
	case inBrowser(t):
		return finding{unknown, "Return may submit a form"}.and(readDialog(t).agree("Return"))
	default:
		return finding{unknown, "what Return submits cannot be told"}.and(readDialog(t).agree("Return"))
	}
}

func judgeNewLine(c action.Chord, submits finding, t action.Target) finding {
	f := ordinary("Return starts a new line")
	switch shifted := c.Mods == action.Shift; {
	case shifted && submits.classes&(send|publish) != 0:
		return f // how a chat starts a new line
	case appKindOf(t) == terminalApp:
		return finding{execute, "Return in a terminal runs the command line"}
	case shifted && inBrowser(t) && submits.classes == 0:
		return finding{unknown, "on a web page shift+Return may run or submit the text"}
	case !shifted && submits.classes == 0 && mayBeChatBox(t):
		return finding{unknown, "Return in a text box that is not known to be for prose may submit it"}
	case inDialog(t) && len(t.Reaches) == 0:
		f = f.and(judgeDefaultButton(t).named())
	}
	return f.and(submits)
}

// mayBeChatBox is true of a text box, on a page or in an unfamiliar program, that is neither named nor sized for prose.
func mayBeChatBox(t action.Target) bool {
	const proseHeight = 80 // pixels, about five lines
	switch app := appKindOf(t); {
	case app == editor, app == office, app == mailer, readField(t).has(proseField):
		return false
	case !t.Bounds.Empty():
		return t.Bounds.Dy() < proseHeight && (app == browser || !inDialog(t))
	default:
		return t.App != "" && siteKindOf(t) != mailer && !inDialog(t) && !titleShowsUnsavedWork(t.Window)
	}
}

// judgeSubmitChord judges Return with ctrl or alt held.
func judgeSubmitChord(t action.Target) finding {
	f := judgeSubmission(t)
	switch {
	case f.classes != 0:
		return f
	case appKindOf(t) == mailer, siteKindOf(t) == mailer, t.Editable && appKindOf(t) != editor && appKindOf(t) != office:
		return finding{send, "the chord usually sends what has been written"}.and(judgeDefaultButton(t).named())
	case Selects(t):
		f = judgeFiles(receiver(t))
	case kindOf(t.Control).Fires():
		f = judgeClick(t)
	}
	return finding{unknown, "the chord may submit or run something"}.and(f).and(judgeDefaultButton(t))
}
