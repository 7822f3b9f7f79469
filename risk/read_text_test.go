package risk_test

import (
	"testing"

	"guard/risk"
)

func TestLabel(t *testing.T) {
	for spelling, want := range map[string]string{
		"Save _As…":           "save as",
		"  E&xport   All... ": "export all",
		"Cut & Run":           "cut & run",
		"Era\u200bse\u202e":   "erase",
		"Era\u3164s\u00ade":   "erase",
		"ＥＲＡＳＥ":               "erase",
		"Créer":               "creer",
		"Cre\u0301er":         "creer",
		"Schließen":           "schliessen",
		"Don’t\nask":          "don't ask",
		"ダウンロード(_D)...":       "ダウンロード",
		"下载 (D)":              "下载",
		"Column(s)":           "column(s)",
		"Name:":               "name",
		"\xff":                "\ufffd",
		"":                    "",
	} {
		if got := risk.Label(spelling); got != want {
			t.Errorf("Label(%q) = %q, want %q", spelling, got, want)
		}
	}
}
