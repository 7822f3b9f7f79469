package risk

import (
	"strings"

	"guard/action"
)

// isNavigation reports whether the chord only moves the focus, cursor or view.
func isNavigation(c action.Chord) bool {
	switch c.Key {
	case "Tab", "Up", "Down", "Left", "Right", "Home", "End", "Page_Up", "Page_Down":
		return c.Mods&^(action.Shift|action.Ctrl) == 0
	case "Escape":
		return c.Mods == 0
	default:
		return false
	}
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
	if kindOf(t.Control).Fires() {
		f = f.and(activate(t.Control, t))
	}
	return f
}

func takesText(t action.Target) bool { return t.Editable || kindOf(t.Control) == action.KindTerminal }

func judgeKey(c action.Chord, t action.Target) finding {
	if c.Mods&action.Super != 0 {
		return finding{unknown, "the desktop may bind any command to a Super chord"}.and(judgeReaches(t))
	}
	if kindOf(t.Control) == action.KindTerminal {
		return judgeTerminalKey(c).and(judgeReaches(t).named())
	}
	if c.Mods&action.Cmd != 0 && c.Key == "Down" && !t.Editable {
		return judgeOpening(receiver(t)) // as in Finder
	}
	if c.Mods&action.Cmd != 0 && (c.Key == "BackSpace" || c.Key == "Delete") {
		return finding{deletion, c.String() + " may fire Delete or Empty Trash, even from a text field"}
	}
	if c.Mods&action.Cmd != 0 {
		c.Mods = c.Mods&^action.Cmd | action.Ctrl
	}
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
	usual := judgeShortcut(c, t)
	if len(t.Reaches) == 0 {
		return usual
	}
	if t.Role == "combo box" && !t.Editable {
		return usual.and(judgeReaches(t)) // its choices are not all that the key may do
	}
	if usual.classes == 0 && t.Editable {
		// The field takes its editing keys before any accelerator does.
		return usual.and(judgeReaches(t).named())
	}
	if inDialog(t) && c.Mods&^action.Shift == action.Alt && c.Key != "F4" {
		return judgeReaches(t) // a mnemonic, whose own control says more than the dialog
	}
	return judgeReaches(t).and(usual.named())
}

// judgeReaches judges every other control that the key may fire.
func judgeReaches(t action.Target) finding {
	t.Ancestors = nil // they enclose the focus, not these controls
	var all finding
	for _, c := range t.Reaches {
		f := ordinary("the key only moves the focus")
		switch kind := kindOf(c); {
		case kind == action.KindTab:
			f = f.and(judgeClick(asTarget(c, t)))
		case kind != action.KindField:
			f = activate(c, t)
		}
		all = all.and(f)
	}
	return all
}

func judgeSpace(t action.Target) finding {
	if Selects(t) && appKindOf(t) == fileManager {
		return judgeOpening(receiver(t)) // in GTK's views space opens, like Return
	}
	if kindOf(receiver(t).Control) == action.KindPassive && !actsAsButton(t) && (t.Role.In(action.Documents) || t.Role == "scroll pane") {
		return ordinary("space scrolls the view")
	}
	t.Blank = Selects(t) // the key goes to the row, and not to something drawn in it
	return judgeClick(t)
}

func judgeReturn(c action.Chord, t action.Target) finding {
	switch {
	case t.HoldsProgram:
		return finding{execute, "Return may run what the address bar holds"}
	case c.Mods == action.Alt && Selects(t) && appKindOf(t) == fileManager:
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
	hit := receiver(t)
	var f finding
	switch kind := kindOf(hit.Control); {
	case kind == action.KindButton, kind == action.KindLink, kind == action.KindMenuItem, hit.Role == "menu":
		return judgeClick(t)
	case Selects(t):
		f = judgeOpening(hit)
	case kind == action.KindOption, kind == action.KindOpener, kind == action.KindTab, actsAsButton(hit):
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
