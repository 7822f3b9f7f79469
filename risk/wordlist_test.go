package risk

import (
	"strings"
	"testing"

	"guard/action"
)

var languageCodes = strings.Fields("en de fr es pt ru ja zh")

// One language's harmless word, or a longer entry, must not swallow a risky verb.
func TestEveryRiskyVerbAsks(t *testing.T) {
	if len(languageCodes) != len(languages) {
		t.Fatalf("%d languages are loaded, and %d tested", len(languages), len(languageCodes))
	}
	for _, code := range languageCodes {
		for section, entry := range entries(code) {
			if section == "endings" || sectionTerm(section).verbs == 0 {
				continue
			}
			label := strings.NewReplacer("-", " ", "*", "").Replace(entry)
			if readLabel(label).risks() == 0 {
				t.Errorf("%s: %q is listed under [%s] but reads as harmless", code, label, section)
			}
		}
	}
}

func TestChordListsAreSpeltCanonically(t *testing.T) {
	for _, list := range []string{"chords", "terminal-chords"} {
		for _, entry := range entries(list) {
			if chord, err := action.ParseChord(entry); err != nil || chord.String() != entry {
				t.Errorf("%s: %q parses as %q (%v), so it can never match", list, entry, chord, err)
			}
		}
	}
}
