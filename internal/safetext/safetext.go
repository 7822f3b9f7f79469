// Package safetext handles text from outside guard. NewReader decodes it. Line and Quote make it fit for a message,
// and Name and Verbatim for a prompt, where two texts must never look alike. Redact drops secrets from it, and
// Nearest finds the word that was meant.
package safetext

import (
	"io"
	"strings"
	"unicode"

	utf "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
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

// NewReader gives UTF-8 with no byte order mark: it drops a leading one, and decodes UTF-16 that begins with one.
// Any other bytes pass as they are, valid or not.
func NewReader(r io.Reader) io.Reader { return transform.NewReader(r, decoder()) }

// Decode is NewReader for text that has been read already.
func Decode(data []byte) []byte {
	text, _, _ := transform.Bytes(decoder(), data) // it cannot fail: what is not UTF-16 becomes U+FFFD
	return text
}

func decoder() transform.Transformer { return utf.BOMOverride(transform.Nop) }
