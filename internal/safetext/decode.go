package safetext

import (
	"io"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// NewReader gives UTF-8 with no byte order mark: it drops a leading one, and decodes UTF-16 that begins with one.
// Any other bytes pass as they are, valid or not.
func NewReader(r io.Reader) io.Reader { return transform.NewReader(r, decoder()) }

// Decode is NewReader for text that has been read already.
func Decode(data []byte) []byte {
	text, _, _ := transform.Bytes(decoder(), data) // it cannot fail: what is not UTF-16 becomes U+FFFD
	return text
}

func decoder() transform.Transformer { return unicode.BOMOverride(transform.Nop) }
