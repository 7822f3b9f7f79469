package safetext

import (
	"slices"
	"strings"

	"github.com/hbollon/go-edlib"
)

// Nearest gives the known word most like the typed one, or nothing if none is known. A shortened
// or lengthened word ("timeout", "application") is nearest of all, if there is enough of it to tell.
func Nearest(typed string, known []string) string {
	if len(known) == 0 {
		return ""
	}
	remoteness := func(word string) int {
		shorter, longer := min(len(typed), len(word)), max(len(typed), len(word))
		telling := shorter >= 3 && 4*shorter >= longer
		distance := edlib.OSADamerauLevenshteinDistance(typed, word)
		if distance <= 1 || telling && (strings.Contains(word, typed) || strings.Contains(typed, word)) {
			return distance
		}
		return distance + 1000
	}
	return slices.MinFunc(known, func(a, b string) int { return remoteness(a) - remoteness(b) })
}

// Slip reports whether typed is word but for a slip of the fingers: one, or in a long word two.
// A slip adds, drops or changes a character, or swaps two.
func Slip(typed, word string) bool {
	allowed := min(2, len(word)/4)
	return len(typed) <= len(word)+allowed && edlib.OSADamerauLevenshteinDistance(typed, word) <= allowed
}
