package confirm

import (
	"strings"

	"guard/internal/safetext"
)

const (
	maxText = 400 // characters of one outside text
	// maxWhole bounds a text that is never shortened on purpose.
	maxWhole = 16 * maxText
)

// cleaner makes outside text fit to draw, so that different texts look different.
type cleaner struct {
	drawable func(rune) bool
	// lacksFont is set once a character has been spelt out for want of a font.
	lacksFont bool
}

func (c *cleaner) clean(text string) string {
	return safetext.Shorten(c.whole(safetext.Shorten(text, maxText)), maxText)
}

// whole is clean for a text that is bounded already.
func (c *cleaner) whole(text string) string {
	return safetext.Name(safetext.Shorten(text, maxWhole), func(r rune) bool {
		drawable := c.drawable(r)
		c.lacksFont = c.lacksFont || !drawable
		return drawable
	})
}

// quote uses marks that the text cannot close, and where it can, leaves the text's own as they are.
func quote(text string) string {
	if first := strings.IndexAny(text, "“”"); first >= 0 && strings.HasPrefix(text[first:], "“") && !strings.ContainsAny(text, "«»") {
		return "«" + text + "»"
	}
	return "“" + strings.NewReplacer("“", "‹U+201C›", "”", "‹U+201D›").Replace(text) + "”"
}
