package desktop

import (
	"slices"
	"strings"

	"guard/action"
)

// This file has agent-desktop's words for a control, in which `guard skill` answers and a Listing is written.
// No rule goes by them.

// roles leaves "menu", "sheet" and "alert" unused: the scripts take any node
// with one of those for a surface that has the input.
var roles = map[action.Role]string{
	"frame": "window", "window": "window", "dialog": "dialog", "file chooser": "dialog", "alert": "alertdialog",
	"push button": "button", "toggle button": "button", "push button menu": "menubutton", "table column header": "button",
	"check box": "checkbox", "switch": "switch", "radio button": "radiobutton", "link": "link", "page tab": "tab",
	"menu": "menubutton", "menu item": "menuitem", "check menu item": "menuitem", "radio menu item": "menuitem",
	"menu bar":  "menubar",
	"combo box": "combobox", "slider": "slider", "spin button": "incrementor", "password text": "textfield",
	"table cell": "cell", "table row": "row", "list item": "option", "tree item": "treeitem", "icon": "image", "image": "image",
	"table": "table", "tree table": "outline", "tree": "outline", "list": "list", "list box": "listbox",
	"scroll pane": "scrollarea", "directory pane": "scrollarea", "document web": "webarea", "tool bar": "toolbar",
	"label": "statictext", "static": "statictext", "status bar": "statictext",
	"text": "statictext", "entry": "statictext", "terminal": "statictext",
}

// RoleOf is the kind of control; "group" for one that only holds others.
func RoleOf(e *Element) string {
	if role := roles[e.Role]; role == "combobox" || role == "incrementor" || role != "" && !IsField(e) {
		return role
	}
	if IsField(e) {
		return "textfield"
	}
	return "group"
}

// IsField leaves out the text inside a page's editable region, and cells that can be renamed.
func IsField(e *Element) bool { return e.Editable && e.Focusable && e.Role != "table cell" }

// Toggles is true of a control with an on and an off.
func Toggles(e *Element) bool {
	return e.Role == "menu item" && (e.Checkable || e.Checked) || e.Role.In(action.Toggles)
}

// IsOn reports whether a control that Toggles is on.
func IsOn(e *Element) bool { return e.Checked || e.Pressed && e.Role == "toggle button" }

// IsOpen covers menus, which have no expanded state but only children that show.
func IsOpen(e *Element) bool { return e.Expanded || OpensMenu(e) && len(e.Children) > 0 }

// OpensMenu is true of a menu's title.
func OpensMenu(e *Element) bool { return e.Role == "menu" }

// SpeaksForItself is true of controls whose children are only their own parts.
func SpeaksForItself(e *Element) bool {
	if IsField(e) {
		return true
	}
	switch role := RoleOf(e); role {
	case "button", "checkbox", "radiobutton", "switch", "menuitem", "menubutton", "slider", "incrementor":
		return true
	case "cell", "link", "option":
		return !slices.ContainsFunc(e.Children, holdsControl)
	default:
		return false
	}
}

func holdsControl(e *Element) bool {
	return e.Role != "table cell" && len(ActionsOf(e)) > 0 || slices.ContainsFunc(e.Children, holdsControl)
}

// NameOf falls back on the text inside a control that has no name of its own.
func NameOf(e *Element) string {
	if name := strings.TrimSpace(e.Name); name != "" || IsField(e) || !SpeaksForItself(e) && !e.Clickable {
		return name
	}
	return strings.Join(slices.Compact(textsInside(e)), " ")
}

func textsInside(e *Element) []string {
	var texts []string
	for _, child := range e.Children {
		switch name := strings.TrimSpace(child.Name); {
		case IsField(child):
		case name != "":
			texts = append(texts, name)
		default:
			texts = append(texts, textsInside(child)...)
		}
	}
	return texts
}

// EmbeddedObject stands in a rich-text editor's text for each of its paragraphs.
const EmbeddedObject = "\ufffc"

// ValueOf gathers a rich-text editor's text from its parts.
func ValueOf(e *Element) string {
	if strings.Contains(e.Value, EmbeddedObject) {
		return strings.Join(textsInside(e), "\n")
	}
	return e.Value
}

// ActionsOf lists what can be done to a control.
func ActionsOf(e *Element) []string {
	var actions []string
	add := func(when bool, names ...string) {
		if when {
			actions = append(actions, names...)
		}
	}
	role := RoleOf(e)
	is := func(names ...string) bool { return slices.Contains(names, role) }
	pressable := is("button", "checkbox", "radiobutton", "switch", "link", "tab",
		"menuitem", "menubutton", "combobox", "cell", "option", "treeitem")
	clickable := pressable || e.Clickable || IsField(e) || e.Role == "directory pane"
	add(clickable, "Click")
	add(clickable && !is("menuitem", "menubutton"), "RightClick")
	add(IsField(e), "SetValue", "TypeText")
	add(Toggles(e), "Toggle")
	add(e.Expandable || OpensMenu(e), "Expand", "Collapse")
	add(is("combobox", "listbox", "table", "outline"), "Select")
	add(is("scrollarea", "webarea", "table", "outline") || e.Multiline && IsField(e), "Scroll")
	add(e.Focusable && len(actions) > 0, "SetFocus")
	return actions
}

// StatesOf lists the states that hold, in order.
func StatesOf(e *Element) []string {
	var states []string
	for name, holds := range map[string]bool{
		"focused": e.Focused, "disabled": e.Disabled, "secure": e.Secret,
		"expanded": IsOpen(e), "checked": IsOn(e), "selected": e.Selected,
	} {
		if holds {
			states = append(states, name)
		}
	}
	slices.Sort(states)
	return states
}

// MenuEntries lists what the popups offer, without the containers that toolkits put round it.
func MenuEntries(containers []*Element) []*Element {
	var entries []*Element
	for _, container := range containers {
		for _, child := range container.Children {
			if child.Name == "" && (child.Role == "menu" || child.Role == "menu bar" || RoleOf(child) == "group") {
				entries = append(entries, MenuEntries([]*Element{child})...)
			} else {
				entries = append(entries, child)
			}
		}
	}
	return entries
}
