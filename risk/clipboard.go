package risk

import (
	"slices"
	"strings"

	"guard/action"
)

const (
	copyChords  = "ctrl+c ctrl+x ctrl+Insert shift+Delete ctrl+shift+c"
	pasteChords = "ctrl+v ctrl+shift+v ctrl+alt+v ctrl+alt+shift+v"
	// insertChords paste the clipboard in some programs, and the selected text in others.
	insertChords = "shift+Insert ctrl+shift+Insert"
)

// saidBy gives what each control that a step may fire says. An item of a submenu also says what its menu does.
func saidBy(a action.Action, t action.Target) (all []wording) {
	for _, c := range Fired(a, t) {
		label := labelOf(c)
		if i := slices.IndexFunc(t.Ancestors, func(m action.Control) bool { return m.Role == "menu" && m.Name != "" }); i >= 0 && c == receiver(t).Control {
			if wordingOf(t.Ancestors[i].Name).has(copyWords, pasteWords, exportWords) {
				label = t.Ancestors[i].Name + " " + label
			}
		}
		all = append(all, wordingOf(label))
	}
	return all
}

func firesKeyword(a action.Action, t action.Target, cues ...keywords) bool {
	return slices.ContainsFunc(saidBy(a, t), func(w wording) bool { return w.has(cues...) })
}

func (w wording) pastes() bool {
	return w.has(pasteWords) || w.has(pasteOrInsertWords) && !w.has(insertedWords)
}

func copies(a action.Action, t action.Target) bool {
	return pressesOne(a, copyChords) || firesKeyword(a, t, copyWords)
}

// Fills names the clipboard that a step is meant to fill, if what lands there is the agent's to read.
// A step that copies a secret has been asked about, but one that only selects it has not.
func Fills(a action.Action, t action.Target) (_ action.Clipboard, ok bool) {
	switch {
	case a.Op == action.Move, a.Op == action.Scroll:
		return "", false
	case copies(a, t), inPasswordManager(t) && judgeInPasswordManager(a, t).classes != 0:
		return action.Copied, true
	default:
		return action.Selected, selects(a, t) && !inPasswordManager(t) && !isSecretField(t.Control) && shownCredential(t) == ""
	}
}

func selects(a action.Action, t action.Target) bool {
	isText := takesText(t) || kindOf(receiver(t).Control) == action.KindPassive && (t.Role.In(action.Texts) || t.Role.In(action.Documents))
	switch a.Op {
	case action.DoubleClick, action.TripleClick, action.Drag:
		return isText
	case action.Click:
		return isText && a.Held&action.Shift != 0
	default:
		return isText && (pressesOne(a, "ctrl+a") || a.Op == action.Key && isNavigation(a.Chord) && a.Chord.Key != "Tab" && a.Chord.Mods&action.Shift != 0)
	}
}

// Reads lists the clipboards whose content a step may paste, or bring onto the screen.
func Reads(a action.Action, t action.Target) []action.Clipboard {
	both := []action.Clipboard{action.Copied, action.Selected}
	switch {
	case pressesOne(a, insertChords) && (kindOf(t.Control) == action.KindTerminal || a.Chord.Mods != action.Shift):
		return both
	case pressesOne(a, pasteChords), pressesOne(a, insertChords), a.Verb == "paste" && a.Op == action.Command, previewsPaste(a, t):
		return both[:1]
	case a.Op == action.MiddleClick && takesMiddlePaste(t):
		return both[1:]
	}
	pasting := slices.DeleteFunc(saidBy(a, t), func(w wording) bool { return !w.pastes() })
	switch {
	case len(pasting) == 0, kindOf(receiver(t).Control) == action.KindLink && len(t.Reaches) == 0:
		return nil
	case slices.ContainsFunc(pasting, func(w wording) bool { return w.has(selectionWords) }):
		return both
	default:
		return both[:1]
	}
}

// takesMiddlePaste allows for a browser, whose button for a new tab opens the selected text.
func takesMiddlePaste(t action.Target) bool {
	switch kind := kindOf(receiver(t).Control); kind {
	case action.KindField, action.KindTerminal, action.KindPassive, action.KindOpaque:
		return true
	case action.KindItem:
		return appKindOf(t) == office
	default:
		return kind == action.KindButton && inBrowser(t) && t.Origin == ""
	}
}

// previewsPaste is true of opening the menu of an address bar, where Chromium spells out what it would paste.
func previewsPaste(a action.Action, t action.Target) bool {
	return (a.Op == action.RightClick || pressesOne(a, "Menu shift+F10")) && isAddressBar(t) && !strings.HasPrefix(programName(t), "firefox")
}

// WithoutClipboard shortens the label of a browser's "Paste and go to ...", which quotes the clipboard.
func WithoutClipboard(c action.Control, t action.Target) action.Control {
	if kindOf(c) == action.KindMenuItem && inBrowser(t) && t.Origin == "" {
		if w := wordingOf(c.Name); w.has(pasteWords, pasteOrInsertWords) && w.has(goWords) {
			c.Name, c.Description = "Paste and go", ""
		}
	}
	return c
}

func judgeClipboard(a action.Action, t action.Target) finding {
	switch {
	case !t.ForeignClipboard:
		return finding{}
	case a.Verb == action.ReadClipboard:
		return finding{secret, "it reads what is on the clipboard, which the agent did not put there"}
	case previewsPaste(a, t):
		return finding{secret, "this menu shows what is on the clipboard, which the agent did not put there"}
	default:
		return finding{secret, "it pastes what is on the clipboard, which the agent did not put there and could then read"}
	}
}
