package risk

import (
	"strings"
	"sync"
	"unicode/utf8"
)

// lexicon is a word list's phrases. Every command loads one, so loading only sorts the
// entries by how they begin, and a shelf is made ready when a word first needs it.
type lexicon map[initials]*bucket

// initials are the first two letters of a token.
type initials [2]rune

type bucket struct {
	patterns []pattern
	once     sync.Once
	tree     phraseTree
}

type pattern struct {
	text    string
	meaning *term
}

func initialsOf(token string) (key initials) {
	var size int
	key[0], size = utf8.DecodeRuneInString(token)
	if size < len(token) {
		key[1], _ = utf8.DecodeRuneInString(token[size:])
	}
	return key
}

// add files a pattern. folded remembers the initials of the beginnings that needed folding.
func (x lexicon) add(p pattern, folded map[initials]initials) {
	key := initialsOf(p.text)
	switch isPlain := func(r rune) bool { return 'a' <= r && r <= 'z' }; {
	case isPlain(key[0]) && isPlain(key[1]):
	case isUnspaced(key[0]):
		key[1] = 0
	case key[0] == '{' || key[1] == '{':
		for _, choice := range expandFirstBraces(p.text) {
			x.add(pattern{choice, p.meaning}, folded)
		}
		return
	default:
		if _, ok := folded[key]; !ok {
			folded[key] = initialsOf(splitFolded(fold(string(key[:])))[0])
		}
		key = folded[key]
	}
	s := x[key]
	if s == nil {
		s = &bucket{}
		x[key] = s
	}
	s.patterns = append(s.patterns, p)
}

// treeFor gives the phrases that may start with token.
func (x lexicon) treeFor(token string) *phraseTree {
	s := x[initialsOf(token)]
	if s == nil {
		return &phraseTree{}
	}
	s.once.Do(func() {
		for _, p := range s.patterns {
			for _, entry := range expandBraces(p.text) {
				s.tree.add(entry, *p.meaning)
			}
		}
	})
	return &s.tree
}

// phraseTree holds phrases token by token.
type phraseTree struct {
	meaning term
	// next is keyed by a whole token, and stems by a token's beginning.
	next, stems map[string]*phraseTree
}

func (p *phraseTree) add(entry string, meaning term) {
	for word := range strings.SplitSeq(entry, "-") {
		tokens := splitFolded(fold(word))
		for i, token := range tokens {
			branches := &p.next
			if i == len(tokens)-1 && strings.HasSuffix(word, "*") {
				branches = &p.stems
			}
			if *branches == nil {
				*branches = map[string]*phraseTree{}
			}
			if (*branches)[token] == nil {
				(*branches)[token] = &phraseTree{}
			}
			p = (*branches)[token]
		}
	}
	p.meaning = p.meaning.with(meaning)
}
