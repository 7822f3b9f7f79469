package risk

import (
	"regexp"
	"slices"
	"strings"
)

const maxCaptionLength = 2000 // bytes

// caption is what a control's label says. Its term leaves out the risks of
// words that the label only looks at, as in "View order".
type caption struct {
	term
	// unclear is set unless every word is recognised and one of them says something.
	unclear bool
	phrases []phrase
}

var shortcutHint = regexp.MustCompile(`(?i)[(\s]\PL{0,2}(ctrl|strg|alt|shift|cmd|⌘)([+-]\w+)+\PL{0,2}$|\s\(?F\d\d?\)?$`)

func readLabel(label string) caption {
	if len(label) > maxCaptionLength {
		c := readLabel(label[:maxCaptionLength])
		c.unclear = true
		return c
	}
	label = shortcutHint.ReplaceAllString(label, "")
	// Only a verb that opens or shows something may take any quoted name.
	if bare := withoutQuotations(label); bare != label {
		if c := readTokens(tokenize(bare)); c.senses.has(looks|opens) && !c.senses.has(verbSenses) {
			return c
		}
	}
	return readTokens(tokenize(label))
}

// readTokens keeps the risks of every language that reads the label equally well.
func readTokens(tokens []string) caption {
	merged := caption{unclear: true}
	for _, l := range bestLanguages(tokens, labelWords) {
		c := captionOf(l.read(tokens, labelWords))
		merged = caption{merged.with(c.term), merged.unclear && c.unclear, append(merged.phrases, c.phrases...)}
	}
	return merged
}

func captionOf(r reading) caption {
	c := caption{phrases: r.phrases}
	var clause []term
	for _, p := range r.phrases {
		switch {
		case !labelWords.holds(p.term):
			c.unclear = true
			clause = append(clause, p.term)
		case p.senses.has(joiner):
			c.term = c.with(clauseTerm(clause, r.grammar))
			clause = nil
		case p.senses&labelSenses != filler || p.risks() != 0:
			clause = append(clause, p.term)
		}
	}
	c.term = c.with(clauseTerm(clause, r.grammar))
	c.unclear = c.unclear || c.term == term{}
	return c
}

func clauseTerm(clause []term, g grammar) term {
	if len(clause) == 0 {
		return term{}
	}
	var t term
	for _, word := range clause {
		t = t.with(word)
	}
	first, last := clause[0], clause[len(clause)-1]
	switch {
	case t.verbs&(deletion|overwrite|discard) != 0:
		t.mentions, t.subjects = 0, 0 // "Delete order" orders nothing
	case t.verbs != 0:
		t.subjects &= purchase
	case t.senses.has(verbSenses | waysOut):
	case first.senses.has(looks | opens), g.verbLast && last.senses.has(looks|opens):
		t.mentions, t.subjects = 0, 0
	case last.senses.has(page):
		t.subjects = 0
	}
	return t
}

// isOnly reports whether the label plays the wanted parts and no others.
func (c caption) isOnly(wanted sense) bool {
	return !c.unclear && c.senses.has(wanted) && c.senses&labelSenses&^(wanted|filler) == 0
}

// repeats reports whether the label's way out is the very thing that is asked,
// as with Cancel under "Cancel the transfer?".
func (c caption) repeats(question []phrase) bool {
	return slices.ContainsFunc(c.phrases, func(p phrase) bool {
		return p.senses.has(dismisses|keeps|refuses) && slices.ContainsFunc(question, func(asked phrase) bool {
			return strings.Contains(" "+asked.text+" ", " "+p.text+" ")
		})
	})
}
