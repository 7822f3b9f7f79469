package sandbox

import (
	"regexp"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"
)

const drawn = "é漢\t\r\n\a\b\x1b[1;38:2::1:2:3m\x1b[2J\x1b[10;4H\x1b[?1049h\x1b[?12;25h\x1b7\x1b(0\x1b[2 q"

var sifted = map[string]string{
	drawn:                                drawn,
	"a\x1b]52;c;cm0gLXJm\ab":             "ab",
	"a\x1b]0;title\x1b\\b\x1b[21t":       "ab",
	"a\x1bP$q\rrm\x1b\\b\x1b_Gf=1\x1b\\": "ab",
	"a\x1b]unended\nb":                   "a\nb",
	"\x1b[3J\x1b[5i\x1bc\x1b[?1003h\x05": "",
	"\u009d52;c;\u009c\x9b5i":            "52;c;\ufffd5i",
	"\x1b\x1b[3J]52;c;\a":                "]52;c;\a",
	"\x1b\x00]52;c;":                     "]52;c;",
}

func TestTheSievePassesOnlyWhatDraws(t *testing.T) {
	for output, want := range sifted {
		if got := string(new(escapeFilter).filter([]byte(output))); got != want {
			t.Errorf("%q became %q, want %q", output, got, want)
		}
	}
}

func FuzzSieve(f *testing.F) {
	for output := range sifted {
		f.Add([]byte(output))
	}
	sequence := regexp.MustCompile(`\x1b(\[[ -?]*[@-~]|[()].|[78DEM=>])`)
	f.Fuzz(func(t *testing.T, output []byte) {
		var bytewise escapeFilter
		var got []byte
		for i := range output {
			got = append(got, bytewise.filter(output[i:i+1])...)
		}
		if whole := new(escapeFilter).filter(output); string(whole) != string(got) || !utf8.Valid(got) {
			t.Fatalf("got %q at once, and %q a byte at a time", whole, got)
		}
		rest := sequence.ReplaceAllStringFunc(string(got), func(s string) string { return drawing.ReplaceAllString(s, "") })
		if strings.ContainsFunc(rest, func(r rune) bool { return unicode.IsControl(r) && (r < '\a' || r > shiftIn) }) {
			t.Fatalf("%q passed", rest)
		}
	})
}
