package risk

import (
	"slices"
	"strings"
	"sync"

	"guard/action"
)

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
	if slices.Contains([]appKind{browser, mailer, messenger, fileManager, terminalApp}, appKindOf(t)) || InChooser(t) {
		return SavesNothing
	}
	var saving Saving
	controls := Fired(a, t)
	for _, c := range controls {
		saving = max(saving, savedBy(c, t))
	}
	switch {
	case a.Op != action.Key:
	case pressesOne(a, strings.Join(savesAllChords()[programName(t)], " ")):
		return SavesAll
	case len(controls) > 0:
	case pressesOne(a, "ctrl+s") && !inDialog(t) && !inSettings(t),
		a.Chord.Key == "Return" && inDialog(t) && readDialog(t).asksToSave():
		return SavesCurrent
	}
	return saving
}

func savedBy(c action.Control, t action.Target) Saving {
	said := readLabel(labelOf(c))
	switch {
	case said.ellipsis, kindOf(c) == action.KindOption, inSettings(t):
		return SavesNothing
	case choosesFormat(c, t) && !strings.Contains(c.Name, ownFormat):
		return SavesCurrent
	case answersDialog(c, t):
		if !readDialog(t).asksToSave() || !said.senses.has(saves) && !said.isOnly(affirms) {
			return SavesNothing
		}
	case !said.senses.has(saves), inDialog(t):
		return SavesNothing
	}
	switch {
	case said.verbs&discard != 0, said.senses.has(page):
		return SavesNothing // "Don't Save", "Save Settings"
	case readText(labelOf(c)).has(others), slices.ContainsFunc(tokenize(labelOf(c)), func(word string) bool { return readText(word).has(others) }):
		return SavesAll
	default:
		return SavesCurrent
	}
}

// asksToSave is true of a dialog that stands between a document and its file, and false of a form with a Save button.
func (d dialog) asksToSave() bool {
	aboutSettings := d.text.senses.has(page) && !d.text.senses.has(work|unless|loss)
	return !aboutSettings && (d.text.senses.has(unsaved|unless|loss) || d.question.has(saves) || d.text.verbs&overwrite != 0)
}

// inSettings is true in a window whose title is that of a program's settings, and has no room for a document's name.
func inSettings(t action.Target) bool {
	if app := appKindOf(t); !inDialog(t) && (app == editor || app == office || strings.ContainsAny(t.Window, "*•/.—–-")) {
		return false
	}
	return readDialog(t).title.senses.has(page) && !readDialog(t).asksToSave()
}

// ownFormat is in LibreOffice's question about keeping a foreign format, and on its way out, in every language.
const ownFormat = "ODF"

var quotedFormat = lazyRegexp(`["“„«「][\s\x{a0}]?([^"“”«»」]+?)[\s\x{a0}]?["”“»」]`)

// choosesFormat is true of that question's controls, which each name a format. One saves as before, and one brings up a chooser.
func choosesFormat(c action.Control, t action.Target) bool {
	if appKindOf(t) != office || !strings.Contains(withoutNames(t.DialogText), ownFormat) || strings.ContainsAny(t.DialogText, "?？") {
		return false
	}
	format := quotedFormat().FindStringSubmatch(t.DialogText)
	if format == nil {
		return false
	}
	before, after, named := strings.Cut(c.Name, format[1])
	return kindOf(c) == action.KindOption && strings.Contains(c.Name, ownFormat) ||
		kindOf(c) == action.KindButton && (named && before+after != "" || strings.Contains(c.Name, ownFormat)) && readLabel(c.Name).verbs == 0
}

// judgeUnseenChanges covers what lets a document be saved with no step, or edited where guard cannot see how much is left.
func judgeUnseenChanges(a action.Action, t action.Target) finding {
	app := appKindOf(t)
	if app != editor && app != office {
		return finding{}
	}
	for _, c := range Fired(a, t) {
		isSwitch, w := kindOf(c) == action.KindOption || c.Role == "check menu item", wordingOf(labelOf(c))
		if isSwitch && (w.has(autosaveWords) || w.has(automaticWords) && Says(labelOf(c)).Has(Stores)) {
			return finding{overwrite, "with " + quote(labelOf(c)) + " documents may be saved with no step to ask about"}
		}
	}
	onTab := a.Op.Clicks() && kindOf(t.Control) == action.KindTab && a.Held&(action.Ctrl|action.Shift) != 0
	if app == office && (onTab || firesKeyword(a, t, sheetWords) || t.Role == "table" && pressesOne(a, "ctrl+shift+Page_Up ctrl+shift+Page_Down")) {
		return finding{unknown, "it selects several sheets, so that an edit also changes those that are not showing"}
	}
	return finding{}
}

// MayEdit is false of the steps that only look through a document.
func MayEdit(a action.Action, t action.Target) bool {
	switch kind := kindOf(receiver(t).Control); a.Op {
	case action.Move, action.Scroll, action.Focus:
		return false
	case action.Key:
		return a.Chord.Key == "Tab" || !isNavigation(a.Chord) || t.Role == "table" && a.Chord.Mods&action.Ctrl != 0 // which may turn to another sheet
	default:
		return !a.Op.Clicks() || a.Op == action.MiddleClick || isBlind(t) || kind != action.KindField && kind != action.KindOpener && kind != action.KindTitleBar
	}
}

// IsUntitled reports whether a name is the one that a program gives a document until its first save.
func IsUntitled(name string) bool {
	return untitledNames()[strings.ReplaceAll(strings.TrimRight(fold(name), " 0123456789()"), " ", "-")]
}

var (
	untitledNames = sync.OnceValue(func() map[string]bool {
		names := map[string]bool{}
		for section, name := range entries("documents") {
			names[fold(name)] = section == "untitled"
		}
		return names
	})
	savesAllChords = sync.OnceValue(func() map[string][]string {
		chords := map[string][]string{}
		for section, program := range entries("documents") {
			if chord, ok := strings.CutSuffix(section, " saves all"); ok {
				chords[program] = append(chords[program], chord)
			}
		}
		return chords
	})
)
