package desktop

import (
	"fmt"
	"image"
	"image/color"

	"golang.org/x/image/draw"
)

const lineHeight, margin = 34, 16 // pixels; about what tesseract was trained on

// page is a line as tesseract reads it best: large, black on white, and alone.
type page struct {
	*image.Gray
	source image.Rectangle
}

func (l line) print() page {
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
	p := page{image.NewGray(image.Rectangle{Max: size}.Inset(-margin)), ink.Rect}
	draw.Draw(p, p.Rect, image.White, image.Point{}, draw.Src)
	draw.CatmullRom.Scale(p.Gray, p.Rect.Inset(margin), ink, ink.Rect, draw.Src, nil)
	return p
}

// column gives where a column of the screen is on the page.
func (p page) column(x int) int {
	return margin + (x-p.source.Min.X)*(p.Rect.Dx()-2*margin)/p.source.Dx()
}

// encode gives the page as a PGM file.
func (p page) encode() []byte {
	return append(fmt.Appendf(nil, "P5 %d %d 255\n", p.Rect.Dx(), p.Rect.Dy()), p.Pix...)
}
