//go:build !darwin || cgo

package card

import (
	"bytes"
	"cmp"
	"image"
	"image/color"
	"image/draw"
	"io"
	"log"
	"math"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"unicode"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/theme"
	"github.com/go-text/render"
	"github.com/go-text/typesetting/di"
	"github.com/go-text/typesetting/font"
	"github.com/go-text/typesetting/fontscan"
	"github.com/go-text/typesetting/shaping"
	"golang.org/x/image/math/fixed"

	"guard/confirm"
	"guard/internal/safetext"
)

// style is how a run of text is set; sizes are in points.
type style struct {
	face       func() typeface
	size, line float32
	colour     color.Color
}

func (s style) in(colour color.Color) style {
	s.colour = colour
	return s
}

// advance is a character's width on its own. Shaping every trial line would take longer than all the drawing.
func (s style) advance(r rune) float32 {
	face := s.face().ResolveFace(r)
	glyph, _ := face.NominalGlyph(r)
	return face.HorizontalAdvance(glyph) * s.size / float32(face.Upem())
}

// wrap breaks at spaces, and inside a word that would leave a line half empty.
func (s style) wrap(text string, width float32) []string {
	var lines []string
	for text != "" {
		line, rest := s.firstLine(text, width)
		if after, atSpace := strings.CutPrefix(rest, " "); atSpace {
			// Where the line would be the same without the space, only a mark tells "a b" from "ab".
			if unspaced, _ := s.firstLine(line+after, width); unspaced == line && after != "" {
				line += safetext.Space
			}
			rest = after
		}
		lines, text = append(lines, line), rest
	}
	return lines
}

func (s style) firstLine(text string, width float32) (line, rest string) {
	var used float32
	lastSpace := 0
	for i, r := range text {
		if r == ' ' && used > width/2 {
			lastSpace = i
		}
		used += s.advance(r)
		if used > width && i > 0 && !unicode.Is(unicode.M, r) {
			end := cmp.Or(lastSpace, i)
			return text[:end], text[end:]
		}
	}
	return text, ""
}

// fit shortens a phrase's outside text until it takes at most maxLines.
func (s style) fit(words confirm.Phrase, width float32, maxLines int) []string {
	for limit := confirm.MaxText; ; limit = limit * 15 / 16 {
		lines := s.wrap(words(limit), width)
		if len(lines) <= maxLines {
			return lines
		}
		if limit <= 4 {
			return lines[:maxLines]
		}
		if len(lines) > 2*maxLines+1 {
			limit = max(limit*2/3, 5)
		}
	}
}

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
	line := shaping.Input{
		Text: runes, RunEnd: len(runes), Direction: di.DirectionLTR,
		Face: s.face().Face, Size: fixed.I(int(s.size)),
	}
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

// typeface is one of Fyne's bundled fonts.
type typeface struct{ *font.Face }

var (
	regular   = lazyTypeface(theme.DefaultTextFont)
	bold      = lazyTypeface(theme.DefaultTextBoldFont)
	monospace = lazyTypeface(theme.DefaultTextMonospaceFont)
)

func lazyTypeface(bundled func() fyne.Resource) func() typeface {
	return sync.OnceValue(func() typeface {
		face, err := font.ParseTTF(bytes.NewReader(bundled().Content()))
		if err != nil {
			panic(err) // the font is compiled in
		}
		return typeface{face}
	})
}

// ResolveFace gives the font that draws r. It tries the system's last, since scanning them takes 60 ms.
func (t typeface) ResolveFace(r rune) *font.Face {
	switch {
	case has(t.Face, r):
		return t.Face
	case has(regular().Face, r):
		return regular().Face
	case has(monospace().Face, r):
		return monospace().Face
	}
	if fonts := systemFonts(); fonts != nil {
		if face := fonts.ResolveFace(r); face != nil {
			return face
		}
	}
	return t.Face
}

func has(face *font.Face, r rune) bool {
	_, found := face.NominalGlyph(r)
	return found
}

// drawable is false too where a font lists a character and has no ink for it that can be drawn.
func drawable(r rune) bool {
	face := regular().ResolveFace(r)
	glyph, found := face.NominalGlyph(r)
	data := face.GlyphData(glyph)
	outline, isOutline := data.(font.GlyphOutline)
	return found && data != nil && (!isOutline || len(outline.Segments) > 0 || unicode.IsSpace(r))
}

// systemFonts is nil if there are none. The scan fails unless it can write its index, so a user with no home
// gets a throwaway one.
var systemFonts = sync.OnceValue(func() *fontscan.FontMap {
	folder, err := fontCacheFolder()
	if err != nil {
		folder, err = os.MkdirTemp("", "guard-fonts")
		if err != nil {
			return nil
		}
		defer os.RemoveAll(folder)
	}
	fonts := fontscan.NewFontMap(log.New(io.Discard, "", 0))
	if fonts.UseSystemFonts(folder) != nil {
		return nil // the card reports having none
	}
	fonts.SetQuery(fontscan.Query{Families: []string{fontscan.SansSerif}})
	return fonts
})

func fontCacheFolder() (string, error) {
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", err
	}
	folder := filepath.Join(cache, "guard")
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return "", err
	}
	probe, err := os.CreateTemp(folder, "probe")
	if err != nil {
		return "", err
	}
	_ = probe.Close()
	return folder, os.Remove(probe.Name())
}
