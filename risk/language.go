package risk

import (
	"strings"
	"sync"
)

// language is one word list, ready for matching.
type language struct {
	phrases phraseTree
	// endings may follow any listed word: plurals and cases.
	endings []string
	grammar grammar
}

type grammar struct {
	verbLast  bool // a label ends with its verb
	compounds bool // nouns are written together
}

// languages load on first use, since an English label needs only the first.
var languages = []func() *language{
	lazyLanguage("en", grammar{}),
	lazyLanguage("de", grammar{verbLast: true, compounds: true}),
	lazyLanguage("fr", grammar{}),
	lazyLanguage("es", grammar{}),
	lazyLanguage("pt", grammar{}),
	lazyLanguage("ru", grammar{}),
	lazyLanguage("ja", grammar{verbLast: true}),
	lazyLanguage("zh", grammar{}),
}

func english() *language { return languages[0]() }

func lazyLanguage(code string, g grammar) func() *language {
	return sync.OnceValue(func() *language {
		l := &language{grammar: g}
		var heading string
		var meaning term
		for section, entry := range entries(code) {
			if section == "endings" {
				l.endings = append(l.endings, splitFolded(fold(entry))...)
				continue
			}
			if section != heading {
				heading, meaning = section, sectionTerm(section)
			}
			l.phrases.add(entry, meaning)
		}
		return l
	})
}

// phraseTree holds phrases token by token.
type phraseTree struct {
	meaning term
	// next is keyed by a whole token, or by a stem and "*".
	next map[string]*phraseTree
}

func (p *phraseTree) add(entry string, meaning term) {
	for word := range strings.SplitSeq(entry, "-") {
		tokens := splitFolded(fold(word))
		if strings.HasSuffix(word, "*") {
			tokens[len(tokens)-1] += "*"
		}
		for _, token := range tokens {
			if p.next == nil {
				p.next = map[string]*phraseTree{}
			}
			if p.next[token] == nil {
				p.next[token] = &phraseTree{}
			}
			p = p.next[token]
		}
	}
	p.meaning = p.meaning.with(meaning)
}

const maxWordLength = 60 // bytes; bounds the search for stems and compounds

// longest finds the longest phrase under p that tokens start with. Among equals
// a whole word wins, then a word with an ending, then the longest stem.
func (l *language) longest(p *phraseTree, tokens []string, v vocabulary) (meaning term, length int) {
	if len(tokens) == 0 || p.next == nil {
		return term{}, 0
	}
	try := func(key string) {
		branch := p.next[key]
		if branch == nil {
			return
		}
		found, n := l.longest(branch, tokens[1:], v)
		if n == 0 {
			found = branch.meaning
		}
		if v.holds(found) && n+1 > length {
			meaning, length = found, n+1
		}
	}
	token := tokens[0]
	try(token)
	for _, ending := range l.endings {
		if base, ok := strings.CutSuffix(token, ending); ok && len(base) > 2 {
			try(base)
		}
	}
	for end := min(len(token), maxWordLength); end > 2; end-- {
		try(token[:end] + "*")
	}
	return meaning, length
}

// compound reads a word made of listed nouns, and keeps the risks of its parts.
func (l *language) compound(word string) (term, bool) {
	const shortestPart = 4
	if len(word) > maxWordLength {
		return term{}, false
	}
	nounAt := func(part string) (term, bool) {
		t, _ := l.longest(&l.phrases, []string{part}, allWords)
		return t, t.senses.has(noun|page) || t.risks() != 0
	}
	for cut := len(word) - shortestPart; cut >= shortestPart; cut-- {
		first, firstOK := nounAt(word[:cut])
		second, secondOK := nounAt(word[cut:])
		if firstOK && secondOK {
			return first.with(second), true
		}
	}
	return term{}, false
}

// phrase is a term with the tokens that it was read from.
type phrase struct {
	term
	text string
}

// reading is a text as one language understands it.
type reading struct {
	phrases []phrase
	grammar grammar
	// tokens counts all the text's tokens, and unread those in no list.
	tokens, unread int
}

// read falls back on English, whose words turn up in every language.
func (l *language) read(tokens []string, v vocabulary) reading {
	r := reading{grammar: l.grammar, tokens: len(tokens)}
	for len(tokens) > 0 {
		meaning, n := l.longest(&l.phrases, tokens, v)
		if en := english(); l != en {
			if borrowed, m := en.longest(&en.phrases, tokens, v); m > n {
				meaning, n = borrowed, m
			}
		}
		if n == 0 {
			n = 1
			known := isNumber(tokens[0])
			if known {
				meaning = term{senses: filler}
			} else if l.grammar.compounds {
				meaning, known = l.compound(tokens[0])
			}
			if !known {
				r.unread++
			}
		}
		r.phrases = append(r.phrases, phrase{meaning, strings.Join(tokens[:n], " ")})
		tokens = tokens[n:]
	}
	return r
}

// bestLanguages gives those that leave the fewest tokens unread. English wins
// its ties, since every other language borrows from it.
func bestLanguages(tokens []string, v vocabulary) []*language {
	best, fewest := []*language{english()}, english().read(tokens, v).unread
	if fewest == 0 {
		return best
	}
	for _, load := range languages[1:] {
		switch unread := load().read(tokens, v).unread; {
		case unread < fewest:
			best, fewest = []*language{load()}, unread
		case unread == fewest && best[0] != english():
			best = append(best, load())
		}
	}
	return best
}

// readText reads a name, a title or a description in its likeliest language.
func readText(text string) reading {
	tokens := tokenize(text)
	return bestLanguages(tokens, allWords)[0].read(tokens, allWords)
}

// whole gives every meaning that the text holds.
func (r reading) whole() term {
	var t term
	for _, p := range r.phrases {
		t = t.with(p.term)
	}
	return t
}

func (r reading) has(wanted sense) bool { return r.whole().senses.has(wanted) }
