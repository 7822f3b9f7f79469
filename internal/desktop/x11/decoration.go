package x11

import (
	"image"
	"slices"

	"github.com/jezek/xgb/xproto"

	"guard/action"
	"guard/internal/desktop"
)

// openboxParts names the windows of a title bar, in the order in which Openbox
// makes them, wherever its settings then put them.
var openboxParts = [12]string{6: "Maximize", 7: "Close", 11: "Minimize"}

// openboxCaption is the one that holds the title.
const openboxCaption = 5

// FrameButton knows only Openbox's frames, since no standard describes them.
func (d *Display) FrameButton(w desktop.Window, point image.Point) (button action.Control, onTitle bool) {
	if d.managerName() != "Openbox" {
		return button, false
	}
	// After an error these are 0, which no later request accepts.
	bar, _ := d.childAt(xproto.Window(w.Top), point)
	part, _ := d.childAt(bar, point)
	tree, err := xproto.QueryTree(d.conn, bar).Reply()
	if err != nil || len(tree.Children) != len(openboxParts) {
		return button, false
	}
	box, err := d.bounds(part)
	index := slices.Index(tree.Children, part)
	if err != nil || index < 0 {
		return button, false
	}
	return action.Control{Role: "window decoration", Name: openboxParts[index], Bounds: box}, index == openboxCaption
}
