package risk

import (
	"slices"
	"strings"

	"guard/action"
)

const maxLabelLength = 2000 // bytes

// labelMeaning is what a control's label says. Its term leaves out the risks of
// words that the label only looks at, as in "View order".
type labelMeaning struct {
	term
	// unclear is set unless every word is recognised and one of them says something.
	unclear bool
	// partial says whether enough of an unclear label is recognised.
	partial partial
	// ellipsis says, by convention, that the control only brings up a form.
	ellipsis bool
	// topics are the subjects of a heading such as "Account settings".
	topics  classSet
	phrases []phrase
}

var revertByMnemonic = lazyRegexp(`(戻す|撤[销消])\(_?[RV]\)`)

var shortcutHint = lazyRegexp(
	`(?i)[(\s][^a-z]{0,2}(ctrl|strg|alt|shift|cmd|⌘)([+-]\w+|[+-][[:punct:]])+[^a-z]{0,2}$|\s\(?F\d\d?\)?$|\s\([a-z]\)$`)

func readControl(c action.Control) labelMeaning { return readLabel(labelOf(c)) }

func readLabel(label string) labelMeaning {
	if len(label) > maxLabelLength {
		c := readLabel(label[:maxLabelLength])
		c.unclear, c.partial = true, partial{}
		return c
	}
	if strings.ContainsAny(label, "(+-123456789") {
		label = shortcutHint().ReplaceAllString(label, "")
	}
	// Only a verb that opens or shows something may take any quoted name.
	if bare := withoutQuotations(label); bare != label {
		if c := readTokens(tokenize(bare)); c.has(looks|opens) && !c.has(verbSenses) {
			return c
		}
	}
	c := readTokens(tokenize(label))
	if strings.Contains(label, "(") && revertByMnemonic().MatchString(label) {
		c.verbs |= discard // only the mnemonic tells Revert from Undo
	}
	c.ellipsis = strings.Contains(label, "...") || strings.Contains(label, "…")
	return c
}

// readTokens keeps the risks of every language that reads the label equally well.
func readTokens(tokens []string) labelMeaning {
	merged := labelMeaning{unclear: true}
	for _, l := range bestLanguages(tokens, labelWords) {
		r := l.read(tokens, labelWords)
		c := meaningOf(r)
		if r.unread > 0 {
			c.partial = readPartly(r, l.read(tokens, allWords))
		}
		merged = labelMeaning{
			term: merged.with(c.term), topics: merged.topics | c.topics, unclear: merged.unclear && c.unclear,
			partial: merged.partial.or(c.partial), phrases: append(merged.phrases, c.phrases...),
		}
	}
	// Dutch for erase is German for knowledge.
	if english().read(tokens, allWords).has(foreign) {
		merged.unclear, merged.partial = true, partial{}
	}
	return merged
}

func meaningOf(r reading) labelMeaning {
	c := labelMeaning{phrases: r.phrases}
	if tidiesCosmetics(r) {
		c.senses = acts | noun
		return c
	}
	for _, clause := range r.clauses() {
		t, topics := clauseTerm(withoutFillers(clause), r.grammar)
		c.term, c.topics = c.with(t), c.topics|topics
	}
	c.verbs |= innerRisksThatCount(r)
	c.unclear = r.unread > 0 || c.unread()
	return c
}

func clauseTerm(clause []phrase, g grammar) (t term, topics classSet) {
	if len(clause) == 0 {
		return t, 0
	}
	t = sum(clause)
	doings := 0
	for _, word := range clause {
		if word.has(verbSenses|waysOut) && !word.has(page) {
			doings++
		}
	}
	first, last := clause[0], clause[len(clause)-1]
	switch {
	case t.verbs&(deletion|overwrite|discard) != 0:
		t.mentions, t.subjects = 0, 0 // "Delete order" orders nothing
	case t.verbs != 0:
		t.subjects &= purchase
	case doings == 1 && (first.has(leads) && first.has(acts) || last.has(trails) && last.has(acts)):
		t.mentions = 0 // "Print report" reports nothing
	case doings > 0:
	case g.verbLast && last.mentions != 0 && !first.has(leads): // the first word is then its object
	case first.has(chooses), g.verbLast && last.has(chooses):
		t.mentions, t.subjects = t.subjects&(purchase|publish), 0 // "Select annual plan", "Go public"
	case first.has(looks | opens), g.verbLast && last.has(looks|opens):
		t.mentions, t.subjects = 0, 0
	case first.has(page), last.has(page):
		topics, t.subjects = t.subjects, 0
	}
	return t, topics
}

// isOnly reports whether the label plays the wanted parts and no others.
func (c labelMeaning) isOnly(wanted sense) bool {
	return !c.unclear && c.has(wanted) && c.senses&labelSenses&^(wanted|filler) == 0
}

var plainNo = labelMeaning{term: term{senses: declines}}

// declinesToKeep is true of "No, keep the files".
func (c labelMeaning) declinesToKeep() bool {
	p := c.phrases
	return len(p) > 2 && p[0].has(declines|dismisses) && p[1].has(joiner) && p[2].has(keeps) && !c.has(verbSenses)
}

// repeats reports whether the label's way out is the very thing that is asked,
// as with Cancel under "Cancel the transfer?".
func (c labelMeaning) repeats(question []phrase) bool {
	return slices.ContainsFunc(c.phrases, func(p phrase) bool {
		return p.has(dismisses|keeps|refuses) && slices.ContainsFunc(question, func(asked phrase) bool {
			return strings.Contains(" "+asked.text+" ", " "+p.text+" ")
		})
	})
}

// isCosmetic is false of a word that may make a cosmetic thing matter: "saved search", "disk size".
func (p phrase) isCosmetic() bool { return p.saysNothing() || p.has(cosmetic|shown) }

// innerRisks gives the risks of the verb inside a phrase that is listed as harmless.
func (l *language) innerRisks(tokens []string, meaning term) (risks classSet) {
	if len(tokens) < 2 || !meaning.has(acts) {
		return 0
	}
	for _, part := range [][]string{tokens[:len(tokens)-1], tokens[1:]} {
		for start := range part {
			verb, _ := l.lookUp(part[start:], allWords)
			risks |= verb.verbs
			if verb.has(tidies) {
				risks |= verb.mentions
			}
			if verb.has(closes) {
				risks |= discard
			}
		}
	}
	return risks
}

// innerRisksThatCount gives those risks back where the verb has another object: "Remove link history",
// "Remove link and files".
func innerRisksThatCount(r reading) (risks classSet) {
	g, joined := r.grammar, r.has(joiner)
	hasObject := false // before a verb that comes last
	for i, p := range r.phrases {
		runsOn := g.headLast && !g.verbLast && i+1 < len(r.phrases) && (g.topicFirst || !r.phrases[i+1].saysNothing())
		if joined || runsOn || hasObject {
			risks |= p.innerRisks
		}
		hasObject = hasObject || g.verbLast && !p.isCosmetic()
	}
	return risks
}

// tidiesCosmetics is true of "Reset column width", and false of "Clear search history" and "Clear mail in view".
func tidiesCosmetics(r reading) bool {
	words := slices.Clone(r.phrases)
	verb := slices.IndexFunc(words, func(p phrase) bool { return p.has(tidies) })
	if verb < 0 || r.unread > 0 || words[verb] != r.grammar.verbOf(words) {
		return false
	}
	words = slices.Delete(words, verb, verb+1)
	if slices.ContainsFunc(words, func(p phrase) bool { return p.risks() != 0 || p.has(joiner) || !p.isCosmetic() }) {
		return false
	}
	for len(words) > 0 && words[0].saysNothing() {
		words = words[1:]
	}
	head := 0
	for r.grammar.headLast && head+1 < len(words) && !words[head+1].saysNothing() && words[head].has(noun|page|acts) {
		head++
	}
	if len(words) == 0 || !words[head].has(cosmetic) {
		return false
	}
	// In 検索の履歴 the thing comes after a particle, so only a lone run of nouns is trusted.
	return !r.grammar.headLast || len(withoutFillers(words[head+1:])) == 0
}
