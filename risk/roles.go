package risk

import (
	"slices"
	"strings"
	"sync"

	"guard/action"
)

// roleKind groups the roles that respond to input alike.
type roleKind int

const (
	opaque   roleKind = iota // a canvas, or a role that is not listed
	button                   // fires on a click
	link                     // fires on a click, and mostly leads to a page
	menuItem                 // fires on any button
	option                   // a check box or the like
	opener                   // only opens a menu or a list
	tab                      // only switches or sorts a view
	item                     // one click selects it, and two open it
	itemPane                 // holds items that have no elements
	field
	adjuster // a slider or the like
	passive
	terminal
	titleBar
	decoration // the rest of the window manager's frame
	desktop
)

var roleKinds = sync.OnceValue(func() map[string]roleKind {
	kinds := map[string]roleKind{}
	for kind, roles := range map[roleKind]string{
		button:     "push button, button, toggle button",
		link:       "link",
		menuItem:   "menu item, check menu item, radio menu item, tearoff menu item",
		option:     "check box, radio button, switch",
		opener:     "menu, combo box, push button menu",
		tab:        "page tab, table column header, column header, table row header, row header",
		item:       "table cell, table row, list item, tree item, icon",
		itemPane:   "layered pane, directory pane",
		adjuster:   "scroll bar, slider, spin button, separator, split pane, dial",
		terminal:   "terminal",
		titleBar:   "title bar",
		decoration: "window decoration",
		desktop:    "desktop",
		passive: "label, static, text, entry, password text, paragraph, heading, caption, image, panel, filler, section, " +
			"frame, window, dialog, alert, file chooser, viewport, scroll pane, root pane, tool bar, menu bar, popup menu, " +
			"status bar, info bar, progress bar, level bar, tool tip, page tab list, page, list, list box, table, tree, " +
			"tree table, form, grouping, landmark, article, block quote, header, footer, footnote, notification, " +
			"description list, description term, description value, document frame, document web, document text, " +
			"document email, document spreadsheet, document presentation, html container",
	} {
		for role := range strings.SplitSeq(roles, ", ") {
			kinds[role] = kind
		}
	}
	return kinds
})

func kindOf(c action.Control) roleKind {
	kind := roleKinds()[c.Role]
	// An editable cell or button still does what its role says when clicked.
	if c.Editable && !kind.fires() && kind != terminal && kind != item {
		return field
	}
	return kind
}

func (k roleKind) fires() bool { return k == button || k == link || k == menuItem || k == option }

// receiver gives t with the control that really takes a click: a label or image
// passes it to the nearest button around it, or else to the nearest item.
func receiver(t action.Target) action.Target {
	if kind := kindOf(t.Control); kind != passive && kind != item {
		return t
	}
	i := slices.IndexFunc(t.Ancestors, func(c action.Control) bool { return kindOf(c).fires() })
	if i < 0 && (!t.Clickable || t.Origin == "") {
		if kindOf(t.Control) == item && t.Origin == "" {
			return t
		}
		i = slices.IndexFunc(t.Ancestors, func(c action.Control) bool {
			if t.Origin != "" && c.Clickable && !strings.HasPrefix(c.Role, "document") {
				return true
			}
			return kindOf(c) == item && kindOf(t.Control) != item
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

func within(t action.Target, roles ...string) bool {
	return slices.ContainsFunc(t.Ancestors, func(c action.Control) bool { return slices.Contains(roles, c.Role) })
}

// actsAsButton reports whether an item or a passive element fires on one click.
func actsAsButton(t action.Target) bool {
	switch kindOf(t.Control) {
	case item:
		inListBox := within(t, "list box") || t.Role == "list item" && len(t.Ancestors) == 0 && appKindOf(t) != fileManager // or it may be
		return within(t, "menu", "popup menu", "combo box") ||
			t.Clickable && (t.Origin != "" || inListBox) ||
			inListBox && readLabel(labelOf(t.Control)).verbs != 0
	case passive:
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
	case item:
		return !actsAsButton(t)
	case itemPane:
		return t.Origin == ""
	default:
		return false
	}
}
