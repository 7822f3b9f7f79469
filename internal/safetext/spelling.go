package safetext

import (
	"slices"
	"strings"
)

// Nearest gives the known word most like the typed one, or nothing if none is known. A shortened
// or lengthened word ("timeout", "application") is nearest of all, if there is enough of it to tell.
func Nearest(typed string, known []string) string {
	if len(known) == 0 {
		return ""
	}
	remoteness := func(word string) int {
		distance, shorter, longer := Distance(typed, word), min(len(typed), len(word)), max(len(typed), len(word))
		if distance > 1 && (shorter < 3 || 4*shorter < longer || !strings.Contains(word, typed) && !strings.Contains(typed, word)) {
			distance += 1000
		}
		return distance
	}
	return slices.MinFunc(known, func(a, b string) int { return remoteness(a) - remoteness(b) })
}

// Slip reports whether typed is word but for a slip of the fingers: one, or in a long word two.
func Slip(typed, word string) bool {
	allowed := min(2, len(word)/4)
	return len(typed) <= len(word)+allowed && Distance(typed, word) <= allowed
}

// Distance counts the characters to add, drop, change or swap to turn a into b.
func Distance(a, b string) int {
	x, y := []rune(a), []rune(b)
	older, last, row := make([]int, len(y)+1), make([]int, len(y)+1), make([]int, len(y)+1)
	for j := range row {
		row[j] = j
	}
	for i := range x {
		older, last, row = last, row, older
		row[0] = i + 1
		for j := range y {
			row[j+1] = min(last[j+1], row[j], last[j]) + 1
			if x[i] == y[j] {
				row[j+1] = last[j]
			} else if i > 0 && j > 0 && x[i] == y[j-1] && x[i-1] == y[j] {
				row[j+1] = min(row[j+1], older[j-1]+1)
			}
		}
	}
	return row[len(y)]
}
