package safetext

import (
	"fmt"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/bidi"
)

// The marks that stand for what has no ink. In the text itself they are spelt out.
const (
	LineEnd      = "↵"
	Space        = "␣"
	noBreakSpace = "⍽"
)

// Verbatim loses nothing of a command, and spells out each character that would be unseen, reorder its
// neighbours, pass for another or not be drawable, as in "‹U+202E›". So two texts never read the same.
// A line feed becomes LineEnd. drawable may be nil.
func Verbatim(text string, drawable func(rune) bool) string {
	return spell([]rune(text), drawable, true, func(runes []rune, i int) string {
		// Only letters are left, since any other sign might be taken for the shell's syntax.
		if r := runes[i]; r > '~' && (!unicode.IsLetter(r) && !strings.ContainsRune("、。「」", r) || rightToLeft(r)) {
			return spelt(r)
		}
		return ""
	})
}

// Name is Verbatim for a label, a title or a file's name, which must stay readable in any language: it keeps
// signs, accents and right-to-left text. Since names are not set at a fixed width, it marks spaces that could be missed.
func Name(text string, drawable func(rune) bool) string {
	return spell([]rune(text), drawable, false, func(runes []rune, i int) string {
		switch r := runes[i]; {
		case r == ' ' && (i == 0 || i == len(runes)-1 || unicode.IsSpace(runes[i-1]) || runes[i+1] == ' '):
			return Space
		case r == '\n' && i < len(runes)-1:
			return LineEnd + " "
		case r == '\u00a0':
			return noBreakSpace
		case r == '‹' && i+1 < len(runes) && runes[i+1] <= '~' && unicode.IsLetter(runes[i+1]): // it could start a spelling
			return spelt(r)
		case unicode.IsMark(r) && !sitsOnALetter(runes[:i]):
			return spelt(r)
		case joins(r) && i > 0 && takesJoiner(runes[i-1]):
			return string(r)
		}
		return ""
	})
}

// spell applies the rules that commands and names share to each character for which own gives nothing.
func spell(runes []rune, drawable func(rune) bool, wordByWord bool, own func([]rune, int) string) string {
	foreign, notes := disguises(runes, wordByWord)
	var shown strings.Builder
	for i, r := range runes {
		switch special := own(runes, i); {
		case special != "":
			shown.WriteString(special)
		case r == '\n':
			shown.WriteString(LineEnd)
		case r == '\t':
			shown.WriteString("‹tab›")
		case foreign[i], r < ' ', r > '~' && (unseen(r) || passesForASCII(r) || drawable != nil && !drawable(r)):
			shown.WriteString(spelt(r))
		default:
			shown.WriteRune(r)
		}
		if note := notes[i]; note != "" {
			shown.WriteString("‹" + note + "›")
		}
	}
	return shown.String()
}

func spelt(r rune) string { return fmt.Sprintf("‹%U›", r) }

func unseen(r rune) bool {
	const blankBraille = "\u2800"
	return !unicode.IsPrint(r) || unicode.In(r, unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point) ||
		strings.ContainsRune(blankBraille+LineEnd+Space+noBreakSpace, r)
}

func rightToLeft(r rune) bool {
	properties, _ := bidi.LookupRune(r)
	return properties.Class() == bidi.R || properties.Class() == bidi.AL
}

// sitsOnALetter reports whether a mark that follows these characters has a place to be seen in.
func sitsOnALetter(before []rune) bool {
	const maxMarks = 3 // enough for Thai and Devanagari
	for i := len(before) - 1; i >= max(0, len(before)-maxMarks); i-- {
		if !unicode.IsMark(before[i]) {
			return unicode.IsLetter(before[i]) && !unseen(before[i])
		}
	}
	return false
}

func joins(r rune) bool { return r == '\u200c' || r == '\u200d' }

// takesJoiner is true in the scripts where a joiner changes the shape of its neighbours.
func takesJoiner(r rune) bool {
	return unicode.In(r, unicode.Arabic, unicode.Devanagari, unicode.Bengali, unicode.Kannada,
		unicode.Malayalam, unicode.Sinhala, unicode.Telugu)
}
