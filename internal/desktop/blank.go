package desktop

import (
	"context"
	"image"
	"slices"
)

// isBlank reports whether nothing is drawn near the point but what the application has described.
func (s *scene) isBlank(ctx context.Context) bool {
	// shade lets a gradient or a faint pattern pass, and no border or letter.
	const shade = 12
	area := s.BlankArea.Area.Intersect(s.receiver().Bounds)
	if area.Empty() || s.awaitNotices(ctx) != nil {
		return false
	}
	// The point may be on the container's very edge.
	at := s.action.At
	picture, err := s.desktop.display.Image(area.Union(image.Rectangle{Min: at, Max: at.Add(image.Pt(1, 1))}))
	if err != nil {
		return false
	}
	plain := picture.RGBAAt(at.X, at.Y)
	apart := func(a, b uint8) bool { return max(a, b)-min(a, b) > shade }
	for y := area.Min.Y; y < area.Max.Y; y++ {
		for x := area.Min.X; x < area.Max.X; x++ {
			c := picture.RGBAAt(x, y)
			drawn := apart(c.R, plain.R) || apart(c.G, plain.G) || apart(c.B, plain.B)
			if drawn && !slices.ContainsFunc(s.BlankArea.Described, image.Pt(x, y).In) {
				return false
			}
		}
	}
	return true
}
