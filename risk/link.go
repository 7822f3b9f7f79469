package risk

import (
	"net/url"
	"slices"
	"strings"
	"unicode"

	"guard/action"
)

// This file says what following a page's link does, by the words of its address. No reason quotes them: they may be a token's.

// link is what an address says.
type link struct {
	// real is set if it leads to a page, or to a named place in one.
	real bool
	// verbs are the risks of its words. commands is set if it tells the site to change something, and signed if it carries
	// a token against forgery, which only such a request needs.
	verbs            classSet
	commands, signed bool
	// toForm is set if it ends as the address of an empty form does.
	toForm bool
}

const maxAddressLength = 4000 // bytes

func readLink(address string) (l link) {
	u, err := url.Parse(address[:min(len(address), maxAddressLength)])
	if err != nil || u.Scheme != "http" && u.Scheme != "https" {
		return l
	}
	// A page that a script draws has its own path and query in the fragment.
	route, routeQuery, _ := strings.Cut(u.Fragment, "?")
	l.real = len(address) <= maxAddressLength && (!strings.Contains(address, "#") || isPlace(route))
	segments := strings.FieldsFunc(u.Path+"/"+route, func(r rune) bool { return r == '/' })
	for i, segment := range segments {
		words, followsID := l.read(segment), i > 0 && strings.ContainsFunc(segments[i-1], unicode.IsDigit)
		l.commands = l.commands || followsID && words.opening(commandWords.list()) > 0
		if words.opening(pathCommands.list()) > 0 && !strings.ContainsAny(segment, "- ") { // not an article's title
			rest := segments[i+1:]
			isPage := words[0] == "trash" || i == 0
			namesObject := len(rest) > 0 && strings.ContainsFunc(rest[0], unicode.IsDigit) || len(rest) == 0 && u.RawQuery != ""
			l.commands = l.commands || namesObject || len(rest) == 0 && !isPage
		}
		// "/7/add" may add number seven to something.
		l.toForm = u.RawQuery == "" && words.has(formWords) && (!followsID || !slices.Contains(words, "add"))
	}
	for _, pair := range strings.FieldsFunc(u.RawQuery+"&"+routeQuery, func(r rune) bool { return r == '&' || r == ';' }) {
		if plain, err := url.QueryUnescape(pair); err == nil {
			pair = plain
		}
		name, value, _ := strings.Cut(pair, "=")
		key := l.read(name)
		l.signed = l.signed || value != "" && key.has(tokenKeys) && !slices.Contains(key, "page")
		if key.opening(quotingKeys.list()) == 0 {
			words := l.read(value)
			isCommand := len(key) == 1 && key.has(commandWords) && key[0] != "start" // that one is for paging
			l.commands = l.commands || isCommand || key.has(commandKeys) && words.has(commandWords)
		}
	}
	return l
}

// isPlace is false of the fragments that only keep a script's link from going anywhere.
func isPlace(fragment string) bool {
	return !slices.Contains([]string{"", "!", "0", "_", "void", "nogo", "none", "null", "javascript"}, strings.TrimRight(fragment, ":;"))
}

var camelHump = lazyRegexp(`(\p{Ll})(\p{Lu})`)

// read adds what one part of an address says, and gives its words.
func (l *link) read(part string) (words wording) {
	const longestWord = 24
	for run := range strings.FieldsFuncSeq(part, func(r rune) bool { return !isLetterOrDigit(r) }) {
		// What has digits inside it is an identifier, whose letters spell things by chance.
		if run = strings.TrimRightFunc(run, unicode.IsDigit); len(run) <= 2*longestWord && !strings.ContainsFunc(run, unicode.IsDigit) {
			words = append(words, tokenize(camelHump().ReplaceAllString(run, "$1 $2"))...)
		}
	}
	for _, p := range readText(strings.Join(words, " ")).phrases {
		if isNoun := strings.HasSuffix(p.text, "s") || strings.HasSuffix(p.text, "ing"); !isNoun || strings.Contains(p.text, " ") {
			l.verbs |= p.verbs &^ warning
		}
	}
	// "deleteuser" and "bulkremove" have no mark between their words.
	if words.has(deleteStems) {
		l.verbs |= deletion
	}
	l.commands = l.commands || words.has(switchWords)
	return words
}

// linkMayAct reports whether a link may change something although it has no risky verb.
func (e *effect) linkMayAct() bool {
	if !onPage(e.Target) || !e.Is(action.KindLink) {
		return false
	}
	l, label := readLink(e.Address), wordingOf(labelOf(e.Control))
	onlyLooks := label.opening(viewVerbs.list()) > 0 || label.has(exportWords) || label.isJust(logInWords)
	return label.opening(switchWords.list()) > 0 || label.isJust(deleteStems) || l.commands || l.signed && !onlyLooks
}

// followsLink is true of a link to another page, with a text that names it.
func (e *effect) followsLink() bool {
	if !onPage(e.Target) || !e.Is(action.KindLink) {
		return false
	}
	l, name := readLink(e.Address), labelOf(e.Control)
	switch label := wordingOf(name); {
	case !l.real || e.linkMayAct() || e.isAsked():
		return false
	case label.isJust(logInWords):
		return true
	case l.toForm && label.opening(formWords.list()) > 0:
		return e.said.verbs&^permission == 0 // "Add user" cannot, until the form is filled in
	case e.Markup == action.AsButton:
		return false
	case label.isJust(inputWords):
		return true
	case e.said.isOnly(assents|affirms) && e.said.has(assents), e.said.isOnly(declines):
		return parentIs(e.Target, "list item") && strings.Contains(e.Address, "=") && !inDialog(e.Target) && e.formRisks() == 0 // a filter
	default:
		isReadable := strings.ContainsFunc(Label(e.Name), isLetterOrDigit) || name != "" && strings.Trim(name, "«»‹›… ") == ""
		return isReadable && e.onlyNames() && e.formRisks() == 0
	}
}
