package atspi

import "image"

// No toolkit's box is exactly where its control takes a click. This file bounds the error.

// widestPadding, in logical pixels, is the most that is taken for padding and not for empty room.
const widestPadding = 48

// reach is the part of the screen in which a node may take a click.
func (r *reader) reach(s surface, n *node) image.Rectangle {
	if n.box.Empty() {
		return image.Rectangle{}
	}
	var before, after image.Point
	switch {
	case r.picks:
		before, after = image.Pt(18, 12), image.Pt(18, 12) // the box leaves the padding out
	case r.toolkit == gtk4:
		// Some versions start a box after its own padding, and others before that of all its ancestors.
		before = r.padding(n)
		for _, outer := range filter(n.ancestors(), func(p *node) bool { return p.parent != nil }) {
			after = after.Add(r.padding(outer))
		}
	}
	box := s.boxOf(n)
	rounding := scaled(image.Pt(1, 1), s.scale)
	before, after = scaled(before, s.scale).Add(rounding), scaled(after, s.scale).Add(rounding)
	return image.Rectangle{Min: box.Min.Sub(before), Max: box.Max.Add(after)}
}

// padding estimates a GTK 4 node's on one side, by the room that its children leave at the far sides.
func (r *reader) padding(n *node) image.Point {
	if n.loaded&(box|children) != box|children || n.box.Empty() {
		return image.Point{}
	}
	if n.padding == nil {
		var content image.Rectangle
		r.load(box, n.children...)
		for _, child := range n.children {
			content = content.Union(child.box)
		}
		n.padding = new(paddingAround(content, n.box, n.has(stateFocusable)))
	}
	return *n.padding
}

func paddingAround(content, box image.Rectangle, isControl bool) image.Point {
	const usual, widestOnOneAxis = 12, 20
	if content.Empty() && isControl {
		return image.Pt(usual, usual)
	} else if content.Empty() {
		return image.Point{}
	}
	// Margins and centring leave the same room on both sides; padding seems to be all on the far one.
	half := func(near, far int) int {
		if near < -2 || far < 0 { // a title bar overlaps the border by a pixel
			return 0
		} else if far < near {
			return min(far/2, usual)
		}
		return (far - near) / 2
	}
	near, far := content.Min.Sub(box.Min), box.Max.Sub(content.Max)
	x, y := half(near.X, far.X), half(near.Y, far.Y)
	// Much room along one axis is only unused, and then the other axis is the better guide.
	both := min(x, y)
	if both > widestPadding {
		both = usual
	}
	if x > widestOnOneAxis {
		x = both
	}
	if y > widestOnOneAxis {
		y = both
	}
	return image.Pt(x, y)
}

// pastBorder allows for GTK 4 counting from inside a window's border, and giving its size with the border.
func (r *reader) pastBorder(s surface) surface {
	if r.toolkit == gtk4 && !r.picks {
		r.load(children, s.root)
		s.offset = s.offset.Add(scaled(r.padding(s.root), s.scale))
	}
	return s
}

// probes gives a point and those next to it, any of which a toolkit may take it for once it has scaled it.
func (s surface) probes(point image.Point) []image.Point {
	at := s.toToolkit(point)
	if s.scale == 1 {
		return []image.Point{at}
	}
	return []image.Point{at, at.Add(image.Pt(1, 1)), at.Add(image.Pt(1, 0)), at.Add(image.Pt(0, 1))}
}
