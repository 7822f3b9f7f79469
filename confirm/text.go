//go:build !darwin || cgo

package confirm

import (
	"cmp"
	"image/color"
	"strings"
	"unicode"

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
		if used += s.advance(r); used > width && i > 0 && !unicode.Is(unicode.M, r) {
			end := cmp.Or(lastSpace, i)
			return text[:end], text[end:]
		}
	}
	return text, ""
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
