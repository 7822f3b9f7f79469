package atspi

import (
	"image"

	"guard/action"
)

// carriedUnder lists the controls that scrolling may bring under a point, where
// the wheel would turn them in place of the view. A page's do not take the wheel.
func (r *reader) carriedUnder(s surface, n *node, point image.Point) []*node {
	if r.toolkit == browser {
		return nil
	}
	chain := append([]*node{n}, n.ancestors()...)
	r.load(box, chain...)
	content := first(chain, func(c *node) bool {
		return c.is("viewport") || c.parent != nil && c.parent.parent != nil && (c.box.Dy() > c.parent.box.Dy() || c.box.Dx() > c.parent.box.Dx()) && !unbounded(c.parent)
	})
	if content == nil {
		return nil
	}
	turns := func(c *node) bool { return c.in(action.Values) || c.is("combo box") }
	found := filter(r.descend(content, func(level []*node) []*node {
		r.load(state|role, level...)
		return filter(level, func(c *node) bool { return c.has(stateVisible) })
	}, func(c *node) bool { return !turns(c) }), turns)
	r.load(box, found...)
	// GTK 3 gives no place for what is out of view.
	return filter(found, func(c *node) bool {
		box := r.reach(s, c)
		return box.Empty() || box.Min.X <= point.X && point.X < box.Max.X || box.Min.Y <= point.Y && point.Y < box.Max.Y
	})
}
