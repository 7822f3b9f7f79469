package risk

import "guard/action"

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
