package risk

import (
	"cmp"
	"strings"
	"sync"

	"guard/action"
)

// convention is what a chord conventionally does; the sections of words/chords.txt.
type convention string

const (
	everyday      convention = "everyday"
	editsText     convention = "edits text"
	browses       convention = "browses"
	opensMenu     convention = "opens a menu"
	reloadsView   convention = "reloads"
	savesDocument convention = "saves"
	closesWindow  convention = "closes"
	erases        convention = "erases"
	runsCommand   convention = "runs"
	sendsMessage  convention = "sends"
	removes       convention = "deletes"
	endsSession   convention = "ends the session"
	terminalEdits convention = "edits a command line"
	terminalRuns  convention = "runs a command line"
	terminalEnds  convention = "ends a command"
)

var (
	conventions         = lazySections[convention]("chords")
	terminalConventions = lazySections[convention]("terminal-chords")
	appConventions      = sync.OnceValue(func() map[string]convention {
		all := map[string]convention{}
		for section, chord := range entries("app-chords") {
			app, does, _ := strings.Cut(section, ": ")
			all[app+" "+chord] = convention(does)
		}
		return all
	})
)

func conventionIn(app appKind, chord string) convention {
	return appConventions()[string(app)+" "+chord]
}

// conventionOf lets a site take a browser's chord for something risky, as web mail takes ctrl+d.
func conventionOf(chord string, t action.Target) convention {
	if taken := conventionIn(siteKindOf(t), chord); taken == sendsMessage || taken == removes {
		return taken
	}
	return cmp.Or(conventionIn(appKindOf(t), chord), conventions()[chord])
}

// judgeShortcut judges a chord by convention alone.
func judgeShortcut(c action.Chord, t action.Target) finding {
	if c.Types() {
		return finding{unknown, "typing outside a text field may fire shortcuts"}
	}
	name := c.String()
	opensSelection := name == "ctrl+o" || name == "ctrl+shift+o" || name == "alt+Down"
	if opensSelection && inApp(t, fileManager) && !t.Editable && !inDialog(t) {
		return judgeOpening(receiver(t))
	}
	usual := ordinary(name + " is an everyday shortcut")
	switch conventionOf(name, t) {
	case everyday:
		return usual
	case editsText:
		if t.Editable || inApp(t, fileManager, viewer) {
			return usual
		}
	case browses:
		if browsesOnly(t) {
			return usual
		}
	case opensMenu:
		if !inDialog(t) && !onPage(t) {
			return usual
		}
	case reloadsView:
		return judgeReload(name, t)
	case savesDocument:
		if inDialog(t) {
			return judgeSave(name, t)
		}
		return usual
	case closesWindow:
		if c.Key == "q" {
			return judgeClosing(name, t)
		}
		return judgeClosingWindow(name, t)
	case erases:
		return judgeErasing(c, t)
	case runsCommand:
		return finding{execute, name + " usually runs a command or a program"}
	case sendsMessage:
		return finding{send, name + " usually sends what has been written"}
	case removes:
		return finding{deletion, name + " usually deletes the selection here"}
	case endsSession:
		return finding{discard, name + " may end the session"}
	}
	if _, isChar := c.Char(); isChar && c.Mods&^action.Shift == action.Alt && inDialog(t) {
		if f := readDialog(t).agree(name).named(); f.classes != 0 {
			return f
		}
	}
	return finding{unknown, "what " + name + " does here is not known"}
}

func judgeReload(name string, t action.Target) finding {
	switch {
	case titleShowsUnsavedWork(t.Window):
		return finding{discard, name + " may reload over unsaved work"}
	case browsesOnly(t):
		return ordinary(name + " refreshes the view")
	default:
		return finding{unknown, "what " + name + " does here is not known"}
	}
}

func judgeErasing(c action.Chord, t action.Target) finding {
	switch {
	case t.Editable && t.Is(action.KindField):
		return ordinary("the key edits the text in a field")
	case c == action.Chord{Key: "BackSpace"} && inApp(t, fileManager, viewer) && t.App != "Preview":
		return ordinary("BackSpace goes back")
	default:
		return finding{deletion, c.String() + " outside a text field removes the selection"}
	}
}
