package risk

import (
	"slices"
	"strings"

	"guard/action"
)

// This file says what opening an item would open.

// item is what would open. Its kind is empty if that is not known, and documentFile for a folder too.
type item struct {
	name string
	kind fileKind
}

// orProgram is the first of the names that is a program's, if any is.
func (i item) orProgram(names []string) item {
	if at := slices.IndexFunc(names, func(name string) bool { return fileKindOf(name) == programFile }); at >= 0 && i.kind != programFile {
		return item{names[at], programFile}
	}
	return i
}

func opensFile(t action.Target) bool {
	return inApp(t, FileManager) || t.OpensOnClick || t.Is(action.KindItemPane) || fileKindOf(t.Name) != ""
}

// browsesItems is true where a list's items are only for looking at or picking.
func (e *effect) browsesItems() bool {
	return inApp(e.Target, mailer, viewer) || inDialog(e.Target) && e.dialog().isHarmless()
}

func (e *effect) isPlainItem() bool {
	said := readLabel(e.Name)
	return !said.unclear && said.mentions == 0
}

// openedByOneClick has only the row to go by: no selection comes first, so the status bar cannot say.
func openedByOneClick(t action.Target) item {
	name := append(slices.Clone(t.Row), t.Name)[0]
	switch {
	case t.Is(action.KindItemPane) && t.Blank, isFolderRow(t.Row) && itemNamed(t.Row).kind != programFile:
		return item{name, documentFile}
	case t.Is(action.KindItem) && fileKindOf(name) != "":
		return itemNamed(append([]string{name}, t.Row...))
	default:
		return item{name, programFile}
	}
}

// whatOpens gives the gravest of the item that t names and whatever is selected.
func whatOpens(t action.Target) item {
	if t.OpensOnClick {
		return openedByOneClick(t)
	}
	names := t.Selection
	unselected := t.Is(action.KindItem) && t.Name != "" && !slices.Contains(names, t.Name)
	if unselected {
		names = []string{t.Name}
	}
	name, details, described := splitStatus(t.Status)
	if described && (len(names) == 0 || slices.Contains(names, name)) {
		// The other names are the row's further cells, or further rows.
		others := slices.DeleteFunc(slices.Concat(names, t.Selection), func(n string) bool { return n == name })
		return item{name, kindDescribed(name, details)}.orProgram(others)
	}
	found := itemNamed(names).orProgram(t.Selection)
	switch untold := len(names) > 1 || unselected && fileKindOf(t.Name) == ""; {
	case described && kindDescribed(name, details) == programFile:
		return item{name, programFile} // the status bar is about another file, which may be the one that opens
	case found.kind == documentFile && untold && t.Status != "" && inApp(t, FileManager):
		return item{name: found.name} // without an extension, only the status bar tells a folder from a program
	default:
		return found
	}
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

// kindDescribed trusts the type only where a file's name or a link's
// target, which anyone can choose, cannot have supplied it.
func kindDescribed(name, details string) fileKind {
	forged := strings.ContainsAny(details, `"“”«»」`)
	typeName, _, _ := strings.Cut(fileSize().ReplaceAllString(details, ""), "|")
	kind, said := readText(typeName), readText(details)
	parts := strings.FieldsFunc(details, func(r rune) bool { return strings.ContainsRune(`|()"`, r) })
	switch {
	case !forged && kind.isFolderType() && !strings.ContainsAny(details, "|)") && !fileSize().MatchString(details):
		return documentFile
	case said.has(programType) || (item{}).orProgram(append(parts, name)).kind == programFile:
		return programFile
	case !forged && kind.has(documentType) && !said.has(linkType) && kind.unread <= 1:
		return documentFile
	default:
		return ""
	}
}

// itemNamed goes by the texts of a row alone: its name, then its other cells.
func itemNamed(cells []string) item {
	if len(cells) == 0 {
		return item{}
	}
	saysProgram := func(cell string) bool {
		r := readText(cell)
		return fileKindOf(cell) == "" && r.has(programType) && r.unread <= 1
	}
	switch ext := extensionOf(cells[0]); {
	case slices.ContainsFunc(cells, saysProgram):
		return item{cells[0], programFile}
	case ext != "" && !strings.Contains(ext, " ") && fileKinds()[ext] == "":
		return item{name: cells[0]}.orProgram(cells)
	default:
		return item{cells[0], documentFile}.orProgram(cells)
	}
}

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
