package risk

import (
	"slices"
	"strings"

	"guard/action"
)

// This file says when a step copies or pastes.

const (
	copyChords  = "ctrl+c ctrl+x ctrl+Insert shift+Delete ctrl+shift+c"
	pasteChords = "ctrl+v ctrl+shift+v ctrl+alt+v ctrl+alt+shift+v"
	// insertChords paste the clipboard in some programs, and the selected text in others.
	insertChords = "shift+Insert ctrl+shift+Insert"
)

func (w wording) pastes() bool {
	return w.has(pasteWords) || w.has(pasteOrInsertWords) && !w.has(insertedWords)
}

func copies(a action.Action, t action.Target) bool {
	return pressesOne(a, copyChords) || anyHas(saidBy(a, t), copyWords)
}

// FillsClipboard names the clipboard that a step is meant to fill, if what lands there is the agent's to read.
// A step that copies a secret has been asked about, but one that only selects it has not.
func FillsClipboard(a action.Action, t action.Target) (_ action.Clipboard, ok bool) {
	switch {
	case a.Op == action.Move, a.Op == action.Scroll:
		return "", false
	case copies(a, t), passwordRoute(a, t) != "":
		return action.Copied, true
	default:
		return action.Selected, selectsOwnText(a, t)
	}
}

// selectsOwnText is true of selecting a text that is no secret.
func selectsOwnText(a action.Action, t action.Target) bool {
	isText := takesText(t) || receiver(t).Is(action.KindPassive) && t.Role.In(action.Texts|action.Documents)
	extends := a.Op == action.Key && isNavigation(a.Chord) && a.Chord.Key != "Tab" && a.Chord.Mods&action.Shift != 0 ||
		a.Op == action.Click && a.Held&action.Shift != 0
	selects := extends || clicksAgain(a) || a.Op == action.Drag || pressesOne(a, "ctrl+a")
	return isText && selects && !inPasswordManager(t) && !isSecretField(t.Control) && shownCredential(t) == ""
}

// ReadsClipboards lists the clipboards whose content a step may paste, or bring onto the screen.
func ReadsClipboards(a action.Action, t action.Target) []action.Clipboard {
	both := []action.Clipboard{action.Copied, action.Selected}
	switch {
	case pressesOne(a, insertChords) && (t.Is(action.KindTerminal) || a.Chord.Mods != action.Shift):
		return both
	case pressesOne(a, pasteChords+" "+insertChords), a.Verb == "paste" && a.Op == action.Command, previewsPaste(a, t):
		return both[:1]
	case a.Op == action.MiddleClick && takesMiddlePaste(t):
		return both[1:]
	}
	pasting := slices.DeleteFunc(saidBy(a, t), func(w wording) bool { return !w.pastes() })
	switch {
	case len(pasting) == 0, receiver(t).Is(action.KindLink) && len(t.Reaches) == 0:
		return nil
	case anyHas(pasting, selectionWords):
		return both
	default:
		return both[:1]
	}
}

// takesMiddlePaste allows for a browser, whose button for a new tab opens the selected text.
func takesMiddlePaste(t action.Target) bool {
	switch receiver(t).Kind() {
	case action.KindField, action.KindTerminal, action.KindPassive, action.KindOpaque:
		return true
	case action.KindItem:
		return inApp(t, office)
	case action.KindButton:
		return inBrowserFrame(t)
	default:
		return false
	}
}

// previewsPaste is true of opening the menu of an address bar, where Chromium spells out what it would paste.
func previewsPaste(a action.Action, t action.Target) bool {
	isAddressBar := OpensMenu(a) && ofBrowserItself(t) && !t.Upload && IsLocationField(t)
	return isAddressBar && !strings.HasPrefix(listedName(t.App), "firefox")
}

// WithoutClipboard shortens the label of a browser's "Paste and go to ...", which quotes the clipboard.
func WithoutClipboard(c action.Control, t action.Target) action.Control {
	if c.Is(action.KindMenuItem) && inBrowserFrame(t) {
		if w := wordingOf(c.Name); w.has(pasteWords, pasteOrInsertWords) && w.has(goWords) {
			c.Name, c.Description = "Paste and go", ""
		}
	}
	return c
}

// inBrowserFrame is true in a browser, outside every page.
func inBrowserFrame(t action.Target) bool { return inBrowser(t) && !onPage(t) }

// ofBrowserItself adds the browser's own pages to that.
func ofBrowserItself(t action.Target) bool {
	return inBrowserFrame(t) || onPage(t) && !onSite(t)
}

// onSite is true of a page that a site serves.
func onSite(t action.Target) bool {
	return onPage(t) && !strings.HasPrefix(t.Origin, "chrome:") && !strings.HasPrefix(t.Origin, "about:")
}
