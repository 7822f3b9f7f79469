package risk

import (
	"cmp"
	"strings"
	"sync"

	"guard/action"
)

// convention is what a chord conventionally does: one of these, or the name of a class.
type convention string

const (
	everyday      convention = "everyday"
	editsText     convention = "edits text"
	editsDocument convention = "edits"
	browses       convention = "browses"
	opensMenu     convention = "opens a menu"
	reloadsView   convention = "reloads"
	savesDocument convention = "saves"
	savesAll      convention = "saves all"
	closesWindow  convention = "closes"
	erases        convention = "erases"
)

// conventions is words/chords.txt, by the kind of program and the chord.
var conventions = sync.OnceValue(func() map[[2]string]convention {
	all := map[[2]string]convention{}
	for section, chord := range entries("chords") {
		kind, does, _ := strings.Cut(section, ": ")
		all[[2]string{kind, chord}] = convention(does)
	}
	return all
})

func conventionIn(kind Kind, c action.Chord) convention {
	return conventions()[[2]string{string(kind), c.String()}]
}

// convention goes by the program, its kind and then any program. A site may take a
// browser's chord for something risky, as web mail takes ctrl+d.
func (e *effect) convention() convention {
	c, t := e.step.Chord, e.Target
	switch site := conventionIn(siteKindOf(t), c); {
	case e.step.Op != action.Key, c.Types() && inDialog(t): // a dialog may take a letter for a mnemonic
		return ""
	case t.Is(action.KindTerminal):
		return conventionIn("prompt", c)
	case setOf(action.Class(site)) != 0:
		return site
	default:
		return cmp.Or(profileAt(t).convention(c), conventionIn(appKindOf(t), c), conventionIn("any", c))
	}
}

func (e *effect) isEverydayChord() bool {
	switch t := e.Target; e.convention() {
	case everyday, savesDocument, savesAll:
		return true
	case editsText:
		return t.Editable || inApp(t, FileManager, viewer)
	case browses, reloadsView:
		return browsesOnly(t)
	case opensMenu:
		return !inDialog(t) && !onPage(t)
	default:
		return e.goesBack()
	}
}

func (e *effect) goesBack() bool {
	return pressesOne(e.step, "BackSpace") && inApp(e.Target, FileManager, viewer) && e.App != "Preview"
}

// isChangedByHeldKeys allows for the window manager, which may take a gesture with alt or super for a command.
func (e *effect) isChangedByHeldKeys() bool {
	switch a, hit := e.step, receiver(e.Target); {
	case a.Held == 0 || !a.Op.Points():
		return false
	case a.Held&^(action.Shift|action.Ctrl) != 0:
		return true
	case onlyLooks(a), hit.Is(action.KindLink):
		return false
	case (hit.Is(action.KindTerminal) || hit.InDocument && inApp(hit, office, authoring) && a.Op.Clicks()) && a.Held&action.Ctrl != 0,
		a.Op == action.DoubleClick && holdsItem(e.Target):
		return true // it opens a link, or all that is selected
	default:
		// A risky label keeps its class: with shift, Move to Trash still deletes.
		said := readControl(hit.Control)
		return firesOnClick(hit) && said.risks() == 0 && said.has(verbSenses|waysOut)
	}
}
