package screenstate

import (
	"fmt"
	"image"
	"strconv"
	"strings"

	"guard/action"
)

// maxSide is the longest side that X11 can describe.
const maxSide = 32767

// Scale relates the screen to the picture of it that an agent is sent, which may be smaller.
// It is the one conversion between those pixels and the real ones.
type Scale struct {
	Real image.Rectangle
	Sent image.Point
}

// Fit shrinks the screen until it is within limit, keeping its shape. It never
// enlarges, and the zero limit leaves the size alone.
func Fit(screen image.Rectangle, limit image.Point) Scale {
	size := screen.Size()
	switch {
	case limit == image.Point{}, size.X <= limit.X && size.Y <= limit.Y:
	case size.X*limit.Y > size.Y*limit.X:
		size = image.Pt(limit.X, (size.Y*limit.X+size.X-1)/size.X)
	default:
		size = image.Pt((size.X*limit.Y+size.Y-1)/size.Y, limit.Y)
	}
	return Scale{screen, size}
}

// ParseSize reads a limit for Fit, such as "1280x800". Its error wraps action.ErrInvalid.
func ParseSize(text string) (image.Point, error) {
	width, height, _ := strings.Cut(strings.ReplaceAll(strings.ToLower(text), "×", "x"), "x")
	x, errX := strconv.Atoi(strings.TrimSpace(width))
	y, errY := strconv.Atoi(strings.TrimSpace(height))
	if errX != nil || errY != nil || min(x, y) < 1 || max(x, y) > maxSide {
		return image.Point{}, action.Invalid("%.40q is not a size such as 1280x800", text)
	}
	return image.Pt(x, y), nil
}

func sizeText(size image.Point) string { return fmt.Sprintf("%dx%d", size.X, size.Y) }

// ToReal gives the screen's pixel for one of the picture. A point outside the
// picture is an error wrapping action.ErrInvalid, never the nearest edge.
func (s Scale) ToReal(p image.Point) (image.Point, error) {
	if !p.In(image.Rectangle{Max: s.Sent}) {
		return image.Point{}, action.Invalid("the point %d,%d is off the screen, which is %s", p.X, p.Y, sizeText(s.Sent))
	}
	return s.enlarge(p), nil
}

// ToRealArea is ToReal for a part of the picture, which may reach its far edges.
func (s Scale) ToRealArea(r image.Rectangle) (image.Rectangle, error) {
	if r.Empty() || !r.In(image.Rectangle{Max: s.Sent}) {
		return image.Rectangle{}, action.Invalid("the region from %d,%d to %d,%d is empty or off the screen, which is %s",
			r.Min.X, r.Min.Y, r.Max.X, r.Max.Y, sizeText(s.Sent))
	}
	return image.Rectangle{s.enlarge(r.Min), s.enlarge(r.Max)}, nil
}

// ToSent gives the picture's pixel that shows one of the screen. It undoes ToReal.
func (s Scale) ToSent(p image.Point) image.Point {
	sent := rescale(p.Sub(s.Real.Min), s.Real.Size(), s.Sent)
	if p.In(s.Real) { // the last pixels would round to just past the picture
		sent = image.Pt(min(sent.X, s.Sent.X-1), min(sent.Y, s.Sent.Y-1))
	}
	return sent
}

func (s Scale) enlarge(p image.Point) image.Point {
	return rescale(p, s.Sent, s.Real.Size()).Add(s.Real.Min)
}

func rescale(p, from, to image.Point) image.Point {
	return image.Pt((2*p.X*to.X+from.X)/(2*from.X), (2*p.Y*to.Y+from.Y)/(2*from.Y))
}
