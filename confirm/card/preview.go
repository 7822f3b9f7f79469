//go:build !darwin || cgo

package card

import (
	"image"
	"image/color"
	"math"
	"slices"

	"golang.org/x/image/draw"

	"guard/confirm"
)

const (
	// legibleZoom is the least at which a window's ordinary text can be read.
	legibleZoom = 0.7
	cropZoom    = 0.9
)

// preview shows the capture in a well, with the target outlined and dashes round what is not compared.
type preview struct {
	capture image.Image
	// target takes in both ends. Only a drag has a second.
	target  image.Rectangle
	ends    [2]image.Rectangle
	leftOut []image.Rectangle
	well    box
}

func newPreview(request confirm.Request, well box) preview {
	p := preview{capture: request.Capture, ends: [2]image.Rectangle{request.Outline, request.Destination}, well: well}
	p.target = request.Outline.Union(request.Destination)
	for _, part := range request.LeftOut {
		p.leftOut = append(p.leftOut, part.Boxes...)
	}
	return p
}

// crop chooses the part of a window to show in room pixels, and its zoom: the
// whole if that is legible, else the target's surroundings.
func crop(window, target image.Rectangle, room image.Point) (image.Rectangle, float64) {
	zoomToFit := func(area image.Rectangle) float64 {
		return min(1, float64(room.X)/float64(area.Dx()), float64(room.Y)/float64(area.Dy()))
	}
	target = target.Intersect(window)
	if zoom := zoomToFit(window); zoom >= legibleZoom || target.Empty() {
		return window, zoom
	}
	wanted := target.Inset(-room.Y / 6).Intersect(window)
	zoom := min(cropZoom, zoomToFit(wanted))
	size := image.Pt(min(window.Dx(), int(float64(room.X)/zoom)), min(window.Dy(), int(float64(room.Y)/zoom)))
	// As near the window's middle as the target allows, since dialogs open there.
	corner := window.Min.Add(window.Size().Sub(size).Div(2))
	corner.X = min(max(corner.X, wanted.Max.X-size.X), wanted.Min.X)
	corner.Y = min(max(corner.Y, wanted.Max.Y-size.Y), wanted.Min.Y)
	return image.Rectangle{corner, corner.Add(size)}, zoom
}

func (p preview) draw(frame *image.RGBA, scale float32) {
	if p.capture == nil {
		return
	}
	stroke := max(2, int(2.5*scale))
	well, window := p.well.pixels(scale).Inset(2*stroke), p.capture.Bounds()
	source, zoom := crop(window, p.target, well.Size())
	// What is left out must be seen, so if the crop loses any of it the whole window goes beside that.
	if slices.ContainsFunc(p.leftOut, func(box image.Rectangle) bool { return !box.Intersect(window).In(source) }) {
		side := well
		side.Min.X = well.Max.X - well.Dx()/3
		well.Max.X = side.Min.X - 3*stroke
		whole, small := crop(window, image.Rectangle{}, side.Size())
		p.drawPart(frame, side, whole, small, max(1, stroke/2))
		source, zoom = crop(window, p.target, well.Size())
	}
	p.drawPart(frame, well, source, zoom, stroke)
}

// drawPart puts a part of the capture in the middle of well.
func (p preview) drawPart(frame *image.RGBA, well, source image.Rectangle, zoom float64, stroke int) {
	zoomed := func(point image.Point) image.Point {
		point = point.Sub(source.Min)
		return image.Pt(int(math.Round(float64(point.X)*zoom)), int(math.Round(float64(point.Y)*zoom)))
	}
	corner := well.Min.Add(well.Size().Sub(zoomed(source.Max)).Div(2))
	shown := image.Rectangle{corner, corner.Add(zoomed(source.Max))}
	switch {
	case zoom == 1:
		draw.Draw(frame, shown, p.capture, source.Min, draw.Over)
	case zoom > 0.25:
		draw.CatmullRom.Scale(frame, shown, p.capture, source, draw.Over, nil)
	default: // a kernel would read every pixel of a huge window, for a thumbnail
		draw.ApproxBiLinear.Scale(frame, shown, p.capture, source, draw.Over, nil)
	}
	for _, box := range p.leftOut {
		if box = box.Intersect(source); !box.Empty() {
			dashes(frame, image.Rectangle{zoomed(box.Min), zoomed(box.Max)}.Add(corner), stroke)
		}
	}
	for i, colour := range []color.Color{outlineColour, allowColours.resting} {
		if end := p.ends[i].Intersect(source); !end.Empty() {
			ring := image.Rectangle{zoomed(end.Min), zoomed(end.Max)}.Add(corner)
			// White inside a colour shows on any background.
			outline(frame, ring, stroke+stroke/2, color.White)
			outline(frame, ring.Inset(-stroke/2), stroke, colour)
		}
	}
}

// outline draws a band round the outside of area.
func outline(dst *image.RGBA, area image.Rectangle, width int, colour color.Color) {
	outer := area.Inset(-width)
	fill(dst, image.Rect(outer.Min.X, outer.Min.Y, outer.Max.X, area.Min.Y), colour)
	fill(dst, image.Rect(outer.Min.X, area.Max.Y, outer.Max.X, outer.Max.Y), colour)
	fill(dst, image.Rect(outer.Min.X, area.Min.Y, area.Min.X, area.Max.Y), colour)
	fill(dst, image.Rect(area.Max.X, area.Min.Y, outer.Max.X, area.Max.Y), colour)
}

// dashes is outline in amber and black, which shows on any background.
func dashes(dst *image.RGBA, area image.Rectangle, width int) {
	outline(dst, area, width, color.Black)
	outer, dash := area.Inset(-width), 3*width
	for x := outer.Min.X; x < outer.Max.X; x += dash + dash/2 {
		fill(dst, image.Rect(x, outer.Min.Y, min(x+dash, outer.Max.X), area.Min.Y), cautionColour)
		fill(dst, image.Rect(x, area.Max.Y, min(x+dash, outer.Max.X), outer.Max.Y), cautionColour)
	}
	for y := outer.Min.Y; y < outer.Max.Y; y += dash + dash/2 {
		fill(dst, image.Rect(outer.Min.X, y, area.Min.X, min(y+dash, outer.Max.Y)), cautionColour)
		fill(dst, image.Rect(area.Max.X, y, outer.Max.X, min(y+dash, outer.Max.Y)), cautionColour)
	}
}
