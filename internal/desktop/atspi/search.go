package atspi

import (
	"guard/action"
)

const matchAll, matchAny = 1, 2

// matchRule is the Collection interface's.
type matchRule struct {
	States         []int32
	StateMatch     int32
	Attributes     map[string]string
	AttributeMatch int32
	Roles          []int32
	RoleMatch      int32
	Interfaces     []string
	InterfaceMatch int32
	Invert         bool
}

// anyOf matches the roles that pass the test.
func anyOf(wanted func(*node) bool) matchRule {
	bits := make([]int32, 4)
	for number, name := range roleNames {
		if wanted(&node{role: name}) {
			bits[number/32] |= 1 << (number % 32)
		}
	}
	return matchRule{States: []int32{0, 0}, Roles: bits, RoleMatch: matchAny}
}

// search has the application walk its own tree. A limit of 0 is none. The nodes are not linked to their parents.
func (r *reader) search(root *node, rule matchRule, limit int32) []*node {
	const canonicalOrder = 1
	rule.StateMatch, rule.AttributeMatch, rule.InterfaceMatch = matchAll, matchAll, matchAll
	var matches []ref
	r.call(root.ref, "Collection.GetMatches", &matches, rule, uint32(canonicalOrder), limit, true)
	r.wait()
	return r.nodesAt(matches)
}

// itemsOfBar lists the items of a menu bar's menus, open or not.
func (r *reader) itemsOfBar(bar *node) []*node {
	if r.toolkit == gtk3 {
		if items := r.search(bar, anyOf(inGroup(action.MenuItems)), 0); len(items) > 0 {
			return items
		}
	}
	everything := func(level []*node) []*node {
		r.load(role, level...)
		return level
	}
	return filter(r.descend(bar, everything, anywhere), inGroup(action.MenuItems))
}

// outsideClosedMenus spares a walk the many items that cannot be showing: GTK 3 selects a menu while it is open.
func (r *reader) outsideClosedMenus(n *node) bool {
	return r.toolkit != gtk3 || !n.is("menu") || n.parent == nil || !n.parent.is("menu bar") || highlighted(n)
}
