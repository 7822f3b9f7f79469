package policy

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"
)

// This file reads the ways in which people write a label or a program's name in a rule.
// A backslash takes the meaning from the sign after it.

func lazy(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}

// signs are those that may make a text more than its words.
const signs = `*?%,;|^$[]()+/\~&"'“‘«`

var (
	escaped = lazy(`\\([*?%,;|^$\[\]()+/~&"'“‘«])`)
	// Real labels have such signs too, as in "Save?", "100%", "[Draft] Reply" and "5$".
	wildcard   = lazy(`\*|\?+\pL|\?\?|\pL%$`)
	expression = lazy(`\.[*+]|^\^[\pL(]|[\pL)]\$$|\\[bdsw]|\(\?i\)|\(.*\|.*\)|\]\pL|\pL\[|[\])][*+?]|^/.+/i?$`)
	mnemonic   = lazy(`~(\pL)`)
	// A bare slash parts only words: not "N/A" or "1/2".
	either = lazy(`(?i),? (or|oder|ou|или) | / |\pL\pL(/)\pL\pL`)
)

// mask hides the escaped signs, and keeps every offset.
func mask(text string) string {
	return escaped().ReplaceAllStringFunc(text, func(sign string) string { return strings.Repeat("#", len(sign)) })
}

// Literal takes the backslashes off the escaped signs.
func Literal(text string) string {
	if !strings.Contains(text, `\`) {
		return text
	}
	return escaped().ReplaceAllString(text, "$1")
}

// IsPattern reports whether text has wildcards or is a regular expression.
func IsPattern(text string) bool {
	return strings.ContainsAny(text, signs) && (wildcard().MatchString(mask(text)) || expression().MatchString(mask(text)))
}

// MatchPattern reports whether text is what was written, or fits it. A pattern also matches its own spelling.
func MatchPattern(written, text string) bool {
	if written == text || Literal(written) == text {
		return true
	}
	fits, _ := compilePattern(written)
	return fits != nil && fits.MatchString(text)
}

// compilePattern gives nil for plain words, and an error for a broken regular expression.
func compilePattern(text string) (*regexp.Regexp, error) {
	if !IsPattern(text) {
		return nil, nil
	}
	masked := mask(text)
	if expression().MatchString(masked) {
		inner := text
		if end := strings.LastIndex(text, "/"); strings.HasPrefix(text, "/") && end > 1 {
			inner = text[1:end]
		}
		if fits, err := regexp.Compile(inner); err == nil || !wildcard().MatchString(masked) {
			return fits, err
		}
	}
	var fits strings.Builder
	for i, r := range text {
		switch {
		case masked[i] == '*', masked[i] == '%' && i == len(text)-1:
			fits.WriteString(".*")
		case masked[i] == '?':
			fits.WriteString(".")
		case masked[i] != '#' || r != '\\':
			fits.WriteString(regexp.QuoteMeta(string(r)))
		}
	}
	return regexp.Compile("^" + fits.String() + "$")
}

// answers start a label that goes on after a comma, as in "Yes, Delete".
var answers = strings.Fields("yes no ok okay sure ja nein oui non sí si sim não да нет")

// LabelsMatch gives the labels that text may have been meant as, if those are not its own words: the items
// of a list such as "Cut, Delete", each without quotation marks round it or a toolkit's markup in it.
func LabelsMatch(text string) []string {
	if !strings.ContainsAny(text, signs) {
		return nil
	}
	items := split(text)
	isUpper := func(item string) bool { r, _ := utf8.DecodeRuneInString(unquoted(item)); return unicode.IsUpper(r) }
	isSentence := slices.Contains(answers, strings.ToLower(items[0])) || slices.ContainsFunc(items, func(item string) bool { return isUpper(item) != isUpper(items[0]) })
	if isSentence && !strings.Contains(text, "|") {
		items = []string{text}
	}
	for i, item := range items {
		if items[i] = unquoted(item); !strings.Contains(item, `\`) {
			items[i] = mnemonic().ReplaceAllString(strings.NewReplacer("&&", "&", "&amp;", "&").Replace(items[i]), "$1")
		}
	}
	return others(items, text)
}

// alternatives is Labels for a rule that restricts, which also takes each side of an "or" or a slash.
// Real labels have those too, so they make no list where a label is matched to the letter.
func alternatives(text string) []string {
	items, masked, start := LabelsMatch(text), mask(text), 0
	joints := either().FindAllStringSubmatchIndex(masked, -1)
	if joints == nil || expression().MatchString(masked) || strings.Contains(text, "://") {
		return items
	}
	add := func(part string) {
		part = strings.TrimSpace(part)
		items = append(append(items, part), LabelsMatch(part)...)
	}
	for _, joint := range joints {
		if slash := joint[4:]; slash[0] >= 0 {
			joint = slash
		}
		add(text[start:joint[0]])
		start = joint[1]
	}
	add(text[start:])
	slices.Sort(items)
	return others(slices.Compact(items), text)
}

// Programs is Labels for the names of programs, which may also be given by their paths.
func Programs(text string) []string {
	items := split(strings.NewReplacer(" or ", ",", " and ", ",").Replace(text))
	for i, item := range items {
		item = strings.TrimRight(unquoted(item), "/")
		items[i] = item[strings.LastIndex(item, "/")+1:]
	}
	return others(items, text)
}

func others(items []string, text string) []string {
	return slices.DeleteFunc(items, func(item string) bool { return item == "" || item == text })
}

func split(text string) (items []string) {
	masked, start := mask(text), 0
	if expression().MatchString(masked) {
		return []string{text}
	}
	for i, r := range masked {
		inNumber := i > 0 && i+1 < len(text) && unicode.IsDigit(rune(text[i-1])) && unicode.IsDigit(rune(text[i+1]))
		if strings.ContainsRune(",;|", r) && !inNumber {
			items, start = append(items, strings.TrimSpace(text[start:i])), i+1
		}
	}
	return append(items, strings.TrimSpace(text[start:]))
}

func unquoted(text string) string {
	for _, marks := range [][2]string{{`"`, `"`}, {"'", "'"}, {"“", "”"}, {"‘", "’"}, {"«", "»"}} {
		rest, opens := strings.CutPrefix(text, marks[0])
		if inner, closes := strings.CutSuffix(rest, marks[1]); opens && closes {
			return inner
		}
	}
	return text
}
