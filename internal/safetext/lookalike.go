package safetext

import (
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// alphabet has letters that look like those of another.
type alphabet struct {
	name    string
	letters *unicode.RangeTable
	// twins are those letters; empty where most of them are.
	twins string
}

var alphabets = []alphabet{
	{"Latin", unicode.Latin, "aceijopsxyABCEHIJKMNOPSTXYZëËïÏ"},
	{"Cyrillic", unicode.Cyrillic, "асеіјорѕхуһԁԛԝӏүѵкгпфёїѐӓӧӑӕәӡѓАВСЕНІЈКМОРЅТХУԚԜӀҮЗГПФЁЇЀӒӦӐӔӘϜ"},
	{"Greek", unicode.Greek, "αικνορυχγϲϳόπφΑΒΕΖΗΙΚΜΝΟΡΤΥΧϹͿϜϺΓΠΦΪΫ"},
	{"Armenian", unicode.Armenian, "օոսհզցաՕՍՏԼ"},
	{"Cherokee", unicode.Cherokee, ""},
	{"Coptic", unicode.Coptic, ""},
	{"Lisu", unicode.Lisu, ""},
	{"Syllabics", unicode.Canadian_Aboriginal, ""},
	{"Tifinagh", unicode.Tifinagh, ""},
}

const latin = 0

// alphabetOf gives an index of alphabets, or -1.
func alphabetOf(r rune) (index int, twin bool) {
	index = slices.IndexFunc(alphabets, func(a alphabet) bool { return unicode.Is(a.letters, r) })
	return index, index >= 0 && (alphabets[index].twins == "" || strings.ContainsRune(alphabets[index].twins, r))
}

// disguises finds the letters that pass for those of the word that they are in, and what to note after a word
// that passes for another as a whole. Unless each word is taken by itself, a Russian sentence vouches for its "с".
func disguises(runes []rune, wordByWord bool) (foreign map[int]bool, notes map[int]string) {
	if !slices.ContainsFunc(runes, func(r rune) bool { return r > unicode.MaxASCII }) {
		return nil, nil
	}
	foreign, notes = map[int]bool{}, map[int]string{}
	plainlyUsed := map[int]bool{latin: true}
	for _, r := range runes {
		if index, twin := alphabetOf(r); !twin && !wordByWord {
			plainlyUsed[index] = true
		}
	}
	for start, end := 0, 0; start < len(runes); start = max(end, start+1) {
		for end = start; end < len(runes) && unicode.In(runes[end], unicode.L, unicode.M); {
			end++
		}
		word := runes[start:end]
		own, plain := alphabetOfWord(word)
		for i, r := range word {
			// In a Latin word every letter of another alphabet is suspect.
			index, twin := alphabetOf(r)
			if index >= 0 && index != own && twin || own == latin && index > latin {
				foreign[start+i] = true
			}
		}
		switch {
		case own >= 0 && !plain && !plainlyUsed[own]:
			notes[end-1] = alphabets[own].name
		case !wordByWord && !norm.NFC.IsNormalString(string(word)):
			notes[end-1] = "decomposed"
		}
	}
	return foreign, notes
}

// alphabetOfWord goes by the letters that have no twin, and plain says that there is one. Latin wins a tie.
func alphabetOfWord(word []rune) (own int, plain bool) {
	scores := make([]int, len(alphabets))
	for _, r := range word {
		switch index, twin := alphabetOf(r); {
		case index >= 0 && !twin:
			scores[index] += len(word) + 1
		case index == latin, index > latin && scores[index] == 0:
			scores[index]++
		}
	}
	best := slices.Max(scores)
	if best == 0 {
		return -1, false
	}
	return slices.Index(scores, best), best > len(word)
}

// passesForASCII is true of the signs, and the letters of no living alphabet, that are drawn like ASCII ones,
// and of a character that Unicode itself calls the same as another, such as the sign for kelvin.
func passesForASCII(r rune) bool {
	const signs = "‐‑‒−⁃˗⁄∕⧸╱∖⧵∣│ǀǁǃ․‚ʻʼʹʺˈ˂˃ˆ˜∼∗⁎∶꞉ː։׃ˋℹ΄′‵`ꞌꞋɑɡɩɪʏʟʀʙɢɴʜꜱꜰĸ०০੦૦୦௦౦೦൦๐໐၀〇"
	return strings.ContainsRune(signs, r) || unicode.Is(imitations, r) || !norm.NFC.IsNormalString(string(r))
}

var imitations = &unicode.RangeTable{
	R16: []unicode.Range16{
		{Lo: 0x0132, Hi: 0x0133, Stride: 1}, // Ĳ
		{Lo: 0x01c7, Hi: 0x01cc, Stride: 1}, // Ǉ
		{Lo: 0x01f1, Hi: 0x01f3, Stride: 1}, // Ǳ
		{Lo: 0x1d00, Hi: 0x1d2b, Stride: 1}, // small capitals
		{Lo: 0x2160, Hi: 0x217f, Stride: 1}, // Roman numerals
		{Lo: 0xfb00, Hi: 0xfb06, Stride: 1}, // ligatures
		{Lo: 0xff10, Hi: 0xff19, Stride: 1}, // full-width digits and letters
		{Lo: 0xff21, Hi: 0xff3a, Stride: 1},
		{Lo: 0xff41, Hi: 0xff5a, Stride: 1},
	},
	R32: []unicode.Range32{{Lo: 0x1d400, Hi: 0x1d7ff, Stride: 1}}, // mathematical letters
}
