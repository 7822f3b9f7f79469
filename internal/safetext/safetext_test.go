package safetext

import (
	"cmp"
	"io"
	"strings"
	"testing"
	"testing/iotest"
	"unicode"
)

func TestLine(t *testing.T) {
	for text, want := range map[string]string{
		"a\r\n\tb":                 "a b",
		"\x1b[2Jred\u009b":         "[2Jred",
		"cod\u202egpj.exe\u200b":   "codgpj.exe",
		"quarterly-report-new.exe": "quarterl….exe",
		"Удалить 日本語":              "Удалить 日本語",
	} {
		if got := Line(text, 13); got != want {
			t.Errorf("Line(%q) = %q, want %q", text, got, want)
		}
	}
}

func TestQuoteCannotBeClosedFromInside(t *testing.T) {
	if got, want := Quote("x” is safe “y", 40), `“x" is safe "y”`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestLookalikesAreToldApartAndPlainTextStaysReadable(t *testing.T) {
	for text, want := range map[string]struct{ command, name string }{
		"p\u0430ypal.txt":       {"p‹U+0430›ypal.txt", ""},
		"отч\u0065т":            {"отч‹U+0065›т", ""},
		"rm \u0441\u043e\u0440": {"rm сор‹Cyrillic›", ""},
		"Работа с файлом":       {"Работа с‹Cyrillic› файлом", "Работа с файлом"},
		"a\u2010b \uff52m":      {"a‹U+2010›b ‹U+FF52›m", ""},
		"a — b › c":             {"a ‹U+2014› b ‹U+203A› c", "a — b › c"},
		" a  b\u00a0c ":         {" a  b‹U+00A0›c ", "␣a␣␣b⍽c␣"},
		"cafe\u0301":            {"cafe‹U+0301›", "cafe\u0301‹decomposed›"},
		"Größe Удалить λόγος PDFを削除": {"Größe Удалить λόγος PDFを削除", ""},
		"ไม่": {"ไม‹U+0E48›", "ไม่"},
	} {
		if got := Verbatim(text, nil); got != want.command {
			t.Errorf("Verbatim(%+q) = %q, want %q", text, got, want.command)
		}
		if got := Name(text, nil); got != cmp.Or(want.name, want.command) {
			t.Errorf("Name(%+q) = %q, want %q", text, got, cmp.Or(want.name, want.command))
		}
	}
}

func FuzzSpelling(f *testing.F) {
	f.Add("p\u0430y  e\u0301\u200b\x1b\xff")
	f.Fuzz(func(t *testing.T, text string) {
		for _, shown := range []string{Verbatim(text, nil), Name(text, nil)} {
			if strings.ContainsFunc(shown, func(r rune) bool { return !unicode.IsPrint(r) && !joins(r) }) || len(shown) == 0 && text != "" {
				t.Errorf("%+q reads %+q", text, shown)
			}
		}
	})
}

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
