package atspi

import (
	"image"

	"guard/internal/desktop"
)

// matchPopup finds the menu or list that a popup shows. It may be a top-level
// of its own or hang beneath the item that opened it, so it is found by the
// space that it fills.
func (r *reader) matchPopup(tops []*node, popup desktop.Window, owner projection) (surface, bool) {
	var best *node
	bestArea := popup.Visible.Dx() * popup.Visible.Dy() / 3
	for _, top := range tops {
		nodes := r.walk(top, outsidePages)
		containers := filter(nodes, func(n *node) bool { return n == top || n.is("menu", "popup menu", "list", "list box") })
		if r.toolkit == browser {
			// The popup of a page's list is an empty top-level; its items stay in the page.
			containers = filter(containers, func(n *node) bool { return len(n.children) > 0 })
			for _, focused := range r.searchFocused(top) {
				if list := focused.enclosing("menu"); list != nil && list.page() != nil {
					r.load(children, list)
					containers = append(containers, list)
				}
			}
		}
		r.load(box, containers...)
		for _, container := range containers {
			filled := owner.toScreen(container.box)
			if container.is("menu") {
				// A GTK submenu has the box of the item that opens it.
				filled = r.span(r.showing(container.children), owner)
			}
			if container.page() != nil && filled.Min.In(popup.Bounds) {
				// A page's options are only as wide as their text.
				filled.Max.X = max(filled.Max.X, popup.Bounds.Max.X)
			}
			// A long menu scrolls, so only its width has to fit.
			inside := filled.Intersect(popup.Bounds)
			fits := filled.Dx() <= inside.Dx()+sizeSlack && (container != top || filled.Dy() <= inside.Dy()+sizeSlack)
			if area := inside.Dx() * inside.Dy(); fits && area > bestArea {
				best, bestArea = container, area
			}
		}
	}
	return surface{best, owner}, best != nil
}

func (r *reader) span(nodes []*node, p projection) image.Rectangle {
	r.load(box, nodes...)
	var all image.Rectangle
	for _, n := range nodes {
		all = all.Union(p.boxOf(n))
	}
	return all
}
