package risk

import (
	"slices"
	"strings"
	"time"

	"guard/action"
)

// This file judges typing and keys, by the focus and by what else they may fire.

func judgeFocus(t action.Target) finding {
	if t.FocusUnsure {
		return finding{unknown, "the keyboard focus may have moved"}
	}
	return finding{}
}

func judgeTyping(text string, t action.Target) finding {
	if strings.Trim(text, " ") == "" {
		f := judgeKey(action.Chord{Key: "space"}, t)
		if len(text) > 1 && !takesText(t) {
			f = f.and(finding{unknown, "each space may press what the last brought up"})
		}
		return f
	}
	if takesText(t) {
		return ordinary("typing into a text field")
	}
	f := finding{unknown, "typing outside a text field may fire shortcuts"}.and(judgeReaches(t))
	if t.Fires() {
		f = f.and(activate(t.Control, t))
	}
	return f
}

func judgeKey(c action.Chord, t action.Target) finding {
	switch withCmd := c.Mods&action.Cmd != 0; {
	case c.Mods&action.Super != 0:
		return finding{unknown, "the desktop may bind any command to a Super chord"}.and(judgeReaches(t))
	case t.Is(action.KindTerminal):
		return judgeTerminalKey(c).and(judgeReaches(t).named())
	case withCmd && c.Key == "Down" && !t.Editable:
		return judgeOpening(receiver(t)) // as in Finder
	case withCmd && (c.Key == "BackSpace" || c.Key == "Delete"):
		return finding{deletion, c.String() + " may fire Delete or Empty Trash, even from a text field"}
	}
	c = cmdAsCtrl(c)
	switch {
	case c.Key == "Return":
		return judgeReturn(c, t)
	case isNavigation(c):
		return judgeNavigation(c, t)
	case c.Types() && t.Editable:
		return ordinary("typing into a text field").and(judgeReaches(t).named())
	case c.Types() && c.Key == "space":
		return judgeSpace(t).and(judgeReaches(t).named())
	}
	usual, reached := judgeShortcut(c, t), judgeReaches(t)
	switch {
	case len(t.Reaches) == 0:
		return usual
	case t.Role == "combo box" && !t.Editable:
		return usual.and(reached) // its choices are not all that the key may do
	case usual.classes == 0 && t.Editable:
		return usual.and(reached.named()) // the field takes its editing keys before any accelerator does
	case inDialog(t) && c.Mods&^action.Shift == action.Alt && c.Key != "F4":
		return reached // a mnemonic, whose own control says more than the dialog
	default:
		return reached.and(usual.named())
	}
}

// judgeReaches judges every other control that the key may fire.
func judgeReaches(t action.Target) (all finding) {
	t.Ancestors = nil // they enclose the focus, not these controls
	for _, c := range t.Reaches {
		f := ordinary("the key only moves the focus")
		if c.Is(action.KindTab) {
			f = f.and(judgeClick(asTarget(c, t)))
		} else if !c.Is(action.KindField) {
			f = activate(c, t)
		}
		all = all.and(f)
	}
	return all
}

func judgeSpace(t action.Target) finding {
	if Selects(t) && inApp(t, fileManager) {
		return judgeOpening(receiver(t)) // in GTK's views space opens, like Return
	}
	scrolls := t.Role.In(action.Documents) || t.Role == "scroll pane"
	if scrolls && receiver(t).Is(action.KindPassive) && !actsAsButton(t) {
		return ordinary("space scrolls the view")
	}
	t.Blank = Selects(t) // the key goes to the row, and not to something drawn in it
	return judgeClick(t)
}

func judgeReturn(c action.Chord, t action.Target) finding {
	switch {
	case t.HoldsProgram:
		return finding{execute, "Return may run what the address bar holds"}
	case c.Mods == action.Alt && Selects(t) && inApp(t, fileManager):
		return ordinary("the chord shows a file's properties").and(judgeReaches(t))
	case c.Mods&^action.Shift != 0:
		return judgeSubmitChord(t).and(judgeReaches(t).named())
	case t.Editable:
		f := judgeReturnInField(c, t)
		if t.Form != nil && !t.Form.Loose && !t.Multiline {
			f = f.and(formStakes(*t.Form, "Return")) // it submits a form that has no button, too
		}
		return f
	}
	var f finding
	switch hit := receiver(t); {
	case hit.Is(action.KindButton, action.KindLink, action.KindMenuItem), hit.Role == "menu":
		return judgeClick(t)
	case Selects(t):
		f = judgeOpening(hit)
	case hit.Is(action.KindOption, action.KindOpener, action.KindTab), actsAsButton(hit):
		f = judgeClick(t)
	case len(t.Reaches) == 0 && !inDialog(t):
		return finding{unknown, "what Return does there cannot be told"}
	default:
		f = ordinary("Return fires a harmless default button")
	}
	return f.and(judgeDefaultButton(t))
}

// judgeDefaultButton judges what Return fires when the focused control passes it on.
func judgeDefaultButton(t action.Target) finding {
	if len(t.Reaches) == 0 && inDialog(t) {
		return readDialog(t).agree("Return")
	}
	return judgeReaches(t)
}

// judgeRepeats gives what holding a key down adds: its repeats reach whatever the first press brings up.
func judgeRepeats(a action.Action, t action.Target) finding {
	const shortestRepeatDelay = 150 * time.Millisecond
	c := a.Chord
	edits := c.Types() || c.Mods == 0 && (c.Key == "BackSpace" || c.Key == "Delete")
	if a.Hold < shortestRepeatDelay || c.Key == "" || isNavigation(c) || edits && takesText(t) {
		return finding{}
	}
	return finding{unknown, "a held key repeats, and may reach whatever comes up next"}
}

// judgeNavigation judges an arrow or paging key, which on a radio button or a closed list also chooses.
func judgeNavigation(c action.Chord, t action.Target) finding {
	f := ordinary("the key only navigates")
	onList := !t.Editable && (t.Role == "combo box" || within(t, "combo box") && t.Is(action.KindButton))
	switch {
	case c.Key == "Tab" || c.Key == "Escape":
	case t.FocusUnsure && (t.FocusLeapt && inBrowser(t) || len(t.Reaches) > 0):
		// A browser answers from a cache, so the key may reach a radio button or a slider unseen.
		return judgeFocus(t).and(judgeReaches(t))
	case onList && (len(t.Reaches) == 0 || !onPage(t) && inDialog(t)):
		return finding{unknown, "the key changes a setting to a choice that is not showing"}.and(judgeReaches(t))
	case onList, t.Role == "radio button", !slices.ContainsFunc(t.Reaches, mayBeUnrelated):
		return f.and(judgeReaches(t))
	}
	return f.and(judgeReaches(t).named())
}

// mayBeUnrelated is true of the roles that are reached by guessing at a group, and often are in none.
func mayBeUnrelated(c action.Control) bool {
	return c.Role == "check box" || c.Is(action.KindItem, action.KindTab)
}
