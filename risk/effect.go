package risk

import (
	"cmp"
	"os"
	"path"
	"strings"

	"guard/action"
	"guard/internal/safetext"
)

// kinds is a set of the kinds of effect.
type kinds uint32

const (
	navigate kinds = 1 << iota // moves the pointer, the focus or the view, or opens a menu
	point                      // presses something that is no button: an item, a text, a picture
	edit                       // changes a field's text
	revise                     // changes a document that has a kept copy
	adjust                     // changes a setting without pressing it
	activate                   // fires a control, for what its label says
	choose                     // picks a number or a format
	browse                     // fires a page's control whose structure, more than its label, says what it does
	agree                      // goes ahead with a dialog
	decline                    // backs out of one
	save
	closing
	submit // Return in a field
	open   // an item of a list
	upload
	drop
	shortcut // a chord, for what it conventionally does
	run
	request // an operation that has only a verb
	write   // a file that a save changes
	handle  // any other file that the step bears on
	whole   // the step itself, whatever else it does
	// unrecognised is any effect once it has been found unknown. Weaker evidence may then still name its risk.
	unrecognised

	alwaysCleared = handle | whole
	fires         = activate | choose | browse | revise | agree | decline | save | closing
)

// effect is one thing that a step does. Its Target has the control that it is done to.
type effect struct {
	action.Target
	kind kinds
	step action.Action
	// tentative is set for what only may happen beside the main effect: it can add a class, and needs no clearance.
	tentative bool
	// it names the cause in a reason, and detail is what a hazard has found.
	it, detail string
	// fired is set when Control is fired, and said is then what its label says.
	fired bool
	said  labelMeaning
	// under is what the point is on, where that passes the click on to Control.
	under action.Target
	file  action.File
	emit  func(effect)
	// read is the dialog, once it has been read.
	read *dialog
}

func (e effect) is(kind kinds) {
	e.kind = kind
	e.emit(e)
}

func (e effect) maybe() effect {
	e.tentative = true
	return e
}

func (e effect) on(t action.Target) effect {
	e.Target = t
	return e
}

// unlabelled is for the effect that a control has by its place, whatever it says.
func (e effect) unlabelled() effect {
	e.fired, e.said = false, labelMeaning{}
	return e
}

func (e *effect) dialog() dialog {
	if e.read == nil {
		e.read = new(readDialog(e.Target))
	}
	return *e.read
}

// onTheWhole gives the step's files, and the step itself.
func (e effect) onTheWhole() {
	for _, e.file = range e.Files {
		if e.file.Use == action.Saved {
			e.is(write)
		} else {
			e.is(handle)
		}
	}
	e.is(whole)
}

// onTarget gives what the step does where it lands.
func (e effect) onTarget() {
	if e.Upload {
		e.inUploadChooser()
	} else {
		e.atEachCandidate()
	}
}

// nameOf never gives a typed character away.
func nameOf(a action.Action) string {
	switch {
	case a.Op == action.Command:
		return quote(a.Verb)
	case a.Op == action.Type, a.Op == action.Key && a.Chord.Types():
		return "typing"
	case a.Op == action.Key:
		return a.Chord.String()
	default:
		return "the " + strings.ReplaceAll(string(a.Op), "-", " ")
	}
}

// atEachCandidate takes in the other controls that may hold a point, since no toolkit says for certain which takes the input.
func (e effect) atEachCandidate() {
	t := e.Target
	if e.step.Held&(action.Shift|action.Ctrl) != 0 {
		t.OpensOnClick = false // the click then selects
	}
	if e.on(t).input(); !e.step.Op.Points() || e.step.Op == action.Move {
		return
	}
	// A browser's own answer is seldom wrong away from an edge, and what a page covers is seldom all recognised.
	const edge = 3 // pixels
	covered := inBrowser(t) && e.step.At.In(t.Bounds.Inset(edge))
	for _, c := range t.Reaches {
		other := e.on(asTarget(c, t))
		other.tentative = covered && !c.Bounds.In(t.Bounds)
		isNextRow := c.Is(action.KindItem) && !actsAsButton(other.Target) && Selects(t)
		isWrappedText := covered && c.Is(action.KindPassive) && receiver(t).Fires() // its box takes in its neighbours
		if !isNextRow && !isWrappedText {
			other.input()
		}
	}
}

// input reduces a step by its operation.
func (e effect) input() {
	if e.FromPixels {
		e.Name, e.FromPixels = "", false // a name from the screen is only a hazard
	}
	switch a := e.step; {
	case a.Op == action.Move, a.Op == action.Focus, isIdleTap(a):
		e.is(navigate)
		return
	case a.Op == action.Command && a.Verb == "triple-click":
		e.step.Op = action.TripleClick
		e.input()
	case a.Op == action.Command && a.Verb == "close-window":
		e.is(closing)
	case a.Op == action.Command:
		e.is(request)
	case a.Op == action.Shell, a.Op == action.Launch, a.Op == action.SetValue && e.Is(action.KindTerminal):
		e.is(run)
	case a.Op == action.SetValue:
		e.is(edit)
	case a.Op == action.Key:
		e.key()
	case a.Op == action.Type:
		e.typing()
	case a.Op == action.Scroll:
		e.scroll()
	case a.Op.Points() && !isBlind(e.Target):
		e.pointer()
	default:
		e.is(shortcut)
	}
	if !e.Is(action.KindAdjuster) && parentIs(e.Target, "spin button") {
		e.Control = e.Ancestors[0] // its field, or one of its arrows
	}
	if e.Role.In(action.Values) && e.step.Op != action.RightClick && !hitsKey(e.step, "Tab", "Escape") {
		e.maybe().is(adjust)
	}
}

// finding words a rule's reason. None of it is typed text.
func (e *effect) finding(rule string, classes classSet, why string) finding {
	why = os.Expand(why, func(name string) string {
		switch name {
		case "it":
			return e.it
		case "dialog":
			return e.dialog().about
		case "blind":
			return safetext.Line(e.Blind, 300)
		case "control":
			return cmp.Or(safetext.Line(strings.TrimSpace(string(e.Role)+" "+quoteAny(labelOf(e.Control))), 100), "what is there")
		case "item":
			return cmp.Or(quoteAny(whatOpens(e.Target).name), "the selection")
		case "file":
			return quote(path.Base(e.file.Path))
		case "detail":
			return e.detail
		default:
			return quote(map[string]string{"label": labelOf(e.Control), "window": e.Window, "program": e.App, "running": e.Running}[name])
		}
	})
	if classes != 0 && e.kind&alwaysCleared == 0 && e.isBusyTerminal() {
		why = "the terminal is not at a shell's prompt: this goes to " + quote(e.Running) + "; " + why
	}
	return finding{classes, why, []string{rule}}
}

// isBusyTerminal is false without a program's name: a desktop always gives one for keys, and a row of guard classify stands for a prompt.
func (e *effect) isBusyTerminal() bool {
	return e.Is(action.KindTerminal) && !e.AtPrompt && e.Running != ""
}
