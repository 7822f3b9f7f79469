package safetext

import (
	"strings"
	"unicode/utf8"
)

// shortestName keeps a name such as "a" from being cut out of guard's own words.
const shortestName = 4

// MapQuotations rewrites what is inside each quotation, which is how guard's prose holds
// an application's text. One that is never closed runs to the end.
func MapQuotations(prose string, rewrite func(string) string) string {
	var out strings.Builder
	for {
		start := strings.IndexAny(prose, `“"`)
		if start < 0 {
			return out.String() + prose
		}
		opening, closing := `"`, `"`
		if prose[start] != '"' {
			opening, closing = "“", "”"
		}
		out.WriteString(prose[:start] + opening)
		prose = prose[start+len(opening):]
		end := 0
		for ; end < len(prose) && !strings.HasPrefix(prose[end:], closing); end++ {
			if closing == `"` && prose[end] == '\\' && end+1 < len(prose) {
				end++
			}
		}
		out.WriteString(rewrite(prose[:end]))
		if end == len(prose) {
			return out.String()
		}
		out.WriteString(closing)
		prose = prose[end+len(closing):]
	}
}

// Without cuts the names out of prose, wherever they stand.
func Without(prose string, names ...string) string {
	for _, name := range names {
		if utf8.RuneCountInString(name) >= shortestName {
			prose = strings.ReplaceAll(prose, name, "…")
		}
	}
	return prose
}
