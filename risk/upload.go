package risk

import (
	"slices"
	"strings"

	"guard/action"
)

// InChooser reports whether a step lands in a dialog that chooses files: a toolkit's, a program's own or a portal's.
func InChooser(t action.Target) bool {
	return t.Chooser || t.Role == "file chooser" || within(t, "file chooser") || strings.HasPrefix(t.App, "xdg-desktop-por")
}

// judgeUpload judges a step in the file chooser that a page has opened. Whatever
// would open a file there sends it, so each route is judged as it is elsewhere, and then as that.
func judgeUpload(a action.Action, t action.Target) finding {
	site := t.Origin
	t.Upload, t.Origin = false, ""
	f := judgeAll(a, t)
	hit := receiver(t)
	presses := a.Op == action.Key && (a.Chord.Key == "Return" || a.Chord.Key == "space" && !t.Editable) || a.Op == action.Type && !t.Editable
	opensItem := Selects(t) && !within(t, "list box") && (presses || a.Op == action.DoubleClick || a.Op == action.TripleClick)
	accepts := func(c action.Control) bool {
		said := readLabel(labelOf(c))
		return kindOf(c) == action.KindButton && (said.unclear || said.senses.has(opens|chooses|affirms) || said.risks() != 0)
	}
	switch {
	case opensItem && (a.Op == action.DoubleClick || a.Op == action.Key && a.Hold == 0) && isFolderRow(t.Row) && len(t.Selection) <= 1:
		return ordinary("it opens the folder " + quote(t.Row[0]))
	case slices.ContainsFunc(t.Reaches, isSave), isSave(hit.Control):
		return f // a download, which the chooser only names
	case opensItem, slices.ContainsFunc(t.Reaches, accepts), accepts(hit.Control) && (presses || a.Op.Clicks() || a.Op == action.Drag),
		a.Op == action.Key && a.Chord.Key == "Return" && !kindOf(hit.Control).Fires():
		return finding{send, "it hands " + chosenFiles(t) + " to " + quote(site)}
	default:
		return f
	}
}

func isSave(c action.Control) bool {
	said := readLabel(labelOf(c))
	return kindOf(c) == action.KindButton && said.isOnly(saves)
}

// isFolderRow reads a file list's row, in which a folder has its type or, in GTK's chooser, neither type nor size.
func isFolderRow(cells []string) bool {
	if len(cells) < 3 {
		return false
	}
	const dateColumns = 1
	details := slices.DeleteFunc(slices.Clone(cells[1:]), func(cell string) bool { return strings.TrimSpace(cell) == "" })
	return len(details) <= dateColumns && !slices.ContainsFunc(details, fileSizeOnly().MatchString) ||
		slices.ContainsFunc(details, func(cell string) bool {
			kind := readText(cell)
			return len(kind.phrases) == 1 && kind.has(folderType)
		})
}

var fileSizeOnly = lazyRegexp(`^\s*\d[\d.,]*[\s\x{a0}\x{202f}]*\pL+\s*$`)

func chosenFiles(t action.Target) string {
	switch {
	case t.Editable:
		return "the file that is named in the field"
	case len(t.Selection) > 1 || len(t.Selection) == 1 && len(t.Row) == 0:
		return quote(strings.Join(t.Selection, ", "))
	case len(t.Row) > 0:
		return quote(t.Row[0])
	default:
		return "the chosen file"
	}
}
