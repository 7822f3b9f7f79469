package desktop

import (
	"fmt"
	"image"
	"image/color"
	"slices"

	"golang.org/x/image/draw"
)

const (
	// faceTolerance is how far a colour may be from a face's and still be part of it, as in a gradient.
	faceTolerance = 40
	// nearMiss is how far from a text, in pixels, a point on an open background may be.
	nearMiss                  = 10
	shortestText, tallestText = 5, 90 // pixels
)

// textLine is one line of text on a face of one colour.
type textLine struct {
	picture *image.RGBA
	face    color.RGBA
	bounds  image.Rectangle
}

// findLine takes the plain face under the point, such as a button's, and the marks that it encloses.
// That leaves out borders and neighbours, and works for light on dark as for dark on light.
func findLine(picture *image.RGBA, point image.Point) (textLine, bool) {
	nearby := image.Rect(-16, -8, 17, 9).Add(point).Intersect(picture.Rect)
	if !point.In(nearby) {
		return textLine{}, false
	}
	l := textLine{picture: picture, face: commonest(nearby, picture.RGBAAt)}
	plain := newRegions(picture.Rect, func(x, y int) bool { return l.contrast(x, y) <= faceTolerance })
	// The point itself may be on a letter, or inside one.
	face := commonest(nearby, plain.at)
	marks := newRegions(picture.Rect, func(x, y int) bool { return plain.at(x, y) != face })
	faceBox := plain.boxes[face]
	glyphs := slices.DeleteFunc(marks.boxes[1:], func(box image.Rectangle) bool {
		return !box.Inset(-1).In(faceBox) || box.Dy() > tallestText
	})
	glyphs, inBevel := withoutBevels(glyphs, point)
	if len(glyphs) == 0 {
		return textLine{}, false
	}
	l.bounds = slices.MinFunc(glyphs, func(a, b image.Rectangle) int { return distance(point, a) - distance(point, b) })
	isButton := inBevel || faceBox.Inset(-1).In(picture.Rect)
	if !isButton && distance(point, l.bounds) > nearMiss {
		return textLine{}, false
	}
	l.bounds = extendLine(l.bounds, glyphs)
	return l, l.bounds.Dy() >= shortestText
}

// withoutBevels allows for a button whose face is the window's own colour and whose edge is open, as Tk's is.
// Its shadow is a mark with room round the letters in it. If one holds the point, only its letters are kept.
func withoutBevels(marks []image.Rectangle, point image.Point) (glyphs []image.Rectangle, inBevel bool) {
	const room = 3
	var button image.Rectangle
	for _, mark := range marks {
		isLetter := func(inner image.Rectangle) bool { return inner.Dy() >= shortestText && inner.Inset(-room).In(mark) }
		if !slices.ContainsFunc(marks, isLetter) {
			glyphs = append(glyphs, mark)
		} else if point.In(mark.Inset(-room)) && (!inBevel || mark.In(button)) {
			button, inBevel = mark, true
		}
	}
	return slices.DeleteFunc(glyphs, func(glyph image.Rectangle) bool { return inBevel && !glyph.In(button) }), inBevel
}

// extendLine adds the glyphs on the same line, up to a gap wider than a space.
func extendLine(bounds image.Rectangle, glyphs []image.Rectangle) image.Rectangle {
	for before := (image.Rectangle{}); bounds != before; {
		before = bounds
		space := max(11, bounds.Dy()*5/4)
		reach := image.Rect(bounds.Min.X-space, bounds.Min.Y, bounds.Max.X+space, bounds.Max.Y)
		for _, glyph := range glyphs {
			if glyph.Overlaps(reach) && glyph.Dy() <= max(12, 2*before.Dy()) {
				bounds = bounds.Union(glyph)
			}
		}
	}
	return bounds
}

func (l textLine) contrast(x, y int) int {
	c := l.picture.RGBAAt(x, y)
	gap := func(a, b uint8) int { return int(max(a, b) - min(a, b)) }
	// Weighted as the eye does, which also evens out the fringes of subpixel smoothing.
	return (3*gap(c.R, l.face.R) + 6*gap(c.G, l.face.G) + gap(c.B, l.face.B)) / 10
}

func distance(p image.Point, box image.Rectangle) int {
	return max(box.Min.X-p.X, p.X-box.Max.X, 0) + max(box.Min.Y-p.Y, p.Y-box.Max.Y, 0)
}

// commonest gives the value that fills most of an area, leaving out the zero value.
func commonest[T comparable](area image.Rectangle, at func(x, y int) T) T {
	var best, zero T
	counts := map[T]int{}
	for y := area.Min.Y; y < area.Max.Y; y++ {
		for x := area.Min.X; x < area.Max.X; x++ {
			if value := at(x, y); value != zero {
				if counts[value]++; counts[value] > counts[best] {
					best = value
				}
			}
		}
	}
	return best
}

// regions numbers the connected parts of a set of pixels, from 1.
type regions struct {
	area    image.Rectangle
	numbers []int32
	boxes   []image.Rectangle
}

func newRegions(area image.Rectangle, member func(x, y int) bool) *regions {
	r := &regions{area: area, numbers: make([]int32, area.Dx()*area.Dy()), boxes: make([]image.Rectangle, 1)}
	var pending []image.Point
	visit := func(p image.Point) {
		if p.In(area) && r.at(p.X, p.Y) == 0 && member(p.X, p.Y) {
			r.numbers[r.index(p.X, p.Y)] = int32(len(r.boxes))
			pending = append(pending, p)
		}
	}
	for i := range r.numbers {
		var box image.Rectangle
		for visit(area.Min.Add(image.Pt(i%area.Dx(), i/area.Dx()))); len(pending) > 0; {
			p := pending[len(pending)-1]
			pending = pending[:len(pending)-1]
			box = box.Union(image.Rect(p.X, p.Y, p.X+1, p.Y+1))
			for _, step := range [...]image.Point{{1, 0}, {-1, 0}, {0, 1}, {0, -1}} {
				visit(p.Add(step))
			}
		}
		if !box.Empty() {
			r.boxes = append(r.boxes, box)
		}
	}
	return r
}

func (r *regions) index(x, y int) int { return (y-r.area.Min.Y)*r.area.Dx() + x - r.area.Min.X }

func (r *regions) at(x, y int) int32 { return r.numbers[r.index(x, y)] }

const lineHeight, pageMargin = 34, 16 // pixels; about what tesseract was trained on

// ocrPage is a line as tesseract reads it best: large, black on white, and alone.
type ocrPage struct {
	*image.Gray
	source image.Rectangle
}

func (l textLine) print() ocrPage {
	source := l.bounds.Inset(-1)
	strongest := 1
	ink := image.NewGray(source.Inset(-2))
	each := func(do func(x, y int)) {
		for y := source.Min.Y; y < source.Max.Y; y++ {
			for x := source.Min.X; x < source.Max.X; x++ {
				do(x, y)
			}
		}
	}
	draw.Draw(ink, ink.Rect, image.White, image.Point{}, draw.Src)
	each(func(x, y int) { strongest = max(strongest, l.contrast(x, y)) })
	each(func(x, y int) { ink.SetGray(x, y, color.Gray{Y: uint8(255 - 255*l.contrast(x, y)/strongest)}) })

	size := ink.Rect.Size().Mul(lineHeight).Div(l.bounds.Dy())
	p := ocrPage{image.NewGray(image.Rectangle{Max: size}.Inset(-pageMargin)), ink.Rect}
	draw.Draw(p, p.Rect, image.White, image.Point{}, draw.Src)
	draw.CatmullRom.Scale(p.Gray, p.Rect.Inset(pageMargin), ink, ink.Rect, draw.Src, nil)
	return p
}

// column gives where a column of the screen is on the page.
func (p ocrPage) column(x int) int {
	return pageMargin + (x-p.source.Min.X)*(p.Rect.Dx()-2*pageMargin)/p.source.Dx()
}

// encode gives the page as a PGM file.
func (p ocrPage) encode() []byte {
	return append(fmt.Appendf(nil, "P5 %d %d 255\n", p.Rect.Dx(), p.Rect.Dy()), p.Pix...)
}
