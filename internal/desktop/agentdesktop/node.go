package agentdesktop

import (
	"cmp"
	"fmt"
	"image"
	"math"
	"slices"
	"strings"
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
