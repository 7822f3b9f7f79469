package risk

import (
	"slices"
	"strings"
	"sync"
)

// keywords is a section of words/secrets.txt or words/unseen.txt.
type keywords string

const (
	copyWords          keywords = "copies"
	pasteWords         keywords = "pastes"
	pasteOrInsertWords keywords = "pastes or inserts"
	insertedWords      keywords = "inserted"
	selectionWords     keywords = "selection"
	goWords            keywords = "goes"
	goElsewhereWords   keywords = "goes elsewhere"
	secretWords        keywords = "secret"
	finalSecretWords   keywords = "secret at the end"
	besideSecretWords  keywords = "beside a secret"
	showWords          keywords = "shows"
	hideWords          keywords = "hides"
	itWords            keywords = "it"
	exportWords        keywords = "exports"
	sendWords          keywords = "sends"
	autoTypeWords      keywords = "types a secret"
	autosaveWords      keywords = "saves by itself"
	automaticWords     keywords = "with no step"
	sheetWords         keywords = "selects sheets"
	noSecretWords      keywords = "no secret"
)

// cuePhrases holds each entry as its tokens, which may begin or end with a *.
var cuePhrases = sync.OnceValue(func() map[keywords][][]string {
	phrases := map[keywords][][]string{}
	for _, file := range []string{"secrets", "unseen"} {
		for section, entry := range entries(file) {
			var tokens []string
			for word := range strings.SplitSeq(entry, "-") {
				parts := splitFolded(fold(word))
				if strings.HasPrefix(word, "*") {
					parts[0] = "*" + parts[0]
				}
				if strings.HasSuffix(word, "*") {
					parts[len(parts)-1] += "*"
				}
				tokens = append(tokens, parts...)
			}
			phrases[keywords(section)] = append(phrases[keywords(section)], tokens)
		}
	}
	return phrases
})

// wording is a text in which cues are looked for.
type wording []string

func wordingOf(text string) wording {
	text = text[:min(len(text), maxLabelLength)]
	if strings.ContainsAny(text, "(+") {
		text = shortcutHint().ReplaceAllString(text, "")
	}
	return tokenize(text)
}

func fitsWord(token, pattern string) bool {
	stem := strings.Trim(pattern, "*")
	switch anyStart, anyEnd := pattern[0] == '*', pattern[len(pattern)-1] == '*'; {
	case anyStart && anyEnd:
		return strings.Contains(token, stem)
	case anyStart:
		return strings.HasSuffix(token, stem)
	case anyEnd:
		return strings.HasPrefix(token, stem)
	default:
		return token == stem
	}
}

// opening counts the tokens of the longest cue that w begins with.
func (w wording) opening(cues ...keywords) (length int) {
	for _, c := range cues {
		for _, phrase := range cuePhrases()[c] {
			if len(phrase) > length && len(phrase) <= len(w) && slices.EqualFunc(w[:len(phrase)], phrase, fitsWord) {
				length = len(phrase)
			}
		}
	}
	return length
}

// has reports whether one of the cues stands anywhere.
func (w wording) has(cues ...keywords) bool {
	for i := range w {
		if w[i:].opening(cues...) > 0 {
			return true
		}
	}
	return false
}

// isJust reports whether w says one of the cues, and not what it is done to.
func (w wording) isJust(cues ...keywords) bool {
	for rest := w; len(rest) > 0; {
		length := max(rest.opening(cues...), rest.opening(itWords))
		if length == 0 && rest[0] != "&" {
			return false
		}
		rest = rest[max(length, 1):]
	}
	return w.has(cues...)
}

func (w wording) namesSecret() bool {
	return (w.has(secretWords) || w[max(0, len(w)-1):].has(finalSecretWords)) && !w.has(besideSecretWords)
}
