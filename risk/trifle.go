package risk

import "slices"

// This file tells when a risky verb is done to something that does not matter.

// isCosmetic is false of a word that may make a trifle matter: "saved search", "disk size".
func (p phrase) isCosmetic() bool { return p.saysNothing() || p.senses.has(cosmetic|shown) }

// innerRisks gives the risks of the verb inside a phrase that is listed as harmless.
func (l *language) innerRisks(tokens []string, meaning term) (risks classSet) {
	if len(tokens) < 2 || !meaning.senses.has(acts) {
		return 0
	}
	for _, part := range [][]string{tokens[:len(tokens)-1], tokens[1:]} {
		for start := range part {
			verb, _ := l.lookUp(part[start:], allWords)
			if risks |= verb.verbs; verb.senses.has(tidies) {
				risks |= verb.mentions
			}
			if verb.senses.has(closes) {
				risks |= discard
			}
		}
	}
	return risks
}

// innerRisksThatCount gives those risks back where the verb has another object: "Remove link history", "Remove link and files".
func innerRisksThatCount(r reading) (risks classSet) {
	joined := len(r.clauses()) > 1
	hasObject := false // before a verb that comes last
	for i, p := range r.phrases {
		runsOn := r.grammar.headLast && !r.grammar.verbLast && i+1 < len(r.phrases) && (r.grammar.topicFirst || !r.phrases[i+1].saysNothing())
		if joined || runsOn || hasObject {
			risks |= p.innerRisks
		}
		hasObject = hasObject || r.grammar.verbLast && !p.isCosmetic()
	}
	return risks
}

// tidiesCosmetics is true of "Reset column width", and false of "Clear search history" and "Clear mail in view".
func tidiesCosmetics(r reading) bool {
	words := slices.Clone(r.phrases)
	verb := slices.IndexFunc(words, func(p phrase) bool { return p.senses.has(tidies) })
	if verb < 0 || r.unread > 0 || words[verb] != r.grammar.verbOf(words) {
		return false
	}
	words = slices.Delete(words, verb, verb+1)
	if slices.ContainsFunc(words, func(p phrase) bool { return p.risks() != 0 || p.senses.has(joiner) || !p.isCosmetic() }) {
		return false
	}
	for len(words) > 0 && words[0].saysNothing() {
		words = words[1:]
	}
	head := 0
	for r.grammar.headLast && head+1 < len(words) && !words[head+1].saysNothing() && words[head].senses.has(noun|page|acts) {
		head++
	}
	if len(words) == 0 || !words[head].senses.has(cosmetic) {
		return false
	}
	// In 検索の履歴 the thing comes after a particle, so only a lone run of nouns is trusted.
	return !r.grammar.headLast || !slices.ContainsFunc(words[head+1:], func(p phrase) bool { return !p.saysNothing() })
}
