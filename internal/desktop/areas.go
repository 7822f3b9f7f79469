package desktop

import (
	"image"
	"slices"
)

// This file says which pixels an approval binds.

// pointReach is how much round a step's point is compared whatever else is left out.
const pointReach = 24

// bound lists the windows whose Visible is bound: the target's, its owner, and where a drag ends.
func (s *scene) bound(p Place) []Window {
	if p.Window.Kind == NoWindow {
		return nil
	}
	windows := append(slices.Clone(p.Popups), p.Window)
	// The point's own pixels count, also where a program declares less than it draws. The Shell's whole frame would have its clock.
	if w := p.receiver(); s.action.Op.Points() && (!s.action.At.In(w.Bounds) || p.Pick == nil && !s.action.At.In(w.Visible)) {
		windows[0] = Window{Bounds: w.Frame, Visible: w.Frame}
	}
	if owner, ok := OwnerOf(s.desktop.display, p.Window); ok {
		windows = append(windows, owner)
	}
	if s.drop != nil && s.drop.Window.Kind != NoWindow && s.drop.Window.ID != p.Window.ID {
		windows = append(windows, s.drop.Window)
	}
	return windows
}

func (s *scene) areas(p Place) (areas []image.Rectangle) {
	for _, w := range s.bound(p) {
		areas = append(areas, w.Visible)
	}
	return areas
}

// cornerCut is the boxes, from a corner, that cover what a radius of 15 cuts off.
var cornerCut = []image.Point{{12, 2}, {8, 5}, {5, 8}, {2, 12}}

// corners lists what windows with a shadow of their own may round off, where that shadow and whatever is behind it show.
// It keeps clear of the other windows, and of the step's points.
func (s *scene) corners(windows []Window) (cuts []image.Rectangle) {
	for i, w := range windows {
		if w.Visible == w.Bounds {
			continue
		}
		kept := []image.Rectangle{aroundPoint(s.action.At), aroundPoint(s.action.To)}
		for _, other := range slices.Concat(windows[:i], windows[i+1:]) {
			kept = append(kept, other.Visible)
		}
		for _, size := range cornerCut {
			for _, x := range []int{w.Visible.Min.X, w.Visible.Max.X - size.X} {
				for _, y := range []int{w.Visible.Min.Y, w.Visible.Max.Y - size.Y} {
					if cut := image.Rect(x, y, x+size.X, y+size.Y); !slices.ContainsFunc(kept, cut.Overlaps) {
						cuts = append(cuts, cut)
					}
				}
			}
		}
	}
	return cuts
}

func aroundPoint(p image.Point) image.Rectangle {
	return image.Rectangle{Min: p, Max: p}.Inset(-pointReach)
}
