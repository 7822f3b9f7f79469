package desktop

import (
	"strings"
	"testing"
)

// The sign in question follows the bar.
func TestAMaskMayDropOnlyWhatLaysAValueOut(t *testing.T) {
	for want, texts := range map[signRole][]string{
		onlyLayout: {
			"1|,250", "1|,250,000", "1,250|,000", "1|,250.50", "1|.250,50", "1|.250.000", "1.250|.000", "1|,25,000", "1|'250", "|$5", "5|€",
			"|+1 555", "+1 555|.123", "(555) 123|.4567", "555|.123.4567", "555.123|.4567", "555 |- 1234", "(555)|-123", "01.02|.2027", "12|:30",
		},
		layoutIfRestored: {"1|.250", "12|.500 kg"},
		partOfValue: {
			"2|.50", "2|,50", "|.5", "2|.", "0|,250", "0|.250", "1250|,000", "1|,2500", "1,250|.50", "1,250|.500", "1.250|,500", "1 250|.50", "+1 250|.50",
			"+1|.5", "(2|.50)", "1.5 2|.5", "1|.5-2.5", "1.5-2|.5", "|-5", "$|-5", "|-$5", "5 |-3", "|−5", "1|+2", "a|@b", "a|.b", "pa|$5", "O|'Brien",
		},
	} {
		for _, text := range texts {
			before, rest, _ := strings.Cut(text, "|")
			after := []rune(rest)
			if got := roleOfSign(before, after[0], string(after[1:]), "Amount"); got != want {
				t.Errorf("%s: got %d, want %d", text, got, want)
			}
		}
	}
	if roleOfSign("555", '.', "1234", "Phone") != onlyLayout || roleOfSign("25", '.', "50", "Phone bill") != partOfValue {
		t.Error("the field's name is misread")
	}
}
