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
	chain := n.chain()
	r.load(box, chain...)
	content := first(chain, func(c *node) bool {
		p := c.parent
		overflows := p != nil && p.parent != nil && !unbounded(p) && (c.box.Dy() > p.box.Dy() || c.box.Dx() > p.box.Dx())
		return c.is("viewport") || overflows
	})
	if content == nil {
		return nil
	}
	turns := func(c *node) bool { return c.in(action.Values) || c.is("combo box") }
	found := filter(r.descend(content, func(level []*node) []*node {
		r.load(state|role, level...)
		return filter(level, withState(stateVisible))
	}, func(c *node) bool { return !turns(c) }), turns)
	r.load(box, found...)
	// GTK 3 gives no place for what is out of view.
	return filter(found, func(c *node) bool {
		box := r.reach(s, c)
		return box.Empty() || box.Min.X <= point.X && point.X < box.Max.X || box.Min.Y <= point.Y && point.Y < box.Max.Y
	})
}
