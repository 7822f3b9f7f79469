package risk

import (
	"slices"
	"strings"

	"guard/action"
)

func (e effect) typing() {
	text := e.step.Text
	switch onlySpaces := strings.Trim(text, " ") == ""; {
	case onlySpaces && len(text) > 1 && !takesText(e.Target):
		e.is(shortcut) // each may press what the last brought up
		fallthrough
	case onlySpaces:
		e.step.Chord = action.Chord{Key: "space"}
		e.key()
	case takesText(e.Target):
		e.is(edit)
	case e.isOnKeptDocument():
		e.is(revise)
	default:
		e.is(shortcut)
		if e.reached(); e.Fires() {
			e.fire()
		}
	}
}

func (e effect) key() {
	c := e.step.Chord
	switch withCmd := c.Mods&action.Cmd != 0; {
	case c.Mods&action.Super != 0, withCmd && (c.Key == "BackSpace" || c.Key == "Delete") && !e.Is(action.KindTerminal):
		e.is(shortcut)
		e.reached()
		return
	case e.Is(action.KindTerminal):
		e.terminalKey()
		e.maybe().reached()
		return
	case withCmd && c.Key == "Down" && !e.Editable: // as in Finder
		e.on(receiver(e.Target)).is(open)
		return
	}
	switch e.step.Chord = cmdAsCtrl(c); {
	case e.isOnKeptDocument() && !e.Editable && (c.Types() || pressesOne(e.step, "Return")),
		e.isOnKeptDocument() && c.Key == "Return" && e.convention() == editsDocument:
		e.is(revise) // on a canvas, keys choose tools and fill in text
		e.reached()
	case c.Key == "Return":
		e.enter()
	case isNavigation(e.step.Chord):
		e.arrow()
	case c.Types() && e.Editable:
		e.is(edit)
		e.maybe().reached()
	case c.Types() && c.Key == "space" && (e.convention() != everyday || firesOnClick(receiver(e.Target))):
		e.space()
		e.maybe().reached()
	default:
		e.chord()
	}
}

func (e effect) terminalKey() {
	switch c := e.step.Chord; {
	case c.Key == "Return":
		e.is(run)
	case c.Types(), isNavigation(c) && c.Key != "Escape": // Escape turns the next key into a command
		e.is(edit)
	default:
		e.is(shortcut)
	}
}

// chord weighs what it conventionally does against the controls that have it as an accelerator.
func (e effect) chord() {
	c, usual, reached := e.step.Chord, e, e
	switch {
	case len(e.Reaches) == 0, e.Role == "combo box" && !e.Editable: // a list's choices are not all that the key may do
	case e.Editable && e.judged(effect.byConvention).classes == 0:
		reached = e.maybe() // the field takes its editing keys before any accelerator does
	case inDialog(e.Target) && c.Mods&^action.Shift == action.Alt && c.Key != "F4":
		e.reached() // a mnemonic, whose own control says more than the dialog
		return
	default:
		e.reached()
		e.maybe().byConvention()
		return
	}
	usual.byConvention()
	reached.reached()
}

func (e effect) byConvention() {
	opensSelection := pressesOne(e.step, "ctrl+o ctrl+shift+o alt+Down") && inApp(e.Target, FileManager)
	switch does := e.convention(); {
	case opensSelection && !e.Editable && !inDialog(e.Target):
		e.on(receiver(e.Target)).is(open)
	case does == savesDocument && inDialog(e.Target):
		e.save()
	case does == closesWindow:
		e.is(closing)
	case does == erases && e.Is(action.KindField):
		e.is(edit)
	case does == erases && e.isOnKeptDocument() && !within(e.Target, "document frame") && e.Role != "document frame", // a list of slides
		does == editsDocument && hasKeptDocument(e.Target) && !inDialog(e.Target):
		e.is(revise)
	default:
		e.is(shortcut)
	}
}

// reached reduces each of the other controls that a key may fire.
func (e effect) reached() {
	others := e.Reaches
	e.Ancestors, e.under = nil, action.Target{} // those are about the focus
	for _, e.Control = range others {
		if e.Is(action.KindField, action.KindTab) {
			e.is(point)
		} else {
			e.fire()
		}
	}
}

func (e effect) space() {
	scrolls := e.Role.In(action.Documents) || e.Role == "scroll pane"
	switch {
	case Selects(e.Target) && inApp(e.Target, FileManager): // in GTK's views space opens, like Return
		e.on(receiver(e.Target)).is(open)
	case scrolls && receiver(e.Target).Is(action.KindPassive) && !actsAsButton(e.Target):
		e.is(navigate)
	default:
		e.Blank = Selects(e.Target) // the key goes to the row, and not to something drawn in it
		e.click()
	}
}

func (e effect) enter() {
	switch c, hit := e.step.Chord, receiver(e.Target); {
	case e.HoldsProgram:
		e.is(run)
	case c.Mods == action.Alt && Selects(e.Target) && inApp(hit, FileManager): // a file's properties
		e.is(navigate)
		e.reached()
	case c.Mods&^action.Shift != 0:
		if e.is(shortcut); Selects(e.Target) {
			e.on(hit).maybe().is(open)
		} else if e.Fires() {
			e.maybe().click()
		}
		e.maybe().defaultButton()
	case e.Editable && !e.Multiline && len(e.Reaches) > 0:
		e.reached()
		e.maybe().is(submit)
	case e.Editable:
		e.is(submit)
	case hit.Is(action.KindButton, action.KindLink, action.KindMenuItem), hit.Role == "menu":
		e.click()
	case Selects(e.Target):
		e.on(hit).is(open)
		e.defaultButton()
	case hit.Is(action.KindOption) && !onPage(hit) && len(e.Reaches) == 1 && e.Reaches[0].Default:
		e.maybe().click() // a toolkit's check box leaves Return to the default button
		e.reached()
	case hit.Is(action.KindOption, action.KindOpener, action.KindTab), actsAsButton(hit):
		e.click()
		e.defaultButton()
	case len(e.Reaches) == 0 && !inDialog(hit):
		e.is(shortcut)
	default:
		e.defaultButton()
	}
}

// defaultButton is what Return fires when the focused control passes it on.
func (e effect) defaultButton() {
	switch {
	case len(e.Reaches) > 0 || !inDialog(e.Target):
		e.reached()
	case inEditingDialog(e.Target):
		e.is(revise)
	default:
		e.is(agree)
	}
}

// arrow reduces an arrow or paging key, which on a radio button or a closed list also chooses.
func (e effect) arrow() {
	// These roles are reached by guessing at a group, and often are in none.
	guessed := func(c action.Control) bool { return c.Role == "check box" || c.Is(action.KindItem, action.KindTab) }
	onList := !e.Editable && (e.Role == "combo box" || within(e.Target, "combo box") && e.Is(action.KindButton))
	choice := e
	switch {
	case hitsKey(e.step, "Tab", "Escape"):
		choice = e.maybe()
	case onList && (len(e.Reaches) == 0 || !onPage(e.Target) && inDialog(e.Target)):
		e.is(adjust) // to a choice that is not showing
	case !onList && e.Role != "radio button" && slices.ContainsFunc(e.Reaches, guessed):
		choice = e.maybe()
	}
	e.is(navigate)
	choice.reached()
}
