package agentdesktop

import (
	"cmp"
	"slices"
	"strings"

	"guard/action"
	"guard/risk"
)

// proseHeight, in points, tells a text area from a one-line field, which have the same role.
const proseHeight = 80

// atspiRoles translates to the names that risk knows. Any other role is opaque to it.
var atspiRoles = map[string]action.Role{
	"button": "push button", "colorwell": "push button", "menubutton": "push button menu", "disclosure": "push button menu",
	"link": "link", "menuitem": "menu item", "menu": "popup menu", "combobox": "combo box",
	"checkbox": "check box", "radiobutton": "radio button", "switch": "switch", "tab": "page tab", "tablist": "page tab list",
	"cell": "table cell", "row": "table row", "treeitem": "tree item", "option": "list item",
	"list": "list", "listbox": "list box", "table": "table", "grid": "table", "outline": "tree",
	"textfield": "entry", "datefield": "entry", "timefield": "entry",
	"slider": "slider", "incrementor": "spin button", "scrollbar": "scroll bar", "splitter": "split pane", "separator": "separator",
	"statictext": "label", "heading": "heading", "paragraph": "paragraph", "image": "image", "progressbar": "progress bar",
	"window": "frame", "dialog": "dialog", "sheet": "dialog", "popover": "dialog", "alert": "alert", "alertdialog": "alert",
	"group": "panel", "radiogroup": "panel", "toolbar": "tool bar", "scrollarea": "scroll pane", "form": "form", "webarea": "document web",
}

func (n *node) control(app string) action.Control {
	c := action.Control{
		Role: cmp.Or(atspiRoles[n.Role], action.Role(n.Role)), Name: n.Name, Description: n.Description,
		Bounds: n.Bounds.rectangle(), Clickable: slices.Contains(n.Actions, "Click"),
	}
	isField := c.Role == "entry" || n.Role == "combobox" && slices.Contains(n.Actions, "TypeText")
	c.Editable = isField && !n.is("readonly")
	switch {
	case isField && (risk.IsTerminal(app) || strings.HasPrefix(strings.ToLower(n.Name), "terminal")):
		c.Role = "terminal"
	case isField && n.is("secure"):
		c.Role = "password text"
	case isField && n.Bounds.Height >= proseHeight:
		c.Role, c.Multiline = "text", true
	case n.Role == "menuitem" && slices.ContainsFunc(n.Children, func(child node) bool { return child.Role == "menu" }):
		c.Role = "menu"
	}
	// The program may name a field after the text inside it.
	if isField && (c.Name == n.Value || slices.ContainsFunc(n.Children, func(child node) bool { return child.prose() == c.Name })) {
		c.Name = ""
	}
	if isField && c.Description == n.Value {
		c.Description = ""
	}
	return c
}
