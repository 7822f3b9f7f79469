package desktop

import (
	"regexp"
	"strings"
	"sync"
)

var (
	// The functions' names are those of the eight languages.
	fetchingCall = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)(WEBSERVICE|WEBDIENST|SERVICE\.?WEB|SERVICIO\.?WEB|SERVIÇO\.?WEB|ВЕБСЛУЖБА|` +
			`HYPERLINK|LIEN.HYPERTEXTE|HIPERV[IÍ]NCULO|HIPERLINK|HIPERLIGAÇÃO|ГИПЕРССЫЛКА)\s*\(`)
	})
	computedLink = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)(\bDDE|INDIRE(CTO?|KT|TO)|ДВССЫЛ)\s*\(`)
	})
	linkedFile = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`'((?:[^']|'')+)'#|\[([^\[\]]+)\][^\[\]!]*!`)
	})
)

// readFormula says whether a text, as a formula, fetches an address, and names the files that it reads.
// An empty name is one that it computes.
func readFormula(text string) (fetches bool, names []string) {
	if !strings.ContainsAny(text, "=+-") {
		return false, nil
	}
	return readExpression(text)
}

// readExpression is readFormula for a dialog's field, where a formula needs no sign before it.
func readExpression(text string) (fetches bool, names []string) {
	fetches = fetchingCall().MatchString(text)
	if computedLink().MatchString(text) {
		names = append(names, "")
	}
	for _, link := range linkedFile().FindAllStringSubmatch(text, -1) {
		name := strings.ReplaceAll(link[1]+link[2], "''", "'")
		if scheme, _, isAddress := strings.Cut(name, ":/"); isAddress && !strings.EqualFold(scheme, "file") {
			fetches = true
		} else {
			names = append(names, name)
		}
	}
	return fetches, names
}
