package agentdesktop

import (
	"bytes"
	"context"
	"errors"
	"image"
	"image/png"

	"guard/screenstate"
)

// maxPixels, a little over two 8K displays, bounds what is decoded.
const maxPixels = 80 << 20

// picture is a capture whose bounds are screen points times scale.
type picture struct {
	*image.RGBA
	scale float64
}

func (p picture) pixelsOf(points image.Rectangle) image.Rectangle {
	at := func(point int) int { return round(float64(point) * p.scale) }
	return image.Rect(at(points.Min.X), at(points.Min.Y), at(points.Max.X), at(points.Max.Y))
}

// screenshot takes the image as base64, so that guard puts no pixels on disk.
func (r reader) screenshot(ctx context.Context, flags ...string) (picture, error) {
	var shot struct {
		Data  []byte
		Scale float64 `json:"scale_factor"`
	}
	if err := r.program.query(ctx, r.command("screenshot", flags...), &shot); err != nil {
		return picture{}, err
	}
	size, err := png.DecodeConfig(bytes.NewReader(shot.Data))
	if err != nil || size.Width*size.Height > maxPixels || shot.Scale <= 0 {
		return picture{}, errors.New("the real agent-desktop gave a screenshot that cannot be used")
	}
	decoded, err := png.Decode(bytes.NewReader(shot.Data))
	if err != nil {
		return picture{}, err
	}
	return picture{screenstate.CopyTo(image.Point{}, decoded, decoded.Bounds()), shot.Scale}, nil
}

// windowPicture leaves out the shadow, which the program includes and which shrinks when the window loses the focus.
func (r reader) windowPicture(ctx context.Context, w window) (picture, error) {
	shot, err := r.screenshot(ctx, "window-id", w.ID)
	if err != nil {
		return picture{}, err
	}
	place, area := shot.pixelsOf(w.Bounds.rectangle()), shot.Rect
	if solid := opaqueArea(shot.RGBA); area.Size() != place.Size() && !solid.Empty() {
		area = solid
	}
	return picture{screenstate.CopyTo(place.Min, shot.RGBA, area), shot.scale}, nil
}

func (s *scene) screenPicture(ctx context.Context) (picture, error) {
	if s.desktop.screen != nil {
		if screen, err := s.desktop.screen(ctx); err == nil && screen != nil {
			return picture{screen, 1}, nil
		}
	}
	return s.reader.screenshot(ctx, "screen", "0")
}

func opaqueArea(img *image.RGBA) (area image.Rectangle) {
	for y := img.Rect.Min.Y; y < img.Rect.Max.Y; y++ {
		left, right := img.Rect.Min.X, img.Rect.Max.X
		for left < right && img.RGBAAt(left, y).A != 0xff {
			left++
		}
		for left < right && img.RGBAAt(right-1, y).A != 0xff {
			right--
		}
		area = area.Union(image.Rect(left, y, right, y+1))
	}
	return area
}
