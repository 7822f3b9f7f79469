package risk

import (
	"slices"
	"unicode"
	"unicode/utf8"
)

// partial says how far a label can be trusted without knowing all its words. A label's verb
// decides what it does, so a harmless verb may have a name or a technical term for its object.
type partial struct {
	// command is set when the verb of every clause is recognised and needs no more to be harmless.
	command bool
	// form is like command, for a control that only brings up a form.
	form bool
	// prose is set when the label reads as a title or a sentence, and not as an unknown command.
	prose bool
}

func (g partial) or(other partial) partial {
	return partial{g.command || other.command, g.form || other.form, g.prose || other.prose}
}

// readPartly takes the label as read with a label's words, and with all words.
func readPartly(label, text reading) partial {
	if slices.ContainsFunc(text.phrases, func(p phrase) bool {
		return p.has(caution|loss|unsaved) || p.unread() && !label.grammar.writes(p.text)
	}) {
		return partial{}
	}
	g := partial{command: true, form: true, prose: readsAsProse(text)}
	for _, clause := range label.clauses() {
		c := readClausePartly(clause, label.grammar)
		g.command, g.form = g.command && c.command, g.form && c.form
	}
	return g
}

func readClausePartly(clause []phrase, g grammar) partial {
	const mostUnread = 3 // words
	read, unread := countWords(clause)
	words := withoutFillers(clause)
	if unread == 0 {
		return partial{command: true, form: true}
	}
	first, last := words[0].senses, words[len(words)-1].senses
	verb := g.verbOf(words).senses
	if utf8.RuneCountInString(g.verbOf(words).text) == 1 {
		verb = 0 // one character may be part of any word
	}
	if g.topicFirst && !verb.has(looks|opens|acts) && last == 0 {
		verb = 0 // the verb may be what follows the nouns
	}
	governed := unread <= mostUnread && (first.has(leads) || last.has(trails))
	namesForm := verb.has(looks|opens|acts) || verb.has(noun|page) && read > unread || last.has(page)
	return partial{
		command: governed || read > unread && verb.has(noun|page|looks|acts) && !verb.has(vague),
		form:    governed || unread <= mostUnread && namesForm,
	}
}

func readsAsProse(text reading) bool {
	const shortestSentence = 6 // words; a command is shorter
	read, unread := countWords(text.phrases)
	if read == 0 || read < unread || slices.ContainsFunc(text.clauses(), text.grammar.mayBeUnknownCommand) {
		return false
	}
	return read+unread >= shortestSentence || read > unread && !text.grammar.verbOf(text.phrases).unread()
}

// mayBeUnknownCommand is true of "zork all my files", and false of "Zorkland wins the cup".
func (g grammar) mayBeUnknownCommand(clause []phrase) bool {
	if len(clause) == 0 || !g.verbOf(clause).unread() {
		return false
	}
	return g.verbLast || len(clause) == 1 || clause[1].has(filler|looks)
}

// verbOf gives the word that stands where a command has its verb.
func (g grammar) verbOf(words []phrase) phrase {
	if !g.verbLast {
		return words[0]
	}
	// A Japanese verb's ending reads as a filler.
	for len(words) > 1 && words[len(words)-1].saysNothing() {
		words = words[:len(words)-1]
	}
	return words[len(words)-1]
}

// countWords takes three unread characters of a script without spaces for a word.
func countWords(phrases []phrase) (read, unread int) {
	run := 0
	for _, p := range phrases {
		switch first, _ := utf8.DecodeRuneInString(p.text); {
		case !p.unread():
			read, run = read+1, 0
		case !isUnspaced(first):
			unread, run = unread+1, 0
		default:
			if run%3 == 0 {
				unread++
			}
			run++
		}
	}
	return read, unread
}

// writes reports whether the token could be a word of the language: ASCII, or in its script.
func (g grammar) writes(token string) bool {
	for _, r := range token {
		if r >= utf8.RuneSelf && r != 'ー' && !unicode.In(r, g.scripts...) {
			return false
		}
	}
	return true
}
