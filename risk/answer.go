package risk

import (
	"cmp"
	"slices"
)

// This file judges the answers to a dialog.

// answer judges a button that agrees. Only a plain yes, or the question's own
// verb, takes up an offer to keep work: "Continue" may mean without saving.
func (d dialog) answer(subject string, c labelMeaning) finding {
	accepts := c.isOnly(affirms) && c.senses.has(assents) || c.senses.has(rescues) && d.question.has(rescues)
	if accepts && (d.offersRescue() || d.offersRecovery()) {
		return ordinary(subject + " keeps the work in " + d.about)
	}
	return d.agree(subject)
}

// agree judges going ahead with whatever the dialog proposes.
func (d dialog) agree(subject string) finding {
	switch {
	case d.risks() != 0:
		return finding{d.risks(), subject + " goes ahead with " + d.about}
	case d.isHarmless():
		return ordinary(subject + " in " + d.about + ", which is harmless")
	default:
		return finding{unknown, subject + " in " + d.about + ", which is not recognised"}
	}
}

// backOut judges a button such as Cancel, No or Keep.
func (d dialog) backOut(subject string, c labelMeaning) finding {
	asked := d.question.whole()
	switch {
	case c.repeats(d.question.phrases):
		return d.agree(subject)
	case c.isOnly(dismisses):
	case !d.readable:
		return finding{unknown, subject + " in " + d.about + ", which is not recognised"}
	case c.senses.has(keeps) && d.risks()&(warning|execute) != 0 && d.risks()&(deletion|overwrite|discard) == 0:
		return finding{warning, subject + " goes ahead with " + d.about}
	case c.senses.has(declines|refuses) && d.offersToKeep(),
		d.text.senses.has(unless) && d.text.senses.has(loss):
		return finding{discard, subject + " gives up what " + d.about + " would keep"}
	case asked.senses.has(beforehand):
		return finding{cmp.Or(d.risks(), unknown), subject + " skips a step and goes ahead with " + d.about}
	case d.text.senses.has(loss|unsaved) && asked.risks() == 0 && !asked.senses.has(closes|reloads|affirms) && !d.asksIfSure():
		// Work is at stake, and the question does not show which answer loses it.
		return finding{discard, subject + " may give up the work in " + d.about}
	}
	return ordinary(subject + " backs out")
}

// asksIfSure is true of "Are you sure you want to do this?", which names no way to keep the work.
func (d dialog) asksIfSure() bool {
	return d.question.unread == 0 && d.question.has(caution) && !d.question.has(verbSenses|waysOut|negates)
}

// offersToKeep reports whether no may lose work. A risky word in the document's name must not hide that.
func (d dialog) offersToKeep() bool {
	if d.question.has(saves) && d.question.has(unsaved|closes) {
		return true
	}
	return d.question.has(saves|keeps|rescues) && d.risks()&(overwrite|deletion) == 0
}

// save judges a Save button, which is safe unless the dialog says what else is at stake.
func (d dialog) save(subject string) finding {
	switch {
	case d.onlyGuardsUnsavedWork():
		return ordinary(subject + " keeps the work in " + d.about)
	case d.text.senses.has(loss):
		return finding{d.risks()&^(discard|warning) | overwrite, subject + " goes ahead with " + d.about}
	default:
		return d.agree(subject)
	}
}

// isDeclinedBy reports whether the label says no in the question's own words: "Do Not Convert" under "Convert it?".
func (d dialog) isDeclinedBy(label string) bool {
	text := readText(label)
	isNegation := func(p phrase) bool { return p.senses.has(negates) }
	words := slices.DeleteFunc(text.phrases, phrase.saysNothing)
	rest := slices.DeleteFunc(slices.Clone(words), isNegation)
	if len(rest) == 0 || len(words)-len(rest) != 1 || d.question.has(negates|protects) {
		return false
	}
	if !text.grammar.verbLast && !isNegation(words[0]) {
		return false // it is not the verb that is negated
	}
	if d.text.verbs&^text.whole().risks() != 0 && !d.question.has(beforehand) {
		return false // something else may go ahead either way
	}
	// Not to keep, save or heed something is more than a no.
	return !slices.ContainsFunc(rest, func(p phrase) bool {
		return p.term == term{} || p.senses.has(joiner|saves|rescues|waysOut) || p.verbs&warning != 0 || p.subjects&permission != 0 ||
			!slices.ContainsFunc(d.question.phrases, func(asked phrase) bool { return asked.text == p.text })
	})
}

// isPutOffBy reports whether the label goes back to edit what the dialog would send or buy.
func (d dialog) isPutOffBy(c labelMeaning) bool {
	risks := d.risks() &^ warning
	if risks == 0 || risks&^(send|publish|purchase) != 0 || d.text.senses.has(acts) {
		return false // a change may be the very thing that is sent or paid for
	}
	if len(c.phrases) > 1 && (risks&purchase != 0 || d.question.tokens == 0) {
		return false // "Edit booking" may confirm
	}
	return slices.ContainsFunc(c.phrases, func(p phrase) bool { return p.senses.has(acts) && p.senses.has(page) }) &&
		!slices.ContainsFunc(c.phrases, func(p phrase) bool { return p.senses.has(joiner | others) })
}
