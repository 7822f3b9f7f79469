package risk

import (
	"cmp"
	"slices"
	"strings"

	"guard/action"
)

// This file judges submitting a field or a page's form.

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
	case inApp(t, messenger), siteKindOf(t) == messenger:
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
	byDefault := judgeDefaultButton(t)
	if submits.classes != 0 {
		return submits.and(byDefault.named())
	}
	name, purpose := labelOf(t.Control), readField(t)
	named := judgeVerbs("Return submits the field ", name)
	isPlace := purpose.has(locationField) && !onPage(t) && !hasCommandLine(t) && readText(name).whole().risks() == 0
	switch {
	case named.classes != 0:
		return named.and(byDefault.named())
	case purpose.has(searchField), isPlace:
		return ordinary("Return only looks up what is in " + quote(name)).and(byDefault.named())
	case inDialog(t):
		return byDefault
	case hasCommandLine(t):
		return finding{execute, "this file manager has a field that runs commands"}
	case inApp(t, fileManager) && t.Role != "password text":
		return ordinary("a file manager's fields go to a place, search or rename")
	case inApp(t, editor) && within(t, "tool bar") && t.Role != "password text":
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
	case inApp(t, terminalApp):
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
	switch {
	case inApp(t, editor, office, mailer), readField(t).has(proseField):
		return false
	case !t.Bounds.Empty():
		return t.Bounds.Dy() < proseHeight && (inBrowser(t) || !inDialog(t))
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
	case inApp(t, mailer), siteKindOf(t) == mailer, t.Editable && !inApp(t, editor, office):
		return finding{send, "the chord usually sends what has been written"}.and(judgeDefaultButton(t).named())
	case Selects(t):
		f = judgeFiles(receiver(t))
	case t.Fires():
		f = judgeClick(t)
	}
	return finding{unknown, "the chord may submit or run something"}.and(f).and(judgeDefaultButton(t))
}

// judgeForm gives what a page's form adds to firing c. A button submits its form whatever it is called.
func judgeForm(c action.Control, t action.Target) finding {
	if t.Form == nil && !c.Submits || c.Is(action.KindOption, action.KindOpener, action.KindMenuItem) {
		return finding{}
	}
	form := *cmp.Or(t.Form, &action.Form{})
	said, subject := readControl(c), quote(labelOf(c))
	stakes := formStakes(form, subject)
	backsOut := said.isOnly(dismisses)
	goesOn := said.onlyGoesOn()
	onlyShows := said.has(looks) && !said.has(verbSenses|chooses) && len(said.phrases) > 1
	// No mandate covers a purchase, so a milder label must not hide one.
	paying := finding{stakes.classes & purchase, stakes.why}
	switch {
	case form.Loose && !c.Submits:
		if c.Is(action.KindLink) {
			// Next under a list of prices only goes to the next page.
			stakes = formStakes(action.Form{Fields: form.Fields}, subject)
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
	case !c.Submits && !c.Is(action.KindLink) && !backsOut && !onlyShows:
		return paying // a script may submit it
	}
	return finding{}
}

// onlyGoesOn reports whether a label, such as Next or OK, only goes on with what stands beside it.
func (c labelMeaning) onlyGoesOn() bool { return c.has(advances|affirms) && len(c.phrases) <= 2 }

// NeedsContext reports whether a label means nothing without what stands beside it, as with Next, or a bare Copy.
func NeedsContext(label string) bool {
	return readLabel(label).onlyGoesOn() || wordingOf(label).isJust(showWords, copyWords)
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
	isOther := func(c action.Control) bool {
		purpose := readField(action.Target{Control: c})
		return !purpose.has(searchField) || purpose.has(acts)
	}
	holdsMore := func(c action.Control) bool { return c.Multiline || c.Role == "password text" }
	return len(form.Fields) > 0 && !slices.ContainsFunc(form.Fields, holdsMore) &&
		(button.has(searchField) && !button.has(acts) || !slices.ContainsFunc(form.Fields, isOther))
}
