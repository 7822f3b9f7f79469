package policy

import (
	"cmp"
	"math"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"guard/internal/safetext"
)

// This file reads the ways in which people write a label or a program's name in a rule.
// A backslash takes the meaning from the sign after it.

func lazyRegexp(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}

// signs are those that may make a text more than its words.
const signs = `*?%,;|^$[]()+/\~&"'“‘«`

var (
	escaped = lazyRegexp(`\\([*?%,;|^$\[\]()+/~&"'“‘«])`)
	// Real labels have such signs too, as in "Save?", "100%", "[Draft] Reply" and "5$".
	wildcard   = lazyRegexp(`\*|\?+\pL|\?\?|\pL%$`)
	expression = lazyRegexp(`\.[*+]|^\^[\pL(]|[\pL)]\$$|\\[bdsw]|\(\?i\)|\(.*\|.*\)|\]\pL|\pL\[|[\])][*+?]|^/.+/i?$`)
	mnemonic   = lazyRegexp(`~(\pL)`)
	// A bare slash parts only words: not "N/A" or "1/2".
	either = lazyRegexp(`(?i),? (or|oder|ou|или) | / |\pL\pL(/)\pL\pL`)
)

// maskEscaped hides the escaped signs, and keeps every offset.
func maskEscaped(text string) string {
	return escaped().ReplaceAllStringFunc(text, func(sign string) string { return strings.Repeat("#", len(sign)) })
}

// Unescape takes the backslashes off the escaped signs.
func Unescape(text string) string {
	if !strings.Contains(text, `\`) {
		return text
	}
	return escaped().ReplaceAllString(text, "$1")
}

// IsPattern reports whether text has wildcards or is a regular expression.
func IsPattern(text string) bool {
	return strings.ContainsAny(text, signs) &&
		(wildcard().MatchString(maskEscaped(text)) || expression().MatchString(maskEscaped(text)))
}

// matchPattern reports whether text is what was written, or fits it. A pattern also matches its own spelling.
func matchPattern(written, text string) bool {
	if written == text || Unescape(written) == text {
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
	masked := maskEscaped(text)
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

// labelsMeant gives the labels that text may have been meant as, if those are not its own words: the items
// of a list such as "Cut, Delete", each without quotation marks round it or a toolkit's markup in it.
func labelsMeant(text string) []string {
	if !strings.ContainsAny(text, signs) {
		return nil
	}
	items := splitList(text)
	isUpper := func(item string) bool {
		r, _ := utf8.DecodeRuneInString(unquoted(item))
		return unicode.IsUpper(r)
	}
	mixesCase := slices.ContainsFunc(items, func(item string) bool { return isUpper(item) != isUpper(items[0]) })
	isSentence := mixesCase || slices.Contains(answers, strings.ToLower(items[0]))
	if isSentence && !strings.Contains(text, "|") {
		items = []string{text}
	}
	for i, item := range items {
		items[i] = unquoted(item)
		if !strings.Contains(item, `\`) {
			items[i] = mnemonic().ReplaceAllString(strings.NewReplacer("&&", "&", "&amp;", "&").Replace(items[i]), "$1")
		}
	}
	return without(items, text)
}

// alternatives is labelsMeant for a rule that restricts, which also takes each side of an "or" or a slash.
// Real labels have those too, so they make no list where a label is matched to the letter.
func alternatives(text string) []string {
	items, masked, start := labelsMeant(text), maskEscaped(text), 0
	joints := either().FindAllStringSubmatchIndex(masked, -1)
	if joints == nil || expression().MatchString(masked) || strings.Contains(text, "://") {
		return items
	}
	add := func(part string) {
		part = strings.TrimSpace(part)
		items = append(append(items, part), labelsMeant(part)...)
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
	return without(slices.Compact(items), text)
}

// ProgramsMeant gives the programs that text may have been meant as, if it is not plainly the name of one:
// the items of a list, each without quotation marks or a folder.
func ProgramsMeant(text string) []string {
	items := splitList(strings.NewReplacer(" or ", ",", " and ", ",").Replace(text))
	for i, item := range items {
		item = strings.TrimRight(unquoted(item), "/")
		items[i] = item[strings.LastIndex(item, "/")+1:]
	}
	return without(items, text)
}

func without(items []string, text string) []string {
	return slices.DeleteFunc(items, func(item string) bool { return item == "" || item == text })
}

func splitList(text string) (items []string) {
	masked, start := maskEscaped(text), 0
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

// FoldName gives the form in which programs' names are compared. It drops
// invisible characters, which come along with a pasted name.
func FoldName(name string) string { return strings.ToLower(safetext.Line(name, math.MaxInt)) }

// launchers are the commands of well-known programs whose process has quite another name.
var launchers = map[string]string{
	"libreoffice": "soffice.bin", "soffice": "soffice.bin", "loffice": "soffice.bin", "openoffice": "soffice.bin",
	"oosplash": "soffice.bin", "lowriter": "soffice.bin", "localc": "soffice.bin", "loimpress": "soffice.bin",
	"lodraw": "soffice.bin", "lobase": "soffice.bin", "lomath": "soffice.bin",
	"google-chrome": "chrome", "microsoft-edge": "msedge", "edge": "msedge",
	"vscode": "code", "visual-studio-code": "code",
	"gnome-terminal": "gnome-terminal-server", "wezterm": "wezterm-gui", "uxterm": "xterm", "lxterm": "xterm",
}

// packagingSuffixes are what packagers add to a program's name.
var packagingSuffixes = strings.Fields(`.desktop .app .appimage .exe .bin .real .wrapper .sh .py
	-bin -wrapped -esr -stable -beta -unstable -nightly -dev -browser -desktop -gtk -qt`)

// baseName gives "firefox" for "firefox-esr" and for "org.mozilla.firefox.desktop".
func baseName(name string) string {
	name = strings.TrimPrefix(strings.ReplaceAll(name, " ", "-"), ".")
	for before := ""; before != name; {
		before = name
		for _, suffix := range packagingSuffixes {
			name = cmp.Or(strings.TrimSuffix(name, suffix), name)
		}
	}
	if parts := strings.Split(name, "."); len(parts) > 2 && len(parts[0]) <= 3 {
		return parts[len(parts)-1]
	}
	return name
}

// ProcessOf gives the name of the process that a well-known launcher starts, or nothing.
func ProcessOf(launcher string) string {
	name := baseName(launcher)
	if strings.HasPrefix(name, "libreoffice") {
		name = "libreoffice"
	}
	return launchers[name]
}

// MatchProgram reports whether a program fits the name or pattern that was written, both in lower case. It also
// takes a program under the name of its launcher, its package or its desktop entry, and with any version.
func MatchProgram(written, program string) bool {
	if matchPattern(written, program) {
		return true
	}
	family := func(name string) string { return baseName(cmp.Or(ProcessOf(name), name)) }
	wanted := family(written)
	version, isPrefix := strings.CutPrefix(family(program), wanted)
	// A version follows a number only after a dot, so that python3 is python3.11 and md5 is not md55.
	endsInNumber := strings.TrimRight(wanted, "0123456789") != wanted
	isVersion := strings.Trim(version, "-.0123456789") == "" && (version == "" || !endsInNumber || version[0] == '.')
	return wanted != "" && isPrefix && isVersion
}
