package safetext

import (
	"io"
	"strings"
	"testing"
	"testing/iotest"
)

func TestBothFormsDecodeAlike(t *testing.T) {
	for saved, want := range map[string]string{
		"":                          "",
		"a":                         "a",
		"\ufeffé\ufeff":             "é\ufeff",
		"caf\xe9":                   "caf\xe9",
		"\xff\xfe\xe9\x00\n\x00":    "é\n",
		"\xfe\xff\x00\xe9\x00\n":    "é\n",
		"\xfe\xff\xd8\x00\x00a\x00": "\ufffda\ufffd",
	} {
		read, err := io.ReadAll(NewReader(iotest.OneByteReader(strings.NewReader(saved))))
		if decoded := Decode([]byte(saved)); err != nil || string(read) != want || string(decoded) != want {
			t.Errorf("%q is read as %q (%v) and decoded as %q, want %q", saved, read, err, decoded, want)
		}
	}
}
