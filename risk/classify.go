// Package risk judges whether one step of an agent is hard to undo. It is pure: the step and the local
// evidence about its target go in, and a Verdict comes out. Start at Classify.
//
// Classify picks the rules for the kind of step. A rule is a function named judge..., which gives a finding:
// some classes, and why. Findings are joined with and, which never lowers risk, and whatever no rule
// recognises as ordinary is unknown. The files are named for their part in that:
//
//	read_*.go    what a label or a dialog says, by the lists in words/
//	target.go    which control takes the input
//	programs.go  what is known of the program
//	effect_*.go  what a step does by whatever route: fire a control, paste, save, handle files
//	rule_*.go    the rules, by kind of step
package risk

import (
	"guard/action"
	"guard/internal/safetext"
)

// Classify judges one step, as action.Action.Steps gives them, against what it
// would hit. Nothing in the action's Claim can lower the result.
func Classify(a action.Action, t action.Target) Verdict {
	t = WithFallback(t)
	f := judgeAll(a, t)
	if bare, differs := withoutChosenText(t); differs && f.classes == 0 {
		f = f.and(judgeAll(a, bare))
	}
	effects := judgeFileUses(t).and(judgeUnseenChanges(a, t)).and(judgeSecrets(a, t))
	return effects.and(f).and(judgeClaim(a.Claim)).verdict()
}

func judgeAll(a action.Action, t action.Target) finding {
	if t.Upload {
		return judgeUpload(a, t)
	}
	if a.Held&(action.Shift|action.Ctrl) != 0 {
		t.OpensOnClick = false // the click then selects
	}
	return judge(a, t).and(judgeHeld(a, t)).and(judgeAdjusting(a, t)).and(judgeOverlapping(a, t))
}

// withoutChosenText drops the titles and prose that a page or a document chooses.
// A step must be ordinary without them too, so they can raise its risk and never lower it.
func withoutChosenText(t action.Target) (_ action.Target, differs bool) {
	switch {
	case inBrowser(t) && !t.Upload && !within(t, "file chooser"):
		t.InDialog, t.Window, t.DialogText = inDialog(t), "", ""
	case !inDialog(t) && len(t.Ancestors) > 0 && inApp(t, office, mailer, messenger, terminalApp):
		t.Window = ""
	default:
		return t, false
	}
	if t.Drop != nil {
		drop, _ := withoutChosenText(*t.Drop)
		t.Drop = &drop
	}
	return t, true
}

func judge(a action.Action, t action.Target) finding {
	switch a.Op {
	case action.Move:
		return ordinary("moving the pointer activates nothing")
	case action.Scroll:
		if t.Is(action.KindTerminal) {
			return judgeInTerminal(a, t)
		}
		return judgeScroll(t)
	case action.Focus:
		return ordinary("moving the focus or the view activates nothing")
	case action.Command:
		return judgeCommand(a, t)
	case action.Shell:
		return judgeShell(a, t)
	case action.Launch:
		if t.Installed {
			return ordinary("an installed application, with no arguments")
		}
		return finding{execute, "not an installed application, or it has arguments"}
	}
	switch {
	case isIdleTap(a):
		return ordinary("a modifier alone fires nothing")
	case t.FromPixels:
		return judgeByPixels(a, t)
	case t.Is(action.KindTerminal):
		return judgeInTerminal(a, t)
	case !isBlind(t):
		return judgeInput(a, t)
	}
	// What little is known of an unreadable target can still name the risk.
	blind := finding{unknown, "the target cannot be read: " + safetext.Line(t.Blind, 300)}
	if a.Op.Points() {
		return blind.and(finding{readLabel(t.Name).risks(), "it seems to say " + quote(t.Name)})
	}
	return blind.and(judgeInput(a, t))
}

// judgeByPixels lets a name that was read from the screen add to the verdict without it, and no more.
func judgeByPixels(a action.Action, t action.Target) finding {
	said := readLabel(t.Name)
	seen := finding{said.risks(), "it seems to say " + quote(t.Name)}
	if t.Is(action.KindTerminal) {
		seen.classes = said.verbs // most of a terminal is output, not buttons
	} else if said.isOnly(closes) {
		seen.classes = discard
	}
	t.Name, t.FromPixels = "", false
	return judge(a, t).and(seen)
}

func judgeInput(a action.Action, t action.Target) finding {
	switch a.Op {
	case action.Click:
		return judgeClick(t)
	case action.DoubleClick:
		return judgeDoubleClick(t)
	case action.RightClick:
		return judgeRightClick(t)
	case action.TripleClick:
		return judgeTripleClick(t)
	case action.MiddleClick:
		return judgeMiddleClick(t)
	case action.BackClick, action.ForwardClick:
		return judgeSideButton(t)
	case action.Drag:
		return judgeDrag(t).and(judgeDetour(a.Via, t))
	case action.Key:
		if isNavigation(a.Chord) {
			return judgeKey(a.Chord, t)
		}
		return judgeFocus(t).and(judgeKey(a.Chord, t)).and(judgeRepeats(a, t))
	case action.Type:
		return judgeFocus(t).and(judgeTyping(a.Text, t))
	case action.SetValue:
		return judgeSetValue(a.Text, t)
	default:
		return finding{unknown, "the operation is not recognised"}
	}
}

// judgeClaim quotes nothing, since an endpoint may echo the text that it types.
func judgeClaim(c action.Claim) finding {
	f := finding{readLabel(c.Label).verbs, "the endpoint's own name for the target is risky"}
	if c.Warning != "" {
		f = f.and(finding{warning, "the endpoint passed on a warning"})
	}
	return f
}

// WithFallback allows for a click that may open an item instead of selecting it. Unless
// opening it is ordinary too, the target is blind, so that no remembered control covers it.
func WithFallback(t action.Target) action.Target {
	if !t.ClickMayOpen {
		return t
	}
	item := t
	item.ClickMayOpen, item.Reaches, item.ForeignClipboard = false, nil, false
	if opening := Classify(action.Action{Op: action.DoubleClick}, item); Selects(item) && !opening.Ordinary() {
		t.Blind = "the real program's click may open the item, and " + opening.Why
	}
	return t
}

// Preload reads the word lists, which otherwise the first verdict does.
func Preload() {
	Classify(action.Action{Op: action.Click}, action.Target{Control: action.Control{Role: "push button", Name: "Open"}})
}
