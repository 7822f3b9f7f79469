package x11

import (
	"image"
	"slices"

	"github.com/jezek/xgb/xproto"
)

// Part is a piece of the window manager's title bar.
type Part string

// The parts.
const (
	Caption        Part = "Caption"
	MaximizeButton Part = "Maximize"
	CloseButton    Part = "Close"
	MinimizeButton Part = "Minimize"
)

// openboxParts are the windows of a title bar, in the order in which Openbox
// makes them, wherever its settings then put them.
var openboxParts = [12]Part{5: Caption, 6: MaximizeButton, 7: CloseButton, 11: MinimizeButton}

// PartAt names the part of a window's frame at a point, and gives its box. No
// standard describes frames, so it is empty for window managers other than Openbox.
func (d *Display) PartAt(w Window, point image.Point) (Part, image.Rectangle) {
	if string(d.property(d.manager(), "_NET_WM_NAME")) != "Openbox" {
		return "", image.Rectangle{}
	}
	// After an error these are 0, which no later request accepts.
	bar, _ := d.childAt(xproto.Window(w.Top), point)
	part, _ := d.childAt(bar, point)
	tree, err := xproto.QueryTree(d.conn, bar).Reply()
	if err != nil || len(tree.Children) != len(openboxParts) || part == 0 {
		return "", image.Rectangle{}
	}
	box, err := d.bounds(part)
	if index := slices.Index(tree.Children, part); err == nil && index >= 0 {
		return openboxParts[index], box
	}
	return "", image.Rectangle{}
}
