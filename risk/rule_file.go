package risk

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"guard/action"
)

// This file judges saving, opening and uploading files.

// judgeFileUses judges what a step does to each file that it bears on.
func judgeFileUses(t action.Target) (all finding) {
	for _, file := range t.Files {
		all = all.and(judgeFileUse(file))
	}
	return all
}

func judgeFileUse(file action.File) (f finding) {
	name, isSaved := quote(path.Base(file.Path)), file.Use == action.Saved
	switch {
	case file.Path == "" && isSaved:
		return finding{overwrite, "which file it saves cannot be established, so there is no copy"}
	case file.Path == "" && file.Use != action.Shown && file.Use != action.Browsed:
		return finding{unknown, "which file it acts on cannot be established"}
	case file.Secret && (file.Use == action.Opened || file.Use == action.Taken):
		f = finding{secret, name + " holds credentials"}
	case !isSaved:
	case file.Gutted:
		f = finding{overwrite, "it saves " + name + " with most of its content removed"}
	case file.Unseen:
		f = finding{overwrite, "it saves " + name + ", and how much of that is left cannot be read"}
	case !file.Recoverable:
		f = finding{overwrite, "it saves over " + name + ", which has no copy: " + cmp.Or(file.Unkept, "none was kept")}
	default:
		f = ordinary("it saves " + name + ", which can be undone")
	}
	if file.RunsLater && isSaved {
		f = f.and(finding{execute, "it saves " + name + ", which runs later or steers a program"})
	} else if file.RunsLater {
		f = f.and(finding{execute, name + " runs later, or steers a program"})
	}
	return f
}

// judgeOpening judges a double click or Return on an item or a pane of items.
func judgeOpening(t action.Target) finding {
	f := judgeFiles(t)
	if inApp(t, fileManager) || t.Is(action.KindItemPane) || fileKindOf(t.Name) != "" {
		return f
	}
	// Elsewhere a row need not be a file: it may be a command, a package or a device.
	switch said := readLabel(t.Name); {
	case f.classes&execute != 0:
		return f
	case inApp(t, mailer, viewer), inDialog(t) && readDialog(t).isHarmless():
		return ordinary("it opens " + quote(t.Name))
	case said.verbs != 0:
		return finding{said.verbs, "the item says " + quote(t.Name)}
	case said.unclear || said.mentions != 0:
		return finding{unknown, "what opening " + quote(t.Name) + " does is not known"}
	default:
		return f.and(dialogRisks(quote(t.Name), t.Control, t))
	}
}

// judgeOneClick judges a click in a file manager that opens what is clicked. No
// selection comes first, so the status bar cannot say what that is.
func judgeOneClick(t action.Target) finding {
	name := t.Name
	if len(t.Row) > 0 {
		name = t.Row[0]
	}
	switch {
	case t.Is(action.KindItemPane) && t.Blank:
		return ordinary("there is no item there")
	case isFolderRow(t.Row) && judgeNames(t.Row).classes&execute == 0:
		return ordinary("it opens the folder " + quote(name))
	case t.Is(action.KindItem) && fileKindOf(name) != "":
		return judgeNames(append([]string{name}, t.Row...))
	default:
		return finding{execute, "one click opens an item here, and this one may be a program"}
	}
}

// judgeFiles judges opening the item that t names and whatever is selected.
func judgeFiles(t action.Target) finding {
	names := t.Selection
	unselected := t.Is(action.KindItem) && t.Name != "" && !slices.Contains(names, t.Name)
	if unselected {
		names = []string{t.Name}
	}
	name, details, described := splitStatus(t.Status)
	if described && (len(names) == 0 || slices.Contains(names, name)) {
		// The other names are the row's further cells, or further rows.
		others := slices.DeleteFunc(slices.Concat(names, t.Selection), func(n string) bool { return n == name })
		return judgeDescribedFile(name, details).and(findProgram(others))
	}
	f := judgeNames(names).and(findProgram(t.Selection))
	if described {
		// The status bar is about another file, which may be the one that opens.
		f = f.and(judgeDescribedFile(name, details).named())
	}
	// Without an extension, only the status bar tells a folder from a program.
	untold := len(names) > 1 || unselected && fileKindOf(t.Name) == ""
	if f.classes == 0 && untold && t.Status != "" && inApp(t, fileManager) {
		return finding{unknown, "the status bar does not say what would open"}
	}
	return f
}

// A status bar describes one file as `"name"  |  size  |  type`, or before
// Thunar 4.18 as `"name": size type`.
var (
	statusName = lazyRegexp(`(?s)^\s*["“„«»「](.*?)["”“«»」](?:\s*[|:：]|\s+\(|\s*$)(.*)$`)
	fileSize   = lazyRegexp(`^[\s|(]*\d[\d.,\s\x{a0}\x{202f}]*[^\s|()]+\s*(\([^()|]*\))?[\s|)]*`)
)

func splitStatus(status string) (name, details string, ok bool) {
	m := statusName().FindStringSubmatch(status)
	if m == nil {
		return "", "", false
	}
	return strings.Trim(m[1], " \u00a0\u202f"), m[2], true
}

// judgeDescribedFile trusts the type only where a file's name or a link's
// target, which anyone can choose, cannot have supplied it.
func judgeDescribedFile(name, details string) finding {
	forged := strings.ContainsAny(details, `"“”«»」`)
	typeName, _, _ := strings.Cut(fileSize().ReplaceAllString(details, ""), "|")
	kind, said := readText(typeName), readText(details)
	parts := strings.FieldsFunc(details, func(r rune) bool { return strings.ContainsRune(`|()"`, r) })
	isProgram := fileKindOf(name) == programFile || said.has(programType) || findProgram(parts).classes != 0
	switch {
	case !forged && kind.isFolderType() && !strings.ContainsAny(details, "|)") && !fileSize().MatchString(details):
		return ordinary("it opens the folder " + quote(name))
	case isProgram:
		return finding{execute, quote(name) + " is a program, script or launcher"}
	case !forged && kind.has(documentType) && !said.has(linkType) && kind.unread <= 1:
		return ordinary("it opens the document " + quote(name))
	default:
		return finding{unknown, "the kind of " + quote(name) + " is not recognised"}
	}
}

func findProgram(names []string) finding {
	for _, name := range names {
		if fileKindOf(name) == programFile {
			return finding{execute, quote(name) + " is a program, script or launcher"}
		}
	}
	return finding{}
}

// judgeNames judges by the texts of a row alone: its name, then its other cells.
func judgeNames(names []string) finding {
	if len(names) == 0 {
		return finding{unknown, "what is selected cannot be told"}
	}
	f := ordinary("it opens " + quote(names[0])).and(findProgram(names))
	for _, cell := range names {
		if r := readText(cell); fileKindOf(cell) == "" && r.has(programType) && r.unread <= 1 {
			f = f.and(finding{execute, "the item is a " + quote(cell)})
		}
	}
	ext := extensionOf(names[0])
	if f.classes == 0 && ext != "" && !strings.Contains(ext, " ") && fileKinds()[ext] == "" {
		return finding{unknown, "the kind of " + quote(names[0]) + " is not recognised"}
	}
	return f
}

// judgeUpload judges a step in the file chooser that a page has opened. Whatever
// would open a file there sends it, so each route is judged as it is elsewhere, and then as that.
func judgeUpload(a action.Action, t action.Target) finding {
	site := t.Origin
	t.Upload, t.Origin = false, ""
	f := judgeAll(a, t)
	hit := receiver(t)
	presses := hitsKey(a, "Return") || !t.Editable && (hitsKey(a, "space") || a.Op == action.Type)
	opensItem := Selects(t) && !within(t, "list box") && (presses || clicksAgain(a))
	opensOnce := opensItem && (a.Op == action.DoubleClick || a.Op == action.Key && a.Hold == 0)
	accepts := func(c action.Control) bool {
		said := readControl(c)
		return c.Is(action.KindButton) && (said.unclear || said.has(opens|chooses|affirms) || said.risks() != 0)
	}
	switch {
	case opensOnce && isFolderRow(t.Row) && len(t.Selection) <= 1:
		return ordinary("it opens the folder " + quote(t.Row[0]))
	case slices.ContainsFunc(t.Reaches, isSave), isSave(hit.Control):
		return f // a download, which the chooser only names
	case opensItem, slices.ContainsFunc(t.Reaches, accepts),
		accepts(hit.Control) && (presses || a.Op.Clicks() || a.Op == action.Drag),
		hitsKey(a, "Return") && !hit.Fires():
		return finding{send, "it hands " + chosenFiles(t) + " to " + quote(site)}
	default:
		return f
	}
}

func isSave(c action.Control) bool { return c.Is(action.KindButton) && readControl(c).isOnly(saves) }

func (r reading) isFolderType() bool { return len(r.phrases) == 1 && r.has(folderType) }

// isFolderRow reads a file list's row, in which a folder has its type or, in GTK's chooser, neither type nor size.
func isFolderRow(cells []string) bool {
	if len(cells) < 3 {
		return false
	}
	const dateColumns = 1
	details := slices.DeleteFunc(slices.Clone(cells[1:]), func(cell string) bool { return strings.TrimSpace(cell) == "" })
	return len(details) <= dateColumns && !slices.ContainsFunc(details, fileSizeOnly().MatchString) ||
		slices.ContainsFunc(details, func(cell string) bool { return readText(cell).isFolderType() })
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
