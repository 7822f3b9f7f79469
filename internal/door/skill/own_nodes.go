package skill

import (
	"image"

	"guard/internal/desktop"
	"guard/internal/safetext"
)

const (
	maxName  = 300  // characters
	maxValue = 2000 // characters; get gives the whole
	// The scripts offer an endpoint only the first 254 refs.
	maxOffered    = 254
	skeletonDepth = 3
)

// node is an element of a snapshot's tree.
type node struct {
	Ref           string   `json:"ref_id,omitempty"`
	Role          string   `json:"role"`
	Name          string   `json:"name,omitempty"`
	Description   string   `json:"description,omitempty"`
	Value         string   `json:"value,omitempty"`
	States        []string `json:"states,omitempty"`
	Actions       []string `json:"available_actions,omitempty"`
	Bounds        *bounds  `json:"bounds,omitempty"`
	ChildrenCount int      `json:"children_count,omitempty"`
	Children      []*node  `json:"children,omitempty"`

	entry refEntry
}

type bounds struct {
	X      int `json:"x"`
	Y      int `json:"y"`
	Width  int `json:"width"`
	Height int `json:"height"`
}

func boundsOf(box image.Rectangle) *bounds { return &bounds{box.Min.X, box.Min.Y, box.Dx(), box.Dy()} }

// view says what a snapshot keeps.
type view struct{ interactiveOnly, compact, withBounds bool }

// convert turns an element into one node.
func (v view) convert(e *desktop.Element, w desktop.AppWindow) *node {
	n := &node{
		Role: desktop.RoleOf(e), Name: safetext.Line(desktop.NameOf(e), maxName), Description: safetext.Line(e.Description, maxName),
		States: desktop.StatesOf(e), entry: refEntry{w.ID, w.PID, e.Handle, e.Role, labelDigest(e)},
	}
	value := []rune(desktop.ValueOf(e))
	n.Value = string(value[:min(len(value), maxValue)])
	if !e.Bounds.Empty() {
		n.Actions = desktop.ActionsOf(e)
		if v.withBounds {
			n.Bounds = boundsOf(e.Bounds)
		}
	}
	switch {
	case e.Role == "combo box":
		n.Children = v.convertAll(desktop.MenuEntries([]*desktop.Element{e}), w)
	case !desktop.SpeaksForItself(e), desktop.IsField(e) && e.Multiline: // Qt puts a search bar inside its text area
		n.Children = v.convertAll(e.Children, w)
	}
	return n
}

// convertAll leaves out the nodes that say nothing, keeping what they hold.
func (v view) convertAll(elements []*desktop.Element, w desktop.AppWindow) []*node {
	var nodes []*node
	for _, e := range elements {
		n := v.convert(e, w)
		passive := len(n.Actions) == 0
		// A status bar is all that tells the selection of an icon view.
		informs := !v.interactiveOnly && (n.Name != "" || n.Value != "") || e.Role == "status bar" && n.Name != ""
		switch {
		case passive && len(n.Children) == 0 && !informs:
		case passive && v.compact && n.Role == "group" && n.Name == "":
			nodes = append(nodes, n.Children...)
		default:
			nodes = append(nodes, n)
		}
	}
	return nodes
}

func (n *node) count() int {
	total := 0
	for _, child := range n.Children {
		total += 1 + child.count()
	}
	return total
}

// cut drops what lies below a depth, leaving nodes that can be drilled into.
func (n *node) cut(depth int) {
	if depth > 0 || len(n.Children) == 0 {
		for _, child := range n.Children {
			child.cut(depth - 1)
		}
		return
	}
	n.ChildrenCount, n.Children = len(n.Children), nil
	// The scripts offer only nodes that have an action.
	if len(n.Actions) == 0 && n.entry.Handle != "" {
		n.Actions = []string{"ScrollTo"}
	}
}

// skeleton cuts only a tree too large to be offered whole, and no deeper than it must.
func (n *node) skeleton() {
	for depth := skeletonDepth; depth > 0 && n.count() > maxOffered; depth-- {
		n.cut(depth)
	}
}

func (n *node) number(table *refTable) {
	if len(n.Actions) > 0 {
		n.Ref = table.add(n.entry)
	}
	for _, child := range n.Children {
		child.number(table)
	}
}
