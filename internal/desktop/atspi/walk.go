package atspi

import "slices"

// showing keeps the nodes that are on screen, with their state and role loaded.
func (r *reader) showing(nodes []*node) []*node {
	r.load(state, nodes...)
	nodes = filter(nodes, withState(r.toolkit.showing()))
	r.load(role, nodes...)
	return nodes
}

// walk lists root and the showing nodes beneath it in reading order. It enters
// only nodes that enter accepts, and as a rule not opaque ones.
func (r *reader) walk(root *node, enter func(*node) bool) []*node {
	r.load(state|role, root)
	return r.descend(root, r.showing, enter)
}

// descend reads a level at a time, keeping of each level what pick returns.
func (r *reader) descend(root *node, pick func([]*node) []*node, enter func(*node) bool) []*node {
	found := map[*node]bool{root: true}
	for level := []*node{root}; len(level) > 0 && r.err == nil; {
		level = filter(level, func(n *node) bool { return (!n.opaque() || r.rowsInView != nil) && (n == root || enter(n)) })
		for _, list := range filter(level, (*node).opaque) {
			r.loadRowsInView(list)
		}
		r.load(children, level...)
		level = pick(filter(childrenOf(level), func(c *node) bool { return !found[c] }))
		for _, n := range level {
			found[n] = true
		}
	}
	var ordered []*node
	for stack := []*node{root}; len(stack) > 0; {
		n := stack[len(stack)-1]
		stack = stack[:len(stack)-1]
		if found[n] {
			delete(found, n)
			ordered = append(ordered, n)
			for _, child := range slices.Backward(n.children) {
				stack = append(stack, child)
			}
		}
	}
	return ordered
}

func anywhere(*node) bool { return true }

func outsidePages(n *node) bool { return !n.is("document web") }

// climb links a node that a hit test or search returned to the tree above it.
func (r *reader) climb(n, top *node) {
	start := n
	for depth := 0; n != top && depth < maxDepth && r.err == nil; depth++ {
		if n.parent == nil {
			var parent ref
			r.get(n.ref, "Accessible", "Parent", &parent)
			if r.wait(); parent.null() || parent.Path == "/org/a11y/atspi/accessible/root" {
				break
			}
			n.parent = r.node(parent)
		}
		n = n.parent
	}
	r.load(state|role, append(start.ancestors(), start)...)
}
