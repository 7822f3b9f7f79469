package x11

import (
	"image"

	"github.com/jezek/xgb/shape"
	"github.com/jezek/xgb/xproto"

	"guard/internal/desktop"
)

const (
	maxLayers = 256
	// maxShapeBoxes is enough for rounded corners; a finer shape counts as its extent.
	maxShapeBoxes = 48
)

// Layout lists the showing windows, leaving out those that ignore accepts.
func (d *Display) Layout(ignore func(desktop.Window) bool) (desktop.Layout, error) {
	windows, err := d.viewable(func(*xproto.GetWindowAttributesReply) bool { return true })
	layout := desktop.Layout{}
	for _, w := range windows {
		if len(layout) < maxLayers && !ignore(w) {
			layout = append(layout, d.layer(w))
		}
	}
	return layout, err
}

func (d *Display) layer(w desktop.Window) desktop.Layer {
	return desktop.Layer{Top: w.Top, Drawn: d.shapeOf(w, shape.SkBounding), Input: d.shapeOf(w, shape.SkInput)}
}

func (d *Display) shapeOf(w desktop.Window, kind shape.Kind) []image.Rectangle {
	whole := []image.Rectangle{w.Frame}
	if !d.hasShape {
		return whole
	}
	reply, err := shape.GetRectangles(d.conn, xproto.Window(w.Top), kind).Reply()
	if err != nil {
		return whole
	}
	var boxes []image.Rectangle
	var extent image.Rectangle
	for _, r := range reply.Rectangles {
		box := rectangle(r.X, r.Y, r.Width, r.Height).Add(w.Frame.Min)
		boxes, extent = append(boxes, box), extent.Union(box)
	}
	if len(boxes) > maxShapeBoxes {
		return []image.Rectangle{extent}
	}
	return boxes
}
