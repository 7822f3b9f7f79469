package risk

import (
	"path"
	"slices"
	"strings"
	"sync"

	"guard/action"
)

// fileKind is a section of words/extensions.txt.
type fileKind string

const (
	documentFile fileKind = "document"
	programFile  fileKind = "program"
)

var fileKinds = sync.OnceValue(func() map[string]fileKind { return sectionsByEntry[fileKind]("extensions") })

func extensionOf(name string) string {
	return strings.TrimPrefix(path.Ext(strings.TrimSpace(fold(name))), ".")
}

func fileKindOf(name string) fileKind { return fileKinds()[extensionOf(name)] }

// judgeOpening judges a double click or Return on an item or a pane of items.
func judgeOpening(t action.Target) finding {
	f := judgeFiles(t)
	if appKindOf(t) == fileManager || kindOf(t.Control) == action.KindItemPane || fileKindOf(t.Name) != "" {
		return f
	}
	// Elsewhere a row need not be a file: it may be a command, a package or a device.
	said := readLabel(t.Name)
	switch app := appKindOf(t); {
	case f.classes&execute != 0:
		return f
	case app == mailer, app == viewer, inDialog(t) && readDialog(t).isHarmless():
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
	case kindOf(t.Control) == action.KindItemPane && t.Blank:
		return ordinary("there is no item there")
	case isFolderRow(t.Row) && judgeNames(t.Row).classes&execute == 0:
		return ordinary("it opens the folder " + quote(name))
	case kindOf(t.Control) == action.KindItem && fileKindOf(name) != "":
		return judgeNames(append([]string{name}, t.Row...))
	default:
		return finding{execute, "one click opens an item here, and this one may be a program"}
	}
}

// judgeFiles judges opening the item that t names and whatever is selected.
func judgeFiles(t action.Target) finding {
	names := t.Selection
	unselected := kindOf(t.Control) == action.KindItem && t.Name != "" && !slices.Contains(names, t.Name)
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
	if f.classes == 0 && untold && t.Status != "" && appKindOf(t) == fileManager {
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
	kind := readText(typeName)
	isProgram := fileKindOf(name) == programFile || readText(details).has(programType) ||
		findProgram(strings.FieldsFunc(details, func(r rune) bool { return strings.ContainsRune(`|()"`, r) })).classes != 0
	switch {
	case !forged && len(kind.phrases) == 1 && kind.has(folderType) && !strings.ContainsAny(details, "|)") && !fileSize().MatchString(details):
		return ordinary("it opens the folder " + quote(name))
	case isProgram:
		return finding{execute, quote(name) + " is a program, script or launcher"}
	case !forged && kind.has(documentType) && !readText(details).has(linkType) && kind.unread <= 1:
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
	if ext := extensionOf(names[0]); f.classes == 0 && ext != "" && !strings.Contains(ext, " ") && fileKinds()[ext] == "" {
		return finding{unknown, "the kind of " + quote(names[0]) + " is not recognised"}
	}
	return f
}
