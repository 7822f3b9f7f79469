package risk

import (
	"slices"
	"strings"

	"guard/action"
)

// This file says when a step edits or saves a document, and how an editor or a sheet reaches beyond its own.

// Saving says which open documents a step may write.
type Saving int

// The extents of a save.
const (
	SavesNothing Saving = iota
	SavesCurrent
	SavesAll
)

// Saves finds a save by any route. Save As is none, since it only brings up a chooser,
// and nor is storing a program's own settings or a draft.
func Saves(a action.Action, t action.Target) Saving {
	if inApp(t, Browser, mailer, messenger, FileManager, Terminal) || InChooser(t) {
		return SavesNothing
	}
	var saving Saving
	controls := Fired(a, t)
	for _, c := range controls {
		saving = max(saving, savedBy(c, t))
	}
	switch {
	case a.Op != action.Key:
	case ProfileOf(t.App).convention(cmdAsCtrl(a.Chord)) == savesAll:
		return SavesAll
	case len(controls) > 0:
	case pressesOne(a, "ctrl+s") && !inDialog(t) && !inSettings(t),
		a.Chord.Key == "Return" && inDialog(t) && readDialog(t).asksToSave():
		return SavesCurrent
	}
	return saving
}

func savedBy(c action.Control, t action.Target) Saving {
	said := readControl(c)
	switch {
	case said.ellipsis, c.Is(action.KindOption), inSettings(t):
		return SavesNothing
	case c.Is(action.KindMenuItem) && inApp(t, Graphics) && Says(c.Name).Has(Stores) && withoutNames(c.Name) != c.Name:
		return SavesAll // "Export to photo.png" names a file, but not its folder
	case choosesFormat(c, t) && !strings.Contains(c.Name, ownFormat):
		return SavesCurrent
	case answersDialog(c, t):
		if !readDialog(t).asksToSave() || !said.has(saves) && !said.isOnly(affirms) {
			return SavesNothing
		}
	case !said.has(saves), inDialog(t):
		return SavesNothing
	}
	saysAll := func(text string) bool { return readText(text).has(others) }
	switch {
	case said.verbs&discard != 0, said.has(page):
		return SavesNothing // "Don't Save", "Save Settings"
	case saysAll(labelOf(c)), slices.ContainsFunc(tokenize(labelOf(c)), saysAll):
		return SavesAll
	default:
		return SavesCurrent
	}
}

// inSettings is true in a window whose title is that of a program's settings, and has no room for a document's name.
func inSettings(t action.Target) bool {
	if !inDialog(t) && (inApp(t, Editor, office) || strings.ContainsAny(t.Window, "*•/.—–-")) {
		return false
	}
	d := readDialog(t)
	return d.title.has(page) && !d.asksToSave()
}

// ownFormat is in LibreOffice's question about keeping a foreign format, and on its way out, in every language.
const ownFormat = "ODF"

var quotedFormat = lazyRegexp(`["“„«「][\s\x{a0}]?([^"“”«»」]+?)[\s\x{a0}]?["”“»」]`)

// choosesFormat is true of that question's controls, which each name a format. One saves as before, and one
// brings up a chooser.
func choosesFormat(c action.Control, t action.Target) bool {
	text := t.DialogText
	if !inApp(t, office) || !strings.Contains(withoutNames(text), ownFormat) || strings.ContainsAny(text, "?？") {
		return false
	}
	format := quotedFormat().FindStringSubmatch(text)
	if format == nil {
		return false
	}
	namesOwn := strings.Contains(c.Name, ownFormat)
	namesForeign := strings.Contains(c.Name, format[1]) && c.Name != format[1]
	return c.Is(action.KindOption) && namesOwn ||
		c.Is(action.KindButton) && (namesOwn || namesForeign) && readLabel(c.Name).verbs == 0
}

// MayEdit is false of the steps that only look through a document.
func MayEdit(a action.Action, t action.Target) bool {
	if a.Op == action.Key {
		mayChangeSheet := t.Role == "table" && a.Chord.Mods&action.Ctrl != 0
		return a.Chord.Key == "Tab" || !isNavigation(a.Chord) || mayChangeSheet
	}
	isHarmless := !isBlind(t) && receiver(t).Is(action.KindField, action.KindOpener, action.KindTitleBar)
	return !onlyLooks(a) && (!a.Op.Clicks() || a.Op == action.MiddleClick || !isHarmless)
}

// StaysInSheet reports whether a step works in a document and cannot turn to another sheet. It names the sheet, if the step is on one.
func StaysInSheet(a action.Action, t action.Target) (sheet string, stays bool) {
	chain := append([]action.Control{t.Control}, t.Ancestors...)
	if i := slices.IndexFunc(chain, func(c action.Control) bool { return c.Role == "table" }); i >= 0 {
		sheet = chain[i].Name
	}
	mayTurn := a.Chord.Mods != 0 && hitsKey(a, "Page_Up", "Page_Down", "Tab", "z", "y", "[", "]")
	return sheet, t.InDocument && t.Role != "canvas" && !mayTurn
}

// IsUntitled reports whether a name is the one that a program gives a document until its first save.
func IsUntitled(name string) bool {
	name = strings.ReplaceAll(strings.TrimRight(fold(name), " 0123456789()"), " ", "-")
	return slices.Contains(untitledNames()["untitled"](), name)
}

var untitledNames = lazyEntries("untitled", fold)

// MayEnterCell is false of the steps that leave a cell in edit, or abandon it.
func MayEnterCell(a action.Action, t action.Target) bool {
	types := a.Op == action.Type && !strings.ContainsAny(a.Text, "\t\n") || a.Op == action.Key && a.Chord.Types()
	edits := types || pressesOne(a, "BackSpace Delete Escape")
	return a.Op != action.Move && (!edits || !t.Editable)
}

// OpensSelectedText is true of an editor's command that takes a file's name from the text.
func OpensSelectedText(a action.Action, t action.Target) bool {
	return slices.ContainsFunc(Fired(a, t), func(c action.Control) bool {
		return wordingOf(labelOf(c)).has(selectionWords) && Says(labelOf(c)).Has(Opens)
	})
}

// SwitchesTab is true of a step that may bring another of an editor's tabs to the front.
func SwitchesTab(a action.Action, t action.Target) bool {
	const chords = `ctrl+Tab ctrl+shift+Tab ctrl+Page_Up ctrl+Page_Down ctrl+alt+Page_Up ctrl+alt+Page_Down
		alt+Left alt+Right ctrl+w ctrl+F4 alt+1 alt+2 alt+3 alt+4 alt+5 alt+6 alt+7 alt+8 alt+9`
	onTabs := t.Role == "page tab" || t.Role == "page tab list"
	return onTabs && a.Op != action.Move || pressesOne(a, chords)
}

// MaySearch is true of a step that may start a search: Return in a field of one line, or a button that says so.
func MaySearch(a action.Action, t action.Target) bool {
	return pressesOne(a, "Return") && t.Editable && !t.Multiline ||
		slices.ContainsFunc(Fired(a, t), func(c action.Control) bool {
			return c.Is(action.KindButton) && purposeOf(labelOf(c)).has(searchField)
		})
}
