package atspi

import (
	"fmt"
	"image"
	"math"
	"slices"
	"strings"

	"guard/internal/desktop"
)

// sizeSlack, in logical pixels, allows for borders that toolkits leave out of a window's size.
const sizeSlack = 12

// surface is the part of an application's tree that one window shows.
type surface struct {
	root *node
	projection
}

// projection maps a toolkit's coordinates, which may be logical or relative
// to the window, to device pixels of the screen.
type projection struct {
	scale  float64
	offset image.Point
	// mixed is Chromium's way: its own controls are in logical pixels, but its
	// pages and its hit test are in device pixels.
	mixed bool
}

// boxOf is a node's box on the screen.
func (p projection) boxOf(n *node) image.Rectangle {
	if p.mixed && n.page() != nil {
		return n.box
	}
	return p.toScreen(n.box)
}

func (p projection) toScreen(box image.Rectangle) image.Rectangle {
	if box.Empty() {
		return image.Rectangle{}
	}
	return image.Rectangle{Min: scaled(box.Min, p.scale), Max: scaled(box.Max, p.scale)}.Add(p.offset)
}

// toToolkit gives a point as the toolkit's hit test takes it.
func (p projection) toToolkit(point image.Point) image.Point {
	if p.mixed {
		return point
	}
	point = point.Sub(p.offset)
	return image.Pt(int(math.Floor(float64(point.X)/p.scale)), int(math.Floor(float64(point.Y)/p.scale)))
}

func scaled(point image.Point, scale float64) image.Point {
	return image.Pt(int(math.Round(float64(point.X)*scale)), int(math.Round(float64(point.Y)*scale)))
}

func manhattan(point image.Point) int { return max(point.X, -point.X) + max(point.Y, -point.Y) }

// project finds the scale at which a toolkit's box for a window is one of the
// window's rectangles. Nothing in AT-SPI states the scale, so it is measured.
func project(box image.Rectangle, w desktop.Window) (projection, bool) {
	var best projection
	bestMisfit := math.MaxInt
	if box.Empty() {
		return best, false
	}
	for _, area := range []image.Rectangle{w.Bounds, w.Frame, w.Visible} {
		scale := max(1, math.Round(4*float64(area.Dx())/float64(box.Dx()))/4)
		gap := area.Size().Sub(scaled(box.Size(), scale))
		if slack := int(sizeSlack * scale); !gap.In(image.Rect(-slack, -slack, slack+1, slack+1)) || manhattan(gap) >= bestMisfit {
			continue
		}
		best = projection{scale: scale, offset: area.Min.Add(gap.Div(2)).Sub(scaled(box.Min, scale))}
		bestMisfit = manhattan(gap)
	}
	// A remainder this small is rounding, not an origin.
	if best.scale > 1 && manhattan(best.offset) <= int(2*best.scale) {
		best.offset = image.Point{}
	}
	return best, bestMisfit != math.MaxInt
}

// matchWindow finds the one top-level node that is the window.
func (r *reader) matchWindow(tops []*node, w desktop.Window, focused bool) (surface, bool) {
	r.load(box|labels, tops...)
	var candidates []surface
	for _, top := range tops {
		if p, ok := project(top.box, w); ok {
			p.mixed = r.toolkit == browser
			candidates = append(candidates, surface{top, p})
		}
	}
	for _, agrees := range []func(surface) bool{
		func(s surface) bool { return s.root.name == w.Title },
		func(s surface) bool { return s.offset == image.Point{} },
		func(s surface) bool { return s.root.has(stateActive) == focused },
	} {
		if slices.ContainsFunc(candidates, agrees) {
			candidates = slices.DeleteFunc(candidates, func(s surface) bool { return !agrees(s) })
		}
	}
	if len(candidates) != 1 {
		return surface{}, false
	}
	return r.pastBorder(candidates[0]), true
}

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

// toolkit selects among the ways in which implementations of AT-SPI differ.
type toolkit int

const (
	plainToolkit toolkit = iota
	// gtk3 is plain, and known well enough for some shortcuts.
	gtk3
	// gtk4 gives bounds relative to the window and misplaces a control's padding,
	// and marks controls visible but never showing.
	gtk4
	// qt is plain, but uses one role in a sense of its own.
	qt
	// browser has trees too large to walk, and answers hit tests from a cache
	// while it asks the page.
	browser
)

func toolkitOf(name, version string) toolkit {
	switch name = strings.ToLower(name); {
	case name == "gtk" && strings.HasPrefix(version, "3."):
		return gtk3
	case name == "gtk" && !strings.HasPrefix(version, "2."):
		return gtk4
	case name == "qt":
		return qt
	case name == "chromium" || name == "gecko":
		return browser
	default:
		return plainToolkit
	}
}

// picks is true of the versions of GTK 4 whose hit test is the one that delivers
// a click. Later ones compare boxes, and name rows that are scrolled out of view.
func (t toolkit) picks(version string) bool {
	var minor int
	_, err := fmt.Sscanf(version, "4.%d", &minor)
	return t == gtk4 && err == nil && minor <= 12
}

// coordinates is the AT-SPI coordinate type that the toolkit gets right.
func (t toolkit) coordinates() uint32 {
	const screen, window = 0, 1
	if t == gtk4 {
		return window
	}
	return screen
}

func (t toolkit) showing() states {
	if t == gtk4 {
		return stateVisible
	}
	return stateShowing
}
