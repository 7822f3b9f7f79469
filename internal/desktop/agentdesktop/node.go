package agentdesktop

import (
	"cmp"
	"fmt"
	"image"
	"math"
	"slices"
	"strings"

	"guard/action"
	"guard/risk"
)

// box is in points.
type box struct{ X, Y, Width, Height float64 }

func (b box) rectangle() image.Rectangle {
	return image.Rect(round(b.X), round(b.Y), round(b.X+b.Width), round(b.Y+b.Height))
}

func round(x float64) int { return int(math.Round(x)) }

// node is one element of a snapshot.
type node struct {
	Role, Name, Description, Value string
	States                         []string
	Actions                        []string `json:"available_actions"`
	Bounds                         box
	Children                       []node
}

func (n *node) is(state string) bool { return slices.Contains(n.States, state) }

func (n *node) hasRole(roles ...string) bool { return slices.Contains(roles, n.Role) }

func (n *node) isDialog() bool {
	return n.hasRole("sheet", "dialog", "alert", "alertdialog", "popover")
}

func (n *node) holdsItems() bool {
	return n.hasRole("list", "listbox", "table", "outline", "grid", "browser")
}

// identity tells an element from the others, since each snapshot gives it a new ref.
func (n *node) identity() string {
	return fmt.Sprintf("%q %q %q %v", n.Role, n.Name, n.Description, n.Bounds.rectangle())
}

// all yields the node and its descendants, parents first.
func (n *node) all(yield func(*node) bool) { n.walk(yield) }

func (n *node) walk(yield func(*node) bool) bool {
	if n == nil || !yield(n) {
		return n == nil
	}
	for i := range n.Children {
		if !n.Children[i].walk(yield) {
			return false
		}
	}
	return true
}

// find returns the last and deepest node that matches, followed by its ancestors.
func (n *node) find(matches func(*node) bool) []*node {
	if n == nil {
		return nil
	}
	for i := range slices.Backward(n.Children) {
		if path := n.Children[i].find(matches); path != nil {
			return append(path, n)
		}
	}
	if matches(n) {
		return []*node{n}
	}
	return nil
}

// prose is what the labels under a node say; never what a field holds.
func (n *node) prose() string {
	var lines []string
	if n.hasRole("textfield", "table", "outline", "browser") {
		return ""
	}
	if n.hasRole("statictext", "heading") {
		lines = append(lines, cmp.Or(n.Name, n.Value))
	}
	for i := range n.Children {
		lines = append(lines, n.Children[i].prose())
	}
	return strings.Join(slices.DeleteFunc(lines, func(line string) bool { return line == "" }), "\n")
}

func (n *node) selection() (names []string) {
	for item := range n.all {
		if item.is("selected") && item.hasRole("row", "cell", "treeitem", "option", "image") && item.Name != "" {
			names = append(names, item.Name)
		}
	}
	return slices.Compact(names)
}

// facts describes each control. It leaves out the focus, which the prompt takes, and scroll bars, which fade.
func (n *node) facts() (facts []string) {
	for control := range n.all {
		if !control.hasRole("scrollbar", "handle") {
			states := slices.DeleteFunc(slices.Clone(control.States), func(state string) bool { return state == "focused" })
			facts = append(facts, fmt.Sprintf("%s %q %q", control.identity(), control.Value, states))
		}
	}
	return facts
}

// proseHeight, in points, tells a text area from a one-line field, which have the same role.
const proseHeight = 80

// knownRoles translates to the names that risk knows. Any other role is opaque to it.
var knownRoles = map[string]action.Role{
	"button": "push button", "colorwell": "push button", "menubutton": "push button menu",
	"disclosure": "push button menu",
	"link":       "link", "menuitem": "menu item", "menu": "popup menu", "combobox": "combo box",
	"checkbox": "check box", "radiobutton": "radio button", "switch": "switch", "tab": "page tab",
	"tablist": "page tab list",
	"cell":    "table cell", "row": "table row", "treeitem": "tree item", "option": "list item",
	"list": "list", "listbox": "list box", "table": "table", "grid": "table", "outline": "tree",
	"textfield": "entry", "datefield": "entry", "timefield": "entry",
	"slider": "slider", "incrementor": "spin button", "scrollbar": "scroll bar", "splitter": "split pane",
	"separator":  "separator",
	"statictext": "label", "heading": "heading", "paragraph": "paragraph", "image": "image",
	"progressbar": "progress bar",
	"window":      "frame", "dialog": "dialog", "sheet": "dialog", "popover": "dialog", "alert": "alert",
	"alertdialog": "alert",
	"group":       "panel", "radiogroup": "panel", "toolbar": "tool bar", "scrollarea": "scroll pane", "form": "form",
	"webarea": "document web",
}

func (n *node) control(app string) action.Control {
	c := action.Control{
		Role: cmp.Or(knownRoles[n.Role], action.Role(n.Role)), Name: n.Name, Description: n.Description,
		Bounds: n.Bounds.rectangle(), Clickable: slices.Contains(n.Actions, "Click"),
	}
	isField := c.Role == "entry" || n.Role == "combobox" && slices.Contains(n.Actions, "TypeText")
	c.Editable = isField && !n.is("readonly")
	switch {
	case isField && (risk.Terminal.Has(app) || strings.HasPrefix(strings.ToLower(n.Name), "terminal")):
		c.Role = "terminal"
	case isField && n.is("secure"):
		c.Role = "password text"
	case isField && n.Bounds.Height >= proseHeight:
		c.Role, c.Multiline = "text", true
	case n.Role == "menuitem" && slices.ContainsFunc(n.Children, func(child node) bool { return child.Role == "menu" }):
		c.Role = "menu"
	}
	// The program may name a field after the text inside it.
	saysName := func(child node) bool { return child.prose() == n.Name }
	if isField && (n.Name == n.Value || slices.ContainsFunc(n.Children, saysName)) {
		c.Name = ""
	}
	if isField && c.Description == n.Value {
		c.Description = ""
	}
	return c
}
