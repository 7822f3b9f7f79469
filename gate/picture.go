package gate

import (
	"image"
	"image/color"
	"image/draw"
)

// collage puts a menu or dialog together with its owner, which shows what it is about.
func collage(windows []*image.RGBA) image.Image {
	if len(windows) == 1 {
		return windows[0]
	}
	var area image.Rectangle
	for _, window := range windows {
		area = area.Union(window.Rect)
	}
	picture := image.NewRGBA(area)
	draw.Draw(picture, area, image.NewUniform(color.Gray{Y: 0x80}), image.Point{}, draw.Src)
	for _, window := range windows {
		draw.Draw(picture, window.Rect, window, window.Rect.Min, draw.Src)
	}
	return picture
}

// around marks a point whose control is not known.
func around(point image.Point) image.Rectangle {
	return image.Rectangle{Min: point, Max: point}.Inset(-12)
}
