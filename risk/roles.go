package risk

import (
	"slices"

	"guard/action"
)

func kindOf(c action.Control) action.Kind {
	kind := c.Role.Kind()
	// An editable cell or button still does what its role says when clicked.
	if c.Editable && !kind.Fires() && kind != action.KindTerminal && kind != action.KindItem {
		return action.KindField
	}
	return kind
}

// receiver gives t with the control that really takes a click: a label or image
// passes it to the nearest button around it, or else to the nearest item.
func receiver(t action.Target) action.Target {
	if kind := kindOf(t.Control); kind != action.KindPassive && kind != action.KindItem {
		return t
	}
	i := slices.IndexFunc(t.Ancestors, func(c action.Control) bool { return kindOf(c).Fires() })
	if i < 0 && (!t.Clickable || t.Origin == "") {
		if kindOf(t.Control) == action.KindItem && t.Origin == "" {
			return t
		}
		i = slices.IndexFunc(t.Ancestors, func(c action.Control) bool {
			if t.Origin != "" && c.Clickable && !c.Role.In(action.Documents) {
				return true
			}
			return kindOf(c) == action.KindItem && kindOf(t.Control) != action.KindItem
		})
	}
	if i < 0 {
		return t
	}
	outer := t.Ancestors[i]
	if labelOf(outer) == "" {
		outer.Name, outer.Description = t.Name, t.Description
	}
	t.Control, t.Ancestors = outer, t.Ancestors[i+1:]
	return t
}

func within(t action.Target, roles ...action.Role) bool {
	return slices.ContainsFunc(t.Ancestors, func(c action.Control) bool { return slices.Contains(roles, c.Role) })
}

// actsAsButton reports whether an item or a passive element fires on one click.
func actsAsButton(t action.Target) bool {
	switch kindOf(t.Control) {
	case action.KindItem:
		inListBox := within(t, "list box") || t.Role == "list item" && len(t.Ancestors) == 0 && appKindOf(t) != fileManager // or it may be
		return within(t, "menu", "popup menu", "combo box") ||
			t.Clickable && (t.Origin != "" || inListBox) ||
			inListBox && readLabel(labelOf(t.Control)).verbs != 0
	case action.KindPassive:
		return t.Clickable || within(t, "list box") && readLabel(labelOf(t.Control)).verbs != 0
	default:
		return false
	}
}

// Selects reports whether one click on t only selects and a double click opens:
// true for the items of lists, tables, trees and icon views, for a label or
// image inside one, and for panes whose items have no elements.
func Selects(t action.Target) bool {
	return !t.OpensOnClick && holdsItem(t)
}

func holdsItem(t action.Target) bool {
	if isBlind(t) {
		return false
	}
	t = receiver(t)
	switch kindOf(t.Control) {
	case action.KindItem:
		return !actsAsButton(t)
	case action.KindItemPane:
		return t.Origin == ""
	default:
		return false
	}
}
