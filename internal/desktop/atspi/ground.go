package atspi

import (
	"image"
	"slices"
	"strings"

	"guard/action"
	"guard/internal/desktop"
)

// A container under the point is no proof that nothing is there: toolkits leave
// controls out of the tree, and a script can listen anywhere.

func (r *reader) blankArea(s surface, n *node, point image.Point) desktop.BlankArea {
	// In logical pixels: from a button's corner to its text, and across a wide cell.
	const nearby, across, gridLine = 32, 200, 2
	if n.in(action.Pressables) || n.editable() {
		return desktop.BlankArea{}
	}
	size := func(logical int) int { return scaled(image.Pt(logical, 0), s.scale).X }
	around := func(logical int) image.Rectangle {
		return image.Rectangle{Min: point, Max: point.Add(image.Pt(1, 1))}.Inset(-size(logical))
	}
	r.load(childCount|box, n)
	bounded := first(n.chain(), func(p *node) bool { r.load(box, p); return !p.box.Empty() })
	if bounded == nil {
		return desktop.BlankArea{}
	}
	switch box := s.boxOf(bounded); {
	case n.count == 0 && n.in(action.Rows):
		return desktop.BlankArea{Area: around(across).Intersect(box.Inset(size(gridLine)))}
	case r.toolkit == gtk3 && n.opaque():
		return desktop.BlankArea{Area: around(gridLine).Intersect(box)} // its own hit test found no row
	case n.count == 0 && n.page() != n:
		return desktop.BlankArea{Area: around(across).Intersect(box.Inset(-size(gridLine)))} // it must not stand out
	default:
		return desktop.BlankArea{Area: around(nearby).Intersect(box.Inset(size(gridLine))), Described: r.described(s, n, point)}
	}
}

// described leaves out a node that may hold the point and is not judged as a rival.
func (r *reader) described(s surface, n *node, point image.Point) (boxes []image.Rectangle) {
	if n.count > maxChildrenToMeasure || n.opaque() && r.toolkit == gtk3 {
		return nil
	}
	r.load(children, n)
	r.load(box, n.children...)
	for _, child := range r.showing(n.children) {
		reach := r.reach(s, child)
		unjudged := point.In(reach) && !child.in(action.Pressables) && !child.editable()
		if !unjudged {
			boxes = append(boxes, reach)
		}
		if unjudged || unbounded(child) {
			r.load(childCount, child)
			boxes = append(boxes, r.described(s, child, point)...)
		}
	}
	return boxes
}

// wrapped gives the text, or else the picture, of a container that holds nothing else, and so may be a button made by hand.
func (r *reader) wrapped(n *node) []*node {
	const mostParts = 4
	isWrapper := func(c *node) bool {
		r.load(childCount, c)
		return c.count <= mostParts && (c.in(action.Ornaments) || c.is("paragraph", "heading") || c.in(action.Rows) && c.page() != nil)
	}
	if !isWrapper(n) {
		return nil
	}
	parts := r.walk(n, isWrapper)[1:]
	if slices.ContainsFunc(parts, func(c *node) bool { return !isWrapper(c) }) {
		return nil
	}
	r.load(labels, parts...)
	texts := filter(parts, func(c *node) bool { return c.in(action.Captions) && strings.TrimSpace(c.name) != "" })
	if len(texts) > 0 {
		return texts
	}
	return filter(parts, inGroup(action.Pictures))
}
