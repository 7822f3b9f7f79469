package risk

import (
	"cmp"
	_ "embed"
	"path"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/pelletier/go-toml/v2"

	"guard/action"
)

// This file holds what is known of programs and sites: their kind, and where one differs from its kind.

// Kind is a section of words/apps.txt, sites.txt or categories.txt.
type Kind string

// The kinds.
const (
	Unlisted    Kind = ""
	FileManager Kind = "file manager"
	viewer      Kind = "viewer"
	Editor      Kind = "editor"
	Browser     Kind = "browser"
	mailer      Kind = "mail"
	messenger   Kind = "chat"
	office      Kind = "office"
	Graphics    Kind = "graphics"
	installer   Kind = "installer"
	taskManager Kind = "task manager"
	Terminal    Kind = "terminal"
	// authoring is known only to keep its work in documents. It has none of an editor's or an office's chords.
	authoring Kind = "authoring"
	// bareTerminal is a Terminal that draws its own text, mostly without a tree of controls.
	bareTerminal    Kind = "bare terminal"
	PasswordManager Kind = "password manager"
	RemoteDesktop   Kind = "remote desktop"
)

var (
	appKinds      = lazySections[Kind]("apps")
	siteKinds     = lazySections[Kind]("sites")
	categoryKinds = lazySections[Kind]("categories")
)

// Profile says where one program differs from its kind. profiles.toml explains the fields.
type Profile struct {
	Names             []string          `toml:"names"`
	Title             string            `toml:"title"`
	HarmlessForm      string            `toml:"harmless_form"`
	ForgetsCut        bool              `toml:"forgets_cut"`
	ToolRole          action.Role       `toml:"tool_role"`
	PathFrom          string            `toml:"path_from"`
	AsksOfCurrent     bool              `toml:"asks_of_current"`
	HasCommandLine    bool              `toml:"has_command_line"`
	ExtractsOnOpening bool              `toml:"extracts_on_opening"`
	NamesInPlace      bool              `toml:"names_in_place"`
	Calculates        bool              `toml:"calculates"`
	OneClick          []string          `toml:"one_click"`
	Chords            map[string]string `toml:"chords"`
}

//go:embed profiles.toml
var profileFile string

var profiles = sync.OnceValue(func() []Profile {
	var file struct{ Program []Profile }
	if err := toml.NewDecoder(strings.NewReader(profileFile)).DisallowUnknownFields().Decode(&file); err != nil {
		panic(err) // it is compiled in
	}
	return file.Program
})

// ProfileOf is zero for a program that has none.
func ProfileOf(program string) Profile {
	name := listedName(program)
	if i := slices.IndexFunc(profiles(), func(p Profile) bool { return slices.Contains(p.Names, name) }); i >= 0 {
		return profiles()[i]
	}
	return Profile{}
}

// profileAt is zero on a page, which has its own chords.
func profileAt(t action.Target) Profile {
	if onForeignPage(t) {
		return Profile{}
	}
	return ProfileOf(t.App)
}

func (p Profile) convention(c action.Chord) convention {
	for does, chords := range p.Chords {
		for pattern := range strings.FieldsSeq(chords) {
			if slices.Contains(expandBraces(pattern), c.String()) {
				return convention(does)
			}
		}
	}
	return ""
}

// onForeignPage is false of the pages that a mail program's own windows are made of.
func onForeignPage(t action.Target) bool {
	return onPage(t) && (!mailer.Has(t.App) || onSite(t))
}

// appKindOf takes a page inside any program, such as a message, for a browser's.
func appKindOf(t action.Target) Kind {
	if onForeignPage(t) {
		return Browser
	}
	return cmp.Or(kindOfProgram(t.App), kindOfCategories(t.Categories))
}

// kindOfCategories gives none to a program that may also run commands, show a page or keep secrets.
func kindOfCategories(categories []string) (kind Kind) {
	for _, category := range categories {
		switch found := categoryKinds()[category]; {
		case found == "unsure":
			return ""
		case found != "" && kind != viewer && (found != authoring || kind == ""):
			kind = found
		}
	}
	return kind
}

// Has reports whether guard's own lists give a program that kind.
func (k Kind) Has(program string) bool { return kindOfProgram(program) == k }

func kindOfProgram(program string) Kind {
	if kind := appKinds()[listedName(program)]; kind != bareTerminal {
		return kind
	}
	return Terminal
}

func inApp(t action.Target, kinds ...Kind) bool { return slices.Contains(kinds, appKindOf(t)) }

func inBrowser(t action.Target) bool { return inApp(t, Browser) }

// browsesOnly is true in the programs where going back or reloading loses nothing.
func browsesOnly(t action.Target) bool { return inApp(t, Browser, FileManager, viewer) }

// listedName spells a program's name as the lists do.
func listedName(program string) string {
	return strings.ReplaceAll(strings.ToLower(path.Base(program)), " ", "-")
}

// hasCommandLine is true of the file managers whose main window has a field that runs what is typed.
func hasCommandLine(t action.Target) bool {
	return !inDialog(t) && ProfileOf(t.App).HasCommandLine
}

// HasDocuments reports whether the program edits documents, which change on disk only with a save.
func HasDocuments(t action.Target) bool { return inApp(t, Editor, office, Graphics, authoring) }

// MayDraw reports whether the program may draw its document itself. An editor's blank pane may be a terminal, or vi.
func MayDraw(t action.Target) bool {
	return inApp(t, office, Graphics, viewer, authoring) && !slices.Contains(t.Categories, "TextEditor")
}

// IsBareTerminal reports whether a program is a terminal emulator whose screen may have no element.
func IsBareTerminal(program string) bool { return appKinds()[program] == bareTerminal }

// isBrowserMenu is true of the button in a browser's own toolbar that bears the browser's name.
func isBrowserMenu(label string, t action.Target) bool {
	return inBrowserFrame(t) && within(t, "tool bar") && appKinds()[strings.ReplaceAll(Label(label), " ", "-")] == Browser
}

// siteKindOf tells chat and mail sites by a word of their address or title. Chat
// wins, because it only raises risk.
func siteKindOf(t action.Target) Kind {
	if !inBrowser(t) {
		return ""
	}
	var kind Kind
	text := fold(t.App + " " + t.Origin + " " + t.Window)
	for word := range strings.FieldsFuncSeq(text, func(r rune) bool { return !isLetterOrDigit(r) }) {
		if found := siteKinds()[word]; found != "" && kind != messenger {
			kind = found
		}
	}
	return kind
}

func isLetterOrDigit(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

var unsavedMark = lazyRegexp(`[*•●]|\[\+\]| \+ `)

func titleShowsUnsavedWork(title string) bool {
	return unsavedMark().MatchString(title) || readText(withoutNames(title)).has(unsaved)
}
