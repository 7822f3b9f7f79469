package safetext

import (
	"bytes"
	"encoding/base64"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// Dropped stands where something was left out as a possible secret.
const Dropped = "‹dropped›"

// lazily spares a process that needs no pattern the time to compile it.
func lazily(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}

// Redact drops from a line of prose, or a command, whatever may be a secret: an address's query,
// fragment, user and password, the value of a setting with a secret's name, and a token.
func Redact(prose string) string {
	prose = MapQuotations(dropNamedValues(prose), func(name string) string { return dropQueries(name, true) })
	return dropTokens(dropQueries(DropUser(prose), false))
}

// RedactName is Redact for a title or a label, in which a browser shows a query with its spaces.
func RedactName(name string) string { return Redact(dropQueries(name, true)) }

var (
	// A password, unlike a port, is not all digits, and people leave slashes in it.
	userAfterScheme = lazily(`(://)(?:[^\s/“”:@\[]*:\d*[^\s/“”?#\d][^\s“”?#]*|[^\s/“”]*)@`)
	userAndPassword = lazily(`(^|[\s“"'=(])([^\s/:@“"'=(]+):[^\s/]+@([\pL\d\[])`)
)

// DropUser drops the user and the password from each address.
func DropUser(text string) string {
	if !strings.Contains(text, "@") {
		return text
	}
	text = userAfterScheme().ReplaceAllString(text, "${1}"+Dropped+"@")
	return replace(userAndPassword(), text, func(m []string) string {
		if m[2] == "mailto" {
			return m[0]
		}
		return m[1] + Dropped + "@" + m[3]
	})
}

func replace(pattern *regexp.Regexp, text string, with func(groups []string) string) string {
	var out strings.Builder
	done := 0
	for _, at := range pattern.FindAllStringSubmatchIndex(text, -1) {
		groups := make([]string, len(at)/2)
		for i := range groups {
			if at[2*i] >= 0 {
				groups[i] = text[at[2*i]:at[2*i+1]]
			}
		}
		out.WriteString(text[done:at[0]] + with(groups))
		done = at[1]
	}
	return out.String() + text[done:]
}

var (
	// An address needs no scheme. It ends in a host, a port or a page, or has one of those before a slash.
	address = lazily(`(?i)://|^[“"'(]*(about|mailto|magnet|tel|sms|data|javascript):|([\pL\d]\.\pL[\pL\d]+|\d\.\d+\.\d+\.\d+|localhost|[\pL\d\]]:\d+)(/|$)|/$`)
	// What follows is a query whatever goes before it, since a title may show only the end of an address.
	parameter = lazily(`^[^\s=]*[\w\]]=`)
	// What a browser or a tab strip adds to a page's title.
	titleEnd = lazily(`( [-—–] \p{Lu}[\pL ]{2,30})?$`)
	// The data of these addresses begins at once.
	inline = lazily(`(?i)\b(data:[\w/+.;=-]*,|javascript:)`)
)

// dropQueries drops what follows the first ?, # or ; of each address: in a name up to its end, and else to the end of the word.
func dropQueries(text string, isName bool) string {
	var out strings.Builder
	for {
		word, _, more := strings.Cut(text, " ")
		start, end := queryStart(word), len(word)
		switch {
		case start < 0:
			out.WriteString(word)
		case isName:
			return out.String() + word[:start] + Dropped + titleEnd().FindString(text[start:])
		default:
			out.WriteString(word[:start] + Dropped + word[max(start, len(strings.TrimRight(word, `”"'),;:`))):])
		}
		if !more {
			return out.String()
		}
		out.WriteByte(' ')
		text = text[end+1:]
	}
}

// queryStart gives -1 for a word with no query, or with an empty one.
func queryStart(word string) int {
	if containsOne(strings.ToLower(word), "data:", "javascript:") {
		if at := inline().FindStringIndex(word); at != nil && at[1] < len(word) && !strings.ContainsAny(word[:at[0]], "?#;") {
			return at[1]
		}
	}
	// No address has this many marks ahead of its query, and a hostile word must not take quadratic time.
	for i, marks := 0, 0; i < len(word); i++ {
		if mark := word[i]; mark == '?' || mark == '#' || mark == ';' {
			before, after := word[:i], word[i+1:]
			if strings.TrimRight(after, `”"'),;:.?!`) == "" {
				return -1
			}
			named := parameter().MatchString(after)
			if marks++; marks > 8 || named && mark != ';' || (named || mark != ';') && address().MatchString(before) {
				return i + 1
			}
		}
	}
	return -1
}

const (
	secretName = `[\w.-]*?(?:pass(?:word|wd|phrase|code)?|pwd|secret|token|(?:api|access|private|secret|auth|license|session)[_-]?key|[_-]key|[_-]pin|credentials?|signature|auth)`
	anyValue   = `("(?:[^"\\]|\\.)*"|'[^']*'|[^\s”"'↵]+)`
)

var (
	setting = lazily(`(?i)(\b` + secretName + `(?:[_-]\w+)?(?: ?= ?|\\?["']: ?\\?)|(?:^|\s)--?` + secretName + ` |\bsshpass -p ?|\b(?:mysql\w*|mariadb\S*) (?:\S+ )*?-p)` + anyValue)
	// After a colon may come prose, so there a plain word stays.
	labelled = lazily(`(?i)(\b` + secretName + `: ?|\bbearer |(?:^|\s)(?:-u|--user)[ =]["']?[^\s:]+:)([^\s”"'↵]+)`)
	// Basic is a word too, so only a user and password in base64 after it count.
	basic    = lazily(`\b([Bb]asic )([A-Za-z\d+/]{6,}=*)`)
	header   = lazily(`(?i)\b((?:authorization|cookie|x-[\w-]*(?:key|token)): ?)[^”"'↵]+`)
	pemBlock = lazily(`(-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----)[^”"']*`)
)

func dropNamedValues(text string) string {
	// Most texts are spared the patterns.
	if lower := strings.ToLower(text); !containsOne(lower, "pass", "pwd", "secret", "token", "key=", "key:", `key"`, "key'", "_key", "-key", "ikey",
		"_pin", "-pin", "private", "credential", "signature", "auth", "cookie", "bearer", "basic", "-u", "mysql", "mariadb") {
		return text
	}
	text = pemBlock().ReplaceAllString(text, "${1}"+Dropped)
	text = header().ReplaceAllString(text, "${1}"+Dropped)
	text = replace(basic(), text, func(m []string) string {
		if pair, _ := base64.StdEncoding.DecodeString(m[2]); !bytes.Contains(pair, []byte(":")) { // what decodes is judged
			return m[0]
		}
		return m[1] + Dropped
	})
	text = replace(setting(), text, func(m []string) string {
		if strings.HasPrefix(m[2], "--") { // the next option
			return m[0]
		}
		return m[1] + Dropped
	})
	return replace(labelled(), text, func(m []string) string {
		if word := strings.TrimRight(m[2], ",.;:"); !strings.HasPrefix(strings.TrimSpace(m[1]), "-") && (isWord(word) || strings.HasPrefix(word, "“") || strings.HasPrefix(word, "//")) {
			return m[0]
		}
		return m[1] + Dropped
	})
}

func containsOne(text string, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(text, part) })
}
