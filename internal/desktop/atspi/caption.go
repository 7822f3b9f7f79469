package atspi

import (
	"image"
	"math"
	"strings"

	"guard/action"
)

// captionOf gives the label that is tied to a control or, failing that, stands just before it.
func (r *reader) captionOf(n *node) string {
	const mostLevels, longestCaption = 3, 100
	if n.page() != nil {
		if text := r.labelText(n); text != "" {
			return text
		}
		if own := r.shown([]*node{n.parent}); len(own) > 0 && len(own[0]) <= longestCaption {
			return own[0]
		}
	}
	tied := r.related(n, labelledBy)
	outer := n.ancestors()
	for _, parent := range outer[:min(len(outer), mostLevels)] {
		if len(tied) == 0 {
			tied = r.labelsBefore(n, parent)
		}
	}
	r.load(state|role, tied...)
	return strings.Join(r.names(tied), " ")
}

// labelsBefore goes by place, on the left or else above, since a grid lists its children in any order.
func (r *reader) labelsBefore(n, parent *node) []*node {
	const gap = 40
	if r.load(childCount, parent); parent.opaque() || parent.count > maxChildrenToMeasure || n.box.Empty() {
		return nil
	}
	r.load(children, parent)
	r.load(box, parent.children...)
	left := image.Rect(math.MinInt16, n.box.Min.Y, n.box.Min.X, n.box.Max.Y)
	above := image.Rect(n.box.Min.X, n.box.Min.Y-gap, n.box.Max.X, n.box.Min.Y)
	for _, place := range []image.Rectangle{left, above} {
		there := r.showing(filter(parent.children, func(c *node) bool { return c.box.Overlaps(place) }))
		if found := filter(there, inGroup(action.Captions)); len(found) > 0 {
			return found
		}
	}
	return nil
}

// AT-SPI's numbers for relations.
const labelledBy, memberOf = 2, 5

type relation struct {
	Kind    uint32
	Targets []ref
}

func (r *reader) related(n *node, kind uint32) (others []*node) {
	var relations []relation
	r.call(n.ref, "Accessible.GetRelationSet", &relations)
	r.wait()
	for _, tie := range relations {
		if tie.Kind == kind {
			others = append(others, r.nodesAt(tie.Targets)...)
		}
	}
	return others
}
