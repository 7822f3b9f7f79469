//go:build !darwin || cgo

package confirm

import (
	"image/color"
	"strings"
	"unicode"

	"fyne.io/fyne/v2/canvas"
	"golang.org/x/image/font"
	"golang.org/x/image/math/fixed"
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

func (s style) text(text string) *canvas.Text {
	return &canvas.Text{Text: text, TextSize: s.size, Color: s.colour, FontSource: s.face().source}
}

// advance is a character's width on its own. Shaping every trial line with
// Fyne would take longer than all the drawing.
func (s style) advance(r rune) float32 {
	metrics := s.face().metrics
	if glyph, _ := metrics.GlyphIndex(nil, r); glyph != 0 {
		if width, err := metrics.GlyphAdvance(nil, glyph, fixed.Int26_6(s.size*64), font.HintingNone); err == nil {
			return float32(width) / 64
		}
	}
	return s.text(string(r)).MinSize().Width
}

// wrap breaks at spaces, and inside a word that would leave a line half empty.
func (s style) wrap(text string, width float32) []string {
	var lines []string
	for text != "" {
		var used float32
		end, lastSpace := len(text), 0
		for i, r := range text {
			if r == ' ' && used > width/2 {
				lastSpace = i
			}
			if used += s.advance(r); used > width && i > 0 && !unicode.Is(unicode.M, r) {
				if end = i; lastSpace > 0 {
					end = lastSpace
				}
				break
			}
		}
		lines, text = append(lines, text[:end]), strings.TrimLeft(text[end:], " ")
	}
	return lines
}

// fit shortens a phrase's outside text until it takes at most maxLines.
func (s style) fit(words phrase, width float32, maxLines int) []string {
	for limit := maxText; ; limit = limit * 15 / 16 {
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

// squeezed sets one line, smaller if shaping made it wider than wrap reckoned.
func (s style) squeezed(line string, width float32) *canvas.Text {
	text := s.text(line)
	if shaped := text.MinSize().Width; shaped > width+1 {
		text.TextSize *= width / shaped
	}
	return text
}
