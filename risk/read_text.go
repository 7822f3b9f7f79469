package risk

import (
	"regexp"
	"strings"
	"sync"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// This file turns an application's text into the tokens that word lists match.

var (
	// Chinese and Japanese labels carry their mnemonic in brackets: 削除(_D).
	bracketedMnemonic = lazyRegexp(`\([_&][a-z0-9]\)|([^\x00-\x7f] ?)\([a-z0-9]\)`)
	inlineMnemonic    = lazyRegexp(`[_&](\pL|\pN)`)
	plainSpellings    = strings.NewReplacer("ß", "ss", "œ", "oe", "æ", "ae", "’", "'", "‘", "'", "ʼ", "'")
)

// lazyRegexp keeps compiling out of the program's start.
func lazyRegexp(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}

// Label gives the form in which labels are compared: lower case, single
// spaces, and no mnemonics, trailing ellipsis, accents or invisible characters.
func Label(s string) string {
	if s = fold(s); strings.ContainsAny(s, "(_&") {
		s = inlineMnemonic().ReplaceAllString(bracketedMnemonic().ReplaceAllString(s, "$1"), "$1")
	}
	return strings.TrimRight(strings.Join(strings.Fields(s), " "), ".: ")
}

// fold removes case, width, accents and invisible characters.
func fold(s string) string {
	if !strings.ContainsFunc(s, func(r rune) bool { return r < ' ' || r > '~' }) {
		return strings.ToLower(s)
	}
	s = strings.Map(func(r rune) rune {
		switch {
		case r == '\u3099', r == '\u309a': // kana voicing marks are not accents
			return r
		case unicode.IsSpace(r):
			return ' '
		case !unicode.IsGraphic(r), unicode.In(r, unicode.Mn, unicode.Me, unicode.Other_Default_Ignorable_Code_Point):
			return -1
		}
		return unicode.ToLower(r)
	}, norm.NFKD.String(s))
	return plainSpellings.Replace(norm.NFC.String(s))
}

// lookalikes gives, for Cyrillic, Greek and phonetic letters, the Latin letter
// that either of their cases resembles. The word lists pass through it too, so
// Russian still matches itself, and a mixed spelling matches in both scripts.
var lookalikes = func() map[rune]rune {
	pairs := []rune("аaвbеeкkмmнhоoрpсcтtуyхxѕsіiјjԁdԛqԝwһhӏl" +
		"αaβbεeζzηhιiκkμmνnοoρpτtυyχx" + "ıiɑaɡgłløođdᴀaʙbᴄcᴅdᴇeʜhɪiᴋkʟlᴍmɴnᴏoᴘpʀrꜱsᴛtᴜuᴠvᴡwʏy")
	latin := make(map[rune]rune, len(pairs)/2)
	for i := 0; i < len(pairs); i += 2 {
		latin[pairs[i]] = pairs[i+1]
	}
	return latin
}()

// capitalIAsL finds the I of "DeIete".
var capitalIAsL = lazyRegexp(`(\p{Ll})I(\p{Ll}{2})`)

// tokenize cuts an application's text into the units that word lists match.
func tokenize(text string) []string {
	if strings.LastIndexByte(text, 'I') > 0 {
		text = capitalIAsL().ReplaceAllString(text, "${1}l$2")
	}
	return splitFolded(Label(text))
}

// splitFolded gives words, single characters of the scripts that use no
// spaces, and symbols. Every currency sign becomes "$", as does yen or yuan
// after a number, and every sign that joins two clauses "&".
func splitFolded(text string) []string {
	var tokens []string
	var word strings.Builder
	endWord := func() {
		if word.Len() > 0 {
			tokens = append(tokens, word.String())
			word.Reset()
		}
	}
	for _, r := range text {
		if !isUnspaced(r) && (unicode.IsLetter(r) || unicode.IsNumber(r)) {
			if latin, ok := lookalikes[r]; ok {
				r = latin
			}
			word.WriteRune(r)
			continue
		}
		endWord()
		switch {
		case unicode.Is(unicode.Sc, r), (r == '円' || r == '元') && len(tokens) > 0 && isNumber(tokens[len(tokens)-1]):
			tokens = append(tokens, "$")
		case strings.ContainsRune("&+,;/、", r):
			tokens = append(tokens, "&")
		case isUnspaced(r), unicode.IsSymbol(r):
			tokens = append(tokens, string(r))
		}
	}
	endWord()
	return tokens
}

var unspacedScripts = []*unicode.RangeTable{unicode.Han, unicode.Hiragana, unicode.Katakana}

func isUnspaced(r rune) bool {
	return r >= 0x2e80 && (r == 'ー' || unicode.In(r, unspacedScripts...))
}

func isNumber(token string) bool {
	return strings.Trim(token, "0123456789") == ""
}

// A quotation may hold no other quotation mark, and may start with a space only
// in French style. So a file's name cannot draw the words around it into one.
var quotation = lazyRegexp(`(?:["“„»「『][^\s"“”„«»「」『』]|«)[^\n"“”„«»「」『』]*["”“«»」』]`)

// withoutQuotations drops quoted names, which say nothing of what will happen.
func withoutQuotations(text string) string {
	if !strings.ContainsAny(text, `"“„«»「『`) {
		return text
	}
	return quotation().ReplaceAllString(text, " ")
}

var (
	sentence = lazyRegexp(`(?s).+?(?:[?？。！]|[.!]\s|\n\n|$)`)
	// pathOrHost finds unquoted paths, file names, addresses and media types.
	pathOrHost = lazyRegexp(`(?:^|[\s'])~?/[!-~]*\w|[\w@.-]+\.[a-z][a-z0-9]{1,4}\b|\bapplication/(?:x-|octet-)[\w-]+`)
)

func withoutNames(text string) string {
	return pathOrHost().ReplaceAllString(withoutQuotations(text), " ")
}

var caption, wordCaption = lazyRegexp(`(?m)^\S+( \S+)?[:：]$`), lazyRegexp(`(?m)^[\p{Latin}\p{Cyrillic}]+:$`)

func withoutCaptions(text string) string { return caption().ReplaceAllString(text, "") }
