package atspi

import (
	"image"
	"slices"
	"strings"

	"guard/action"

	"github.com/godbus/dbus/v5"
)

// ref is an accessible object's address.
type ref struct {
	Bus  string
	Path dbus.ObjectPath
}

func (r ref) null() bool { return r.Path == "" || r.Path == "/org/a11y/atspi/null" }

func (r ref) String() string { return r.Bus + string(r.Path) }

func parseHandle(handle string) (ref, bool) {
	bus, path, _ := strings.Cut(handle, "/")
	address := ref{bus, dbus.ObjectPath("/" + path)}
	return address, bus != "" && address.Path.IsValid()
}

// node is an accessible object. A field is valid once the reader has loaded its part.
type node struct {
	ref
	loaded parts

	role   action.Role
	states states
	name   string
	help   string
	// box is in the toolkit's coordinates.
	box      image.Rectangle
	parent   *node
	children []*node
	count    int32
	// padding is nil until it has been estimated.
	padding *image.Point
}

func (n *node) is(roles ...action.Role) bool { return slices.Contains(roles, n.role) }

func (n *node) in(group action.Group) bool { return n.role.In(group) }

func (n *node) has(s states) bool { return n.states&s == s }

func (n *node) editable() bool { return n.has(stateEditable) && !n.has(stateReadOnly) }

// holdsTypedText is true of anything whose contents must never be reported.
func (n *node) holdsTypedText() bool { return n.has(stateEditable) || n.in(action.Fields) }

// opaque nodes make their children on demand, by the thousand.
func (n *node) opaque() bool { return n.has(stateManagesDescendants) }

// ancestors lists the known enclosing nodes, nearest first.
func (n *node) ancestors() []*node {
	var chain []*node
	for p := n.parent; p != nil && len(chain) < maxDepth; p = p.parent {
		chain = append(chain, p)
	}
	return chain
}

// enclosing is the nearest ancestor with one of the roles, or nil.
func (n *node) enclosing(roles ...action.Role) *node {
	return first(n.ancestors(), func(p *node) bool { return p.is(roles...) })
}

func (n *node) enclosedBy(group action.Group) *node { return first(n.ancestors(), inGroup(group)) }

// page is the web page that the node is or is in, or nil.
func (n *node) page() *node {
	if n.is("document web") {
		return n
	}
	return n.enclosing("document web")
}

// ancestorsInPage lists those of a node's ancestors that are a web page's, nearest first.
func (n *node) ancestorsInPage() []*node {
	return filter(n.ancestors(), func(p *node) bool { return p.page() != nil })
}

func first(nodes []*node, match func(*node) bool) *node {
	if i := slices.IndexFunc(nodes, match); i >= 0 {
		return nodes[i]
	}
	return nil
}

func filter(nodes []*node, keep func(*node) bool) []*node {
	return slices.DeleteFunc(slices.Clone(nodes), func(n *node) bool { return !keep(n) })
}

func withRole(roles ...action.Role) func(*node) bool {
	return func(n *node) bool { return n.is(roles...) }
}

func inGroup(group action.Group) func(*node) bool {
	return func(n *node) bool { return n.in(group) }
}

// chain lists the node and its ancestors, nearest first.
func (n *node) chain() []*node { return append([]*node{n}, n.ancestors()...) }

func withState(s states) func(*node) bool { return func(n *node) bool { return n.has(s) } }

// childrenOf lists those that are loaded.
func childrenOf(parents []*node) (all []*node) {
	for _, n := range parents {
		all = append(all, n.children...)
	}
	return all
}
