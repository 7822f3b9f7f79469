package safetext

import "testing"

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
