//go:build !darwin || cgo

package confirm

import (
	"strings"
	"unicode"

	"guard/internal/safetext"
)

const (
	maxText = 400 // characters of one outside text
	// maxMarks on one letter is enough for Thai and Devanagari.
	maxMarks = 3
)

// cleaner makes outside text fit to draw.
type cleaner struct {
	// lacksFont is set once a character has had to be replaced.
	lacksFont bool
}

func (c *cleaner) clean(text string) string {
	marks := 0
	return strings.Map(func(r rune) rune {
		if marks++; !unicode.Is(unicode.M, r) {
			marks = 0
		}
		switch {
		case marks > maxMarks, unicode.In(r, unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point):
			return -1
		case !drawable(r):
			c.lacksFont = true
			return unicode.ReplacementChar
		}
		return r
	}, safetext.Line(text, maxText))
}
