//go:build !darwin || cgo

package confirm

import (
	"image"
	"image/draw"
	"math"

	"github.com/go-text/render"
	"github.com/go-text/typesetting/di"
	"github.com/go-text/typesetting/shaping"
	"golang.org/x/image/math/fixed"
)

// letters are one shaped line. They are drawn with Fyne's text engine but not as a canvas.Text, which
// is cut off at its font's nominal height, and so loses an underscore or a capital's accent.
type letters struct {
	style
	text  string
	runs  []shaping.Output
	width float32
	at    box
}

var (
	shaper    shaping.HarfbuzzShaper
	segmenter shaping.Segmenter
)

func (s style) text(text string) letters {
	l, runes := letters{style: s, text: text}, []rune(text)
	line := shaping.Input{Text: runes, RunEnd: len(runes), Direction: di.DirectionLTR, Face: s.face().Face, Size: fixed.I(int(s.size))}
	for _, run := range segmenter.Split(line, s.face()) {
		shaped := shaper.Shape(run)
		l.runs, l.width = append(l.runs, shaped), l.width+float32(shaped.Advance)/64
	}
	return l
}

// draw centres the line on its box's height, smaller if shaping made it wider than the box.
func (l letters) draw(dst *image.RGBA, scale float32) {
	area := l.at.inset(-l.size).pixels(scale).Intersect(dst.Rect) // ink may stand well outside the line
	if area.Empty() {
		return
	}
	pen := render.Renderer{FontSize: l.size, PixScale: scale, Color: l.colour}
	if l.width > l.at.w+1 {
		pen.PixScale *= l.at.w / l.width
	}
	const halfCapital = 0.38 // of the size
	x, baseline := l.at.x*scale, math.Round(float64((l.at.y+l.at.h/2+halfCapital*l.size)*scale))
	for _, run := range l.runs {
		width := float32(run.Advance) / 64 * pen.PixScale
		reach := l.size * scale
		part := image.Rect(int(x-reach), area.Min.Y, int(x+width+reach), area.Max.Y).Intersect(area)
		if !part.Empty() {
			ink := image.NewRGBA(image.Rectangle{Max: part.Size()})
			pen.DrawShapedRunAt(run, ink, int(x+0.5)-part.Min.X, int(baseline)-part.Min.Y)
			draw.Draw(dst, part, ink, image.Point{}, draw.Over)
		}
		x += width
	}
}
