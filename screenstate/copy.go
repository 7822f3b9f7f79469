package screenstate

import (
	"image"
	"image/draw"
)

// Copy gives an area of a picture in memory of its own, at the same coordinates.
func Copy(source image.Image, area image.Rectangle) *image.RGBA {
	return CopyTo(area.Min, source, area)
}

// CopyTo is Copy with the area's top left moved to corner.
func CopyTo(corner image.Point, source image.Image, area image.Rectangle) *image.RGBA {
	copied := image.NewRGBA(area.Sub(area.Min).Add(corner))
	draw.Draw(copied, copied.Rect, source, area.Min, draw.Src)
	return copied
}
