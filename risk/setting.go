package risk

import (
	"slices"
	"strings"

	"guard/action"
)

// This file judges the ways of changing a setting without pressing it.

// judgeAdjusting judges any input that may move a slider or change a number box, by what that is for.
func judgeAdjusting(a action.Action, t action.Target) finding {
	c := t.Control
	if kindOf(c) != action.KindAdjuster && len(t.Ancestors) > 0 && t.Ancestors[0].Role == "spin button" {
		c = t.Ancestors[0] // its field, or one of its arrows
	}
	switch {
	case c.Role != "slider" && c.Role != "spin button" && c.Role != "dial",
		a.Op == action.Move, a.Op == action.Focus, a.Op == action.RightClick, isIdleTap(a),
		a.Op == action.Key && (a.Chord.Key == "Tab" || a.Chord.Key == "Escape"):
		return finding{}
	}
	name := strings.TrimSpace(c.Hidden + " " + labelOf(c))
	return finding{readLabel(name).verbs, "it changes the setting " + quote(name)}
}

// judgeNavigation judges an arrow or paging key, which on a radio button or a closed list also chooses, as a click would.
func judgeNavigation(c action.Chord, t action.Target) finding {
	f := ordinary("the key only navigates")
	onList := !t.Editable && (t.Role == "combo box" || within(t, "combo box") && kindOf(t.Control) == action.KindButton)
	switch {
	case c.Key == "Tab" || c.Key == "Escape":
	case t.FocusUnsure && (t.FocusLeapt && inBrowser(t) || len(t.Reaches) > 0):
		// A browser answers from a cache, so the key may reach a radio button or a slider unseen.
		return judgeFocus(t).and(judgeReaches(t))
	case onList && (len(t.Reaches) == 0 || t.Origin == "" && inDialog(t)):
		return finding{unknown, "the key changes a setting to a choice that is not showing"}.and(judgeReaches(t))
	case onList, t.Role == "radio button", !slices.ContainsFunc(t.Reaches, mayBeUnrelated):
		return f.and(judgeReaches(t))
	}
	return f.and(judgeReaches(t).named())
}

// mayBeUnrelated is true of the roles that are reached by guessing at a group, and often are in none.
func mayBeUnrelated(c action.Control) bool {
	return c.Role == "check box" || kindOf(c) == action.KindItem || kindOf(c) == action.KindTab
}
