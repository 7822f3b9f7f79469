package linux

import (
	"slices"
	"strings"

	"guard/internal/desktop/atspi"
)

// This file says in agent-desktop's words what AT-SPI says in its own.

// roles leaves "menu", "sheet" and "alert" unused: the scripts take any node
// with one of those for a surface that has the input.
var roles = map[string]string{
	"frame": "window", "window": "window", "dialog": "dialog", "file chooser": "dialog", "alert": "alertdialog",
	"push button": "button", "toggle button": "button", "push button menu": "menubutton", "table column header": "button",
	"check box": "checkbox", "switch": "switch", "radio button": "radiobutton", "link": "link", "page tab": "tab",
	"menu": "menubutton", "menu item": "menuitem", "check menu item": "menuitem", "radio menu item": "menuitem", "menu bar": "menubar",
	"combo box": "combobox", "slider": "slider", "spin button": "incrementor", "password text": "textfield",
	"table cell": "cell", "table row": "row", "list item": "option", "tree item": "treeitem", "icon": "image", "image": "image",
	"table": "table", "tree table": "outline", "tree": "outline", "list": "list", "list box": "listbox",
	"scroll pane": "scrollarea", "directory pane": "scrollarea", "document web": "webarea", "tool bar": "toolbar",
	"label": "statictext", "static": "statictext", "status bar": "statictext", "text": "statictext", "entry": "statictext", "terminal": "statictext",
}

func roleOf(e *atspi.Element) string {
	if role := roles[e.Role]; role == "combobox" || role == "incrementor" || role != "" && !isField(e) {
		return role
	}
	if isField(e) {
		return "textfield"
	}
	return "group"
}

// isField leaves out the text inside a page's editable region, and cells that can be renamed.
func isField(e *atspi.Element) bool { return e.Editable && e.Focusable && e.Role != "table cell" }

func toggles(e *atspi.Element) bool {
	return e.Role == "menu item" && (e.Checkable || e.Checked) ||
		slices.Contains([]string{"check box", "switch", "toggle button", "check menu item", "radio button", "radio menu item"}, e.Role)
}

func isOn(e *atspi.Element) bool { return e.Checked || e.Pressed && e.Role == "toggle button" }

// isOpen covers menus, which have no expanded state but only children that show.
func isOpen(e *atspi.Element) bool { return e.Expanded || opensMenu(e) && len(e.Children) > 0 }

func opensMenu(e *atspi.Element) bool { return e.Role == "menu" }

// speaksForItself is true of controls whose children are only their own parts.
func speaksForItself(e *atspi.Element) bool {
	if isField(e) {
		return true
	}
	switch role := roleOf(e); role {
	case "button", "checkbox", "radiobutton", "switch", "menuitem", "menubutton", "slider", "incrementor":
		return true
	case "cell", "link", "option":
		return !slices.ContainsFunc(e.Children, holdsControl)
	default:
		return false
	}
}

func holdsControl(e *atspi.Element) bool {
	return e.Role != "table cell" && len(actionsOf(e)) > 0 || slices.ContainsFunc(e.Children, holdsControl)
}

// nameOf falls back on the text inside a control that has no name of its own.
func nameOf(e *atspi.Element) string {
	if name := strings.TrimSpace(e.Name); name != "" || isField(e) || !speaksForItself(e) && !e.Clickable {
		return name
	}
	return strings.Join(slices.Compact(textsInside(e)), " ")
}

func textsInside(e *atspi.Element) []string {
	var texts []string
	for _, child := range e.Children {
		switch name := strings.TrimSpace(child.Name); {
		case isField(child):
		case name != "":
			texts = append(texts, name)
		default:
			texts = append(texts, textsInside(child)...)
		}
	}
	return texts
}

// valueOf gathers a rich-text editor's text from its parts.
func valueOf(e *atspi.Element) string {
	if strings.Contains(e.Value, embeddedObject) {
		return strings.Join(textsInside(e), "\n")
	}
	return e.Value
}

func actionsOf(e *atspi.Element) []string {
	var actions []string
	add := func(when bool, names ...string) {
		if when {
			actions = append(actions, names...)
		}
	}
	role := roleOf(e)
	is := func(names ...string) bool { return slices.Contains(names, role) }
	pressable := is("button", "checkbox", "radiobutton", "switch", "link", "tab", "menuitem", "menubutton", "combobox", "cell", "option", "treeitem")
	clickable := pressable || e.Clickable || isField(e) || e.Role == "directory pane"
	add(clickable, "Click")
	add(clickable && !is("menuitem", "menubutton"), "RightClick")
	add(isField(e), "SetValue", "TypeText")
	add(toggles(e), "Toggle")
	add(e.Expandable || opensMenu(e), "Expand", "Collapse")
	add(is("combobox", "listbox", "table", "outline"), "Select")
	add(is("scrollarea", "webarea", "table", "outline") || e.Multiline && isField(e), "Scroll")
	add(e.Focusable && len(actions) > 0, "SetFocus")
	return actions
}

func statesOf(e *atspi.Element) []string {
	var states []string
	for name, holds := range map[string]bool{
		"focused": e.Focused, "disabled": e.Disabled, "secure": e.Secret, "expanded": isOpen(e), "checked": isOn(e), "selected": e.Selected,
	} {
		if holds {
			states = append(states, name)
		}
	}
	slices.Sort(states)
	return states
}
