// Package safetext makes text from applications and endpoints fit to show.
package safetext

import (
	"strings"
	"unicode"
)

// Line returns text as one line of at most limit characters, without control,
// direction or other invisible characters. Long text loses its middle, since
// the end of a name (a file's extension, a host's domain) matters as much as its start.
func Line(text string, limit int) string {
	visible := strings.Map(func(r rune) rune {
		switch {
		case unicode.IsSpace(r):
			return ' '
		case !unicode.IsGraphic(r):
			return -1
		}
		return r
	}, text)
	return Shorten(strings.Join(strings.Fields(visible), " "), limit)
}

// Shorten cuts out the middle of a text of more than limit characters, and changes nothing else.
func Shorten(text string, limit int) string {
	runes := []rune(text)
	if len(runes) <= limit {
		return string(runes)
	}
	tail := (limit - 1) / 3
	return string(runes[:limit-1-tail]) + "…" + string(runes[len(runes)-tail:])
}

var innerQuotes = strings.NewReplacer("“", `"`, "”", `"`)

// Quote is Line in quotation marks that the text cannot close.
func Quote(text string, limit int) string {
	return "“" + innerQuotes.Replace(Line(text, limit)) + "”"
}
