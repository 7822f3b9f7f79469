package risk

import (
	"slices"
	"strings"

	"guard/action"
)

// What is pasted need never have been on the screen or in a step, and an address carries it to any server.

// ofBrowserItself is true outside the pages that sites serve.
func ofBrowserItself(t action.Target) bool {
	return inBrowser(t) && (t.Origin == "" || strings.HasPrefix(t.Origin, "chrome:") || strings.HasPrefix(t.Origin, "about:"))
}

func isAddressBar(t action.Target) bool {
	return ofBrowserItself(t) && !t.Upload && IsLocationField(t)
}

// IsLocationField reports whether t is a field for an address or a path.
func IsLocationField(t action.Target) bool {
	switch {
	case !t.Editable || t.Multiline || t.Role == "password text" || t.Origin != "" && !ofBrowserItself(t):
		return false
	case inBrowser(t):
		return readField(t).has(locationField) || within(t, "tool bar") && !inDialog(t) && !readField(t).has(searchField)
	default:
		return readField(t).has(locationField) || appKindOf(t) == fileManager || t.Chooser || within(t, "file chooser")
	}
}

// MayFillAddress reports whether a step may paste or drop text into a location field. A menu does not say whose it is.
func MayFillAddress(a action.Action, t action.Target) bool {
	if a.Op == action.Drag && t.Drop != nil && !selectsText(t, *t.Drop) && IsLocationField(*t.Drop) {
		return true
	}
	elsewhere := takesText(t) && !IsLocationField(t) && !t.FocusUnsure && (!inBrowser(t) || !ofBrowserItself(t))
	return !elsewhere && !previewsPaste(a, t) && len(Reads(a, t)) > 0
}

// MayFollowAddress reports whether a step may go to what its window's location field holds.
func MayFollowAddress(a action.Action, t action.Target) bool {
	returns := a.Op == action.Key && a.Chord.Key == "Return"
	if IsLocationField(t) {
		return returns
	}
	if t.Origin != "" && !ofBrowserItself(t) || !returns && !a.Op.Clicks() && a.Op != action.Drag && !pressesOne(a, "space") {
		return false
	}
	hit := receiver(t)
	isSuggestion := inBrowser(t) && (kindOf(hit.Control) == action.KindItem || within(t, "list box") || strings.Contains(t.Origin, "omnibox"))
	return isSuggestion || returns && inBrowser(t) && t.FocusUnsure ||
		kindOf(hit.Control) == action.KindButton && (wordingOf(labelOf(hit.Control)+" "+hit.Description).has(goWords) && !wordingOf(labelOf(hit.Control)).has(goElsewhereWords) ||
			inDialog(t) && firesOne(a, t, func(c labelMeaning) bool { return !c.senses.has(waysOut | closes) }))
}

func judgeAddress(a action.Action, t action.Target) finding {
	goes := func(w wording) bool { return w.pastes() && w.has(goWords) }
	switch {
	case t.HoldsPasted:
		return finding{send, "the address may hold pasted text, which would go to its server"}
	case t.Fetches:
		return finding{send, "it enters a formula that fetches an address, which can carry what the sheet holds"}
	case ofBrowserItself(t) && slices.ContainsFunc(saidBy(a, t), goes):
		return finding{send, "it sends what is on the clipboard as an address or a search"}
	case a.Op == action.MiddleClick && ofBrowserItself(t) && t.Origin == "" && !t.Editable && takesMiddlePaste(t):
		return finding{send, "a middle click there may open the selected text as an address"}
	case a.Op == action.Drag && t.Drop != nil && dropsAddress(t, *t.Drop):
		return finding{send, "a browser may open the dropped text as an address"}
	default:
		return finding{}
	}
}

func dropsAddress(from, to action.Target) bool {
	kind := kindOf(receiver(from).Control)
	carriesText := kind == action.KindField || kind == action.KindTerminal || kind == action.KindPassive && from.Origin == "" && from.Role.In(action.Texts)
	return inBrowser(to) && !selectsText(from, to) && (carriesText && (!to.Editable || ofBrowserItself(to)) || from.Origin != "" && to.Origin == "")
}
