package risk

import "strings"

const maxWordLength = 60 // bytes; bounds the search for stems and compounds

// derivation says that a word which ends one way comes from the word that ends the other: "ated" from "ate".
type derivation struct{ ending, base string }

// lookUp finds the longest listed phrase that tokens start with.
func (l *language) lookUp(tokens []string, v vocabulary) (meaning term, length int) {
	return l.longest(l.phrases.treeFor(tokens[0]), tokens, v)
}

// partsOf gives the meanings of the shorter phrases inside one.
func (l *language) partsOf(tokens []string) (all term) {
	for start := range tokens {
		for end := start + 1; end <= len(tokens) && end-start < len(tokens); end++ {
			part, _ := l.lookUp(tokens[start:end], allWords)
			all = all.with(part)
		}
	}
	return all
}

// longest finds the longest phrase under p that tokens start with. Among equals
// a whole word wins, then a word with an ending, then the longest stem.
func (l *language) longest(p *phraseTree, tokens []string, v vocabulary) (meaning term, length int) {
	if len(tokens) == 0 || p.next == nil && p.stems == nil {
		return term{}, 0
	}
	try := func(branch *phraseTree, inflected bool) {
		if branch == nil {
			return
		}
		found, n := l.longest(branch, tokens[1:], v)
		if n == 0 {
			if found = branch.meaning; inflected && l.grammar.bareCommands {
				found = found.asPlural()
			}
		}
		if v.holds(found) && n+1 > length {
			meaning, length = found, n+1
		}
	}
	token := tokens[0]
	try(p.next[token], false)
	for _, ending := range l.endings {
		if base, ok := strings.CutSuffix(token, ending); ok && len(base) > 2 {
			try(p.next[base], true)
		}
	}
	for end := min(len(token), maxWordLength); end > 2 && p.stems != nil; end-- {
		try(p.stems[token[:end]], false)
	}
	return meaning, length
}

// analyse reads a word that is not listed by what it is made of.
func (l *language) analyse(word string, v vocabulary) (term, bool) {
	switch {
	case isNumber(word):
		return term{senses: filler}, true
	case len(word) > maxWordLength:
		return term{}, false
	}
	if t := l.derived(word); v.holds(t) {
		return t, true
	}
	if l.grammar.compounds {
		return l.compound(word)
	}
	return term{}, false
}

// derived reads a participle, a conjugated form or a noun by the word that it comes from.
// It keeps that word's risks, and is a harmless noun only if that word is harmless everywhere.
func (l *language) derived(word string) term {
	const shortestRoot = 3 // bytes
	var all term
	for _, d := range l.derivations {
		root, ok := strings.CutSuffix(word, d.ending)
		if !ok || len(root) < shortestRoot {
			continue
		}
		base, _ := l.lookUp([]string{root + d.base}, allWords)
		switch {
		case base.risks() != 0 && l.grammar.bareCommands:
			all.subjects |= base.risks()
		case base.risks() != 0:
			all = all.with(term{mentions: base.verbs | base.mentions, subjects: base.subjects})
		case base.senses.has(affirms | saves | closes | waysOut | pastes | replies | reloads | rescues):
			return all.with(term{senses: prose}) // it may be a command to do the same
		case base.senses.has(vague):
			all.senses |= acts | vague
		case base.senses.has(noun | page | looks | opens | acts):
			all.senses |= noun
		case base.senses != 0:
			all.senses |= prose
		}
	}
	return all
}

// compound reads a word that ends in a listed noun, and keeps the risks of its parts.
func (l *language) compound(word string) (term, bool) {
	const shortestPart, shortestUnlisted = 4, 5 // letters; a verb's prefix is shorter
	partAt := func(part string) term {
		if t, n := l.lookUp([]string{part}, allWords); n > 0 {
			return t
		}
		return l.derived(part)
	}
	for cut := shortestPart - 1; cut <= len(word)-shortestPart; cut++ {
		last := partAt(word[cut:])
		if !last.senses.has(noun|page) && last.risks() == 0 {
			continue
		}
		first := partAt(word[:cut])
		if first == (term{}) {
			first, _ = l.compound(word[:cut])
		}
		if first == (term{}) {
			first = partAt(word[:cut] + "en") // a verb without its ending: Druckansicht
		}
		// Zurückstellen is a verb, and no kind of Stelle.
		modifies := first.senses.has(noun|page|acts) || first.senses.has(looks) && !strings.HasSuffix(word, "en")
		if modifies || first.risks() != 0 || first == (term{}) && cut >= shortestUnlisted {
			return compoundOf(first, last), true
		}
	}
	return term{}, false
}

// compoundOf takes its meaning from the last part: a Bestellverlauf is a history, and orders nothing.
func compoundOf(first, last term) term {
	t := term{last.senses & (noun | page), last.verbs, last.mentions, last.subjects | first.risks()}
	if first.senses.has(cosmetic | shown) {
		t.senses |= last.senses & (cosmetic | shown)
	}
	if !last.senses.has(page) {
		t.mentions |= first.verbs | first.mentions
	}
	return t
}
