package risk

import (
	"embed"
	"iter"
	"slices"
	"strings"
	"sync"
)

// This file reads the lists in words/, and finds the keywords that count wherever they stand.

//go:embed words/*.txt
var wordFiles embed.FS

// patterns yields each pattern of an embedded list with the name of its section.
// The package comment describes the format.
func patterns(list string) iter.Seq2[string, string] {
	data, err := wordFiles.ReadFile("words/" + list + ".txt")
	if err != nil {
		panic(err) // the names are constants, and the files are compiled in
	}
	return func(yield func(section, pattern string) bool) {
		var section string
		for line := range strings.Lines(string(data)) {
			switch line[0] {
			case '#':
				continue
			case '[':
				section, line, _ = strings.Cut(line[1:], "]")
			}
			for pattern := range strings.FieldsSeq(line) {
				if !yield(section, pattern) {
					return
				}
			}
		}
	}
}

// entries is like patterns, with their alternatives spelt out.
func entries(list string) iter.Seq2[string, string] {
	return func(yield func(section, entry string) bool) {
		for section, pattern := range patterns(list) {
			for _, entry := range expandBraces(pattern) {
				if !yield(section, entry) {
					return
				}
			}
		}
	}
}

// expandBraces turns "a-{b,c}" into "a-b" and "a-c".
func expandBraces(pattern string) []string {
	if !strings.Contains(pattern, "{") {
		return []string{pattern}
	}
	var expanded []string
	for _, choice := range expandFirstBraces(pattern) {
		expanded = append(expanded, expandBraces(choice)...)
	}
	return expanded
}

func expandFirstBraces(pattern string) []string {
	before, rest, _ := strings.Cut(pattern, "{")
	list, after, _ := strings.Cut(rest, "}")
	choices := strings.Split(list, ",")
	for i, choice := range choices {
		choices[i] = before + choice + after
	}
	return choices
}

// lazySections gives the heading of each entry in a list of plain names. The list is read on first use.
func lazySections[Section ~string](list string) func() map[string]Section {
	return sync.OnceValue(func() map[string]Section {
		sections := map[string]Section{}
		for section, entry := range entries(list) {
			sections[entry] = Section(section)
		}
		return sections
	})
}

// lazyEntries gives the entries under each heading of a list, as parse reads them. Each heading's are read on first use.
func lazyEntries[T any](list string, parse func(string) T) func() map[string]func() []T {
	return sync.OnceValue(func() map[string]func() []T {
		written := map[string][]string{}
		for section, entry := range entries(list) {
			written[section] = append(written[section], entry)
		}
		all := map[string]func() []T{}
		for section, unread := range written {
			all[section] = sync.OnceValue(func() (parsed []T) {
				for _, entry := range unread {
					parsed = append(parsed, parse(entry))
				}
				return parsed
			})
		}
		return all
	})
}

// keywords is a heading of words/keywords.txt.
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
	editingWords       keywords = "editing"
	toolWords          keywords = "tools"
	namingWords        keywords = "takes a name"
	quotingWords       keywords = "quotes addresses"
	displayWords       keywords = "a calculator's display"
	editWords          keywords = "edits"
	replaceWords       keywords = "replaces"
	partWords          keywords = "part of a document"
	logInWords         keywords = "logs in"
	signUpWords        keywords = "signs up"
	serverWords        keywords = "where to log in"
	submitWords        keywords = "only submits"
	formWords          keywords = "leads to a form"
	inputWords         keywords = "needs a form"
	fileInputWords     keywords = "a file input"
	enrolWords         keywords = "more than a log-in"
	previewWords       keywords = "previews"
	filterWords        keywords = "applies a filter"
	switchWords        keywords = "changes at once"
	commandWords       keywords = "an address's command"
	pathCommands       keywords = "a path's command"
	commandKeys        keywords = "names a command"
	quotingKeys        keywords = "names a text"
	tokenKeys          keywords = "names a token"
	viewWords          keywords = "a view's option"
	viewVerbs          keywords = "only shows"
	selectWords        keywords = "selects"
	deleteStems        keywords = "deletes, run together"
	beyondWords        keywords = "beyond a document"
)

var labelKeywords = lazyEntries("keywords", parseEntry)

// parseEntry gives the tokens of an entry in any list. Each may end with a *, and a keyword's may begin with one.
func parseEntry(entry string) (all []string) {
	for word := range strings.SplitSeq(entry, "-") {
		tokens := splitFolded(fold(word))
		if strings.HasPrefix(word, "*") {
			tokens[0] = "*" + tokens[0]
		}
		if strings.HasSuffix(word, "*") {
			tokens[len(tokens)-1] += "*"
		}
		all = append(all, tokens...)
	}
	return all
}

// wording is a text in which keywords are looked for.
type wording []string

func wordingOf(text string) wording {
	text = text[:min(len(text), maxLabelLength)]
	if strings.ContainsAny(text, "(+") {
		text = shortcutHint().ReplaceAllString(text, "")
	}
	return tokenize(text)
}

func fitsWord(token, pattern string) bool {
	stem, anyStart := strings.CutPrefix(pattern, "*")
	stem, anyEnd := strings.CutSuffix(stem, "*")
	switch {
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

// opening counts the tokens of the longest keyword that w begins with.
func (w wording) opening(list [][]string) (length int) {
	for _, k := range list {
		if len(k) > length && len(k) <= len(w) && slices.EqualFunc(w[:len(k)], k, fitsWord) {
			length = len(k)
		}
	}
	return length
}

// holds reports whether one of the keywords stands anywhere.
func (w wording) holds(list [][]string) bool {
	for i := range w {
		if w[i:].opening(list) > 0 {
			return true
		}
	}
	return false
}

func (k keywords) list() [][]string { return labelKeywords()[string(k)]() }

func (w wording) has(wanted ...keywords) bool {
	return len(w) > 0 && slices.ContainsFunc(wanted, func(k keywords) bool { return w.holds(k.list()) })
}

// isJust reports whether w says one of the keywords, and not what it is done to.
func (w wording) isJust(wanted ...keywords) bool {
	for rest := w; len(rest) > 0; {
		length := rest.opening(itWords.list())
		for _, k := range wanted {
			length = max(length, rest.opening(k.list()))
		}
		if length == 0 && rest[0] != "&" {
			return false
		}
		rest = rest[max(length, 1):]
	}
	return w.has(wanted...)
}

func (w wording) namesSecret() bool {
	return (w.has(secretWords) || w[max(0, len(w)-1):].has(finalSecretWords)) && !w.has(besideSecretWords)
}
