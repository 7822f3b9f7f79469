package risk

import (
	"slices"
	"strings"

	"guard/action"
)

// This file says what a step does by whatever route, so that a rule about an effect is written once.

// Fired lists the controls that a step may fire.
func Fired(a action.Action, t action.Target) []action.Control {
	var aimed []action.Control
	presses := a.Op == action.Key && (a.Chord.Key == "Return" || a.Chord.Key == "space") || a.Op == action.Type && !takesText(t)
	switch hit := receiver(t); {
	case a.Op == action.Move, a.Op == action.Scroll, a.Op == action.Focus:
		return nil
	case a.Op == action.Key && a.Chord.Types() && t.Editable, a.Op == action.Type && t.Editable:
		return nil
	case (a.Op.Points() || presses) && (kindOf(hit.Control).Fires() || actsAsButton(hit) || hit.Role == "push button menu"):
		aimed = append(aimed, hit.Control)
	}
	if a.Op == action.Drag && t.Drop != nil && kindOf(receiver(*t.Drop).Control) == action.KindMenuItem {
		aimed = append(aimed, receiver(*t.Drop).Control)
	}
	return append(aimed, slices.DeleteFunc(slices.Clone(t.Reaches), func(c action.Control) bool { return !kindOf(c).Fires() })...)
}

// firesOne reports whether a step may fire a control whose label passes the test.
func firesOne(a action.Action, t action.Target, test func(labelMeaning) bool) bool {
	return slices.ContainsFunc(Fired(a, t), func(c action.Control) bool { return test(readLabel(labelOf(c))) })
}

// pressesOne reports whether a step is one of the chords, with cmd taken for ctrl.
func pressesOne(a action.Action, chords string) bool {
	c := a.Chord
	if c.Mods&action.Cmd != 0 {
		c.Mods = c.Mods&^action.Cmd | action.Ctrl
	}
	return a.Op == action.Key && slices.Contains(strings.Fields(chords), c.String())
}
