package risk

import (
	"path"
	"slices"
	"strings"
	"sync"
	"unicode"

	"guard/action"
)

// appKind is a section of words/apps.txt or words/sites.txt.
type appKind string

const (
	fileManager appKind = "file manager"
	viewer      appKind = "viewer"
	editor      appKind = "editor"
	browser     appKind = "browser"
	mailer      appKind = "mail"
	messenger   appKind = "chat"
	office      appKind = "office"
	installer   appKind = "installer"
	taskManager appKind = "task manager"
	terminalApp appKind = "terminal"
	// bareTerminal is a terminalApp that draws its own text, mostly without a tree of controls.
	bareTerminal    appKind = "bare terminal"
	passwordManager appKind = "password manager"
)

var (
	appKinds  = sync.OnceValue(func() map[string]appKind { return sectionsByEntry[appKind]("apps") })
	siteKinds = sync.OnceValue(func() map[string]appKind { return sectionsByEntry[appKind]("sites") })
)

// appKindOf takes a page inside any program, a mail client's too, for a browser's.
func appKindOf(t action.Target) appKind {
	if t.Origin != "" {
		return browser
	}
	if kind := appKinds()[programName(t)]; kind != bareTerminal {
		return kind
	}
	return terminalApp
}

func programName(t action.Target) string {
	return strings.ReplaceAll(strings.ToLower(path.Base(t.App)), " ", "-")
}

// hasCommandLine is true of the file managers whose main window has a field that runs what is typed.
func hasCommandLine(t action.Target) bool {
	return !inDialog(t) && slices.Contains([]string{"krusader", "doublecmd", "spacefm"}, programName(t))
}

// IsBrowser reports whether a program is a web browser.
func IsBrowser(program string) bool { return inBrowser(action.Target{App: program}) }

// IsPasswordManager reports whether a program keeps passwords, keys or one-time codes.
func IsPasswordManager(program string) bool {
	return appKindOf(action.Target{App: program}) == passwordManager
}

// IsTerminal reports whether a program is a terminal emulator.
func IsTerminal(program string) bool { return appKindOf(action.Target{App: program}) == terminalApp }

// IsBareTerminal reports whether a program is a terminal emulator whose screen may have no element.
func IsBareTerminal(program string) bool { return appKinds()[program] == bareTerminal }

func inBrowser(t action.Target) bool { return appKindOf(t) == browser }

// isBrowserMenu is true of the button in a browser's own toolbar that bears the browser's name.
func isBrowserMenu(label string, t action.Target) bool {
	return t.Origin == "" && inBrowser(t) && within(t, "tool bar") && appKinds()[strings.ReplaceAll(Label(label), " ", "-")] == browser
}

// siteKindOf tells chat and mail sites by a word of their address or title. Chat
// wins, because it only raises risk.
func siteKindOf(t action.Target) appKind {
	if !inBrowser(t) {
		return ""
	}
	var kind appKind
	for word := range strings.FieldsFuncSeq(fold(t.App+" "+t.Origin+" "+t.Window), func(r rune) bool { return !isLetterOrDigit(r) }) {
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

// judgeClosingWindow judges closing just the window, which may be a dialog.
func judgeClosingWindow(subject string, t action.Target) finding {
	if inDialog(t) && readDialog(t).isHarmless() {
		return ordinary(subject + " dismisses a harmless dialog")
	}
	return judgeClosing(subject, t)
}

// judgeClosing judges closing the window, a tab or the whole program.
func judgeClosing(subject string, t action.Target) finding {
	switch app := appKindOf(t); {
	case app == fileManager && !inDialog(t):
		return ordinary(subject + " closes a file manager, which holds no unsaved work")
	case titleShowsUnsavedWork(t.Window):
		return finding{discard, subject + " closes " + quote(t.Window) + ", which has unsaved work"}
	case (app == viewer || app == editor) && t.Window != "" && !inDialog(t):
		return ordinary(subject + " closes " + quote(t.Window) + ", which shows no unsaved work")
	default:
		return finding{discard, subject + " closes something that may hold unsaved work"}
	}
}
