package risk

import (
	"slices"

	"guard/action"
)

// judgeOverlapping judges the other controls that may hold a point, since no toolkit says for certain which takes the input.
func judgeOverlapping(a action.Action, t action.Target) (all finding) {
	if !a.Op.Points() || a.Op == action.Move {
		return all
	}
	// A browser's own answer is seldom wrong away from an edge, and what a page covers is seldom all recognised.
	const edge = 3 // pixels
	covered := inBrowser(t) && a.At.In(t.Bounds.Inset(edge))
	for _, c := range t.Reaches {
		rival := asTarget(c, t)
		if kindOf(c) == action.KindItem && !actsAsButton(rival) && Selects(t) {
			continue // the next row or cell is no different
		}
		if covered && kindOf(c) == action.KindPassive && kindOf(receiver(t).Control).Fires() {
			continue // the box of a text that wraps takes in its neighbours
		}
		f := judge(a, rival).and(judgeAdjusting(a, rival))
		if covered && !c.Bounds.In(t.Bounds) {
			f = f.named()
		}
		all = all.and(f)
	}
	return all
}

// asTarget gives t as if c were aimed at.
func asTarget(c action.Control, t action.Target) action.Target {
	t.Control, t.Ancestors, t.Reaches, t.Row = c, nil, nil, nil
	return t
}

// Named gives the control to name to a person: t's own, unless a graver one may get the step instead.
func Named(a action.Action, t action.Target) action.Control {
	choosesInSight := a.Op == action.Key && isNavigation(a.Chord) && t.Role != "combo box"
	if len(t.Reaches) == 0 || !a.Op.Points() && !choosesInSight {
		return t.Control
	}
	gravity := func(of action.Target) int {
		of.Reaches = nil
		return slices.Index(action.Classes(), Classify(action.Action{Op: action.Click}, of).Class())
	}
	named, gravest := t.Control, min(gravity(t), slices.Index(action.Classes(), action.Unknown))
	if a.Op == action.Key {
		gravest = slices.Index(action.Classes(), action.Ordinary) // an arrow leaves the control that it starts on
	}
	for _, c := range t.Reaches {
		if g := gravity(asTarget(c, t)); g < gravest {
			named, gravest = c, g
		}
	}
	return named
}
