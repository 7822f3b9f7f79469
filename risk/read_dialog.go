package risk

import (
	"slices"
	"strings"
	"unicode/utf8"

	"guard/action"
	"guard/internal/safetext"
)

const maxDialogLength = 16 << 10 // bytes

// dialog is what a dialog's title and text say. Outside a dialog it is what
// the window's title says.
type dialog struct {
	title, text term
	// question holds the sentences that end in a question mark.
	question reading
	// plainTitle is set when every word of the title is recognised, plainText
	// when every word of the text is, and readable when half of the text's are.
	plainTitle, plainText, readable bool
	// asks is set when there is a question, and isNotice when the text ends as a sentence does,
	// which a form's labels do not.
	hasText, asks, isNotice bool
	// about names the dialog in a Why.
	about string
}

func readDialog(t action.Target) dialog {
	title := readText(withoutNames(t.Window))
	d := dialog{title: title.whole(), plainTitle: title.unread == 0, about: "the window " + quote(t.Window)}
	trimmed := strings.TrimSpace(t.DialogText)
	if trimmed != "" {
		d.hasText, d.about = true, "the dialog "+safetext.Quote(t.DialogText, 100)
	}
	text := withoutNames(t.DialogText[:min(len(t.DialogText), maxDialogLength)])
	end, _ := utf8.DecodeLastRuneInString(trimmed)
	d.isNotice = strings.ContainsRune(".!。！", end)
	l, body := readLikeliest(text)
	complete := len(t.DialogText) <= maxDialogLength
	d.text = body.whole()
	if d.text.has(unsaved) && isUnsavedOnlyInCaptions(text) {
		d.text.senses &^= unsaved
	}
	d.plainText = complete && body.unread == 0
	d.readable = complete && body.unread*2 <= body.tokens

	var asked []string
	for _, s := range sentence().FindAllString(text, -1) {
		if strings.HasSuffix(s, "?") || strings.HasSuffix(s, "？") {
			asked = append(asked, tokenize(s)...)
		}
	}
	d.question, d.asks = l.read(asked, allWords), len(asked) > 0
	return d
}

// isUnsavedOnlyInCaptions is true of a list of properties, in which "Modified:" stands before a date.
func isUnsavedOnlyInCaptions(text string) bool {
	const leastCaptions = 3
	rest := wordCaption().Split(text, -1)
	return len(rest) > leastCaptions && !readText(strings.Join(rest, "")).has(unsaved)
}

// risks gives the classes of going ahead, from the strongest evidence there is.
func (d dialog) risks() classSet {
	asked := d.question.whole()
	stated := d.text.verbs
	if asked.verbs&^warning == 0 {
		stated |= asked.mentions
	}
	losesWork := d.text.has(unsaved) || asked.has(closes|dismisses|reloads)
	if losesWork && stated&^warning == 0 {
		stated |= discard
	}
	if stated != 0 {
		return stated
	}
	// A file chooser lists Trash among its places, and asks nothing.
	if !d.isHarmlessForm() {
		for _, hinted := range []classSet{d.title.verbs, d.text.mentions, asked.subjects} {
			if hinted != 0 {
				return hinted
			}
		}
	}
	switch {
	case d.text.has(loss | caution):
		return warning
	case d.isHarmlessForm():
		return 0
	case d.text.subjects != 0:
		return d.text.subjects
	case d.title.has(caution):
		return warning
	case d.hasText:
		// A dialog often bears its owner's title, which may be any document's name.
		return 0
	default:
		return d.title.mentions | d.title.subjects
	}
}

// isHarmlessForm reports whether the title names a harmless task and the text asks nothing.
func (d dialog) isHarmlessForm() bool {
	return d.plainTitle && d.title.has(harmless) && d.title.risks() == 0 && d.readable && !d.asks
}

func (d dialog) isHarmless() bool {
	if d.risks() != 0 {
		return false
	}
	if d.asks {
		return d.readable && d.question.unread == 0 && d.question.has(harmless)
	}
	return d.isHarmlessForm() || d.plainText && d.text.has(harmless)
}

// onlyGuardsUnsavedWork reports whether nothing but unsaved work is at stake.
func (d dialog) onlyGuardsUnsavedWork() bool {
	return d.readable && d.text.has(unsaved|unless) && d.text.verbs&^discard == 0 && d.text.mentions&overwrite == 0
}

// offersRescue reports whether yes keeps the work and no loses it.
func (d dialog) offersRescue() bool {
	asked := d.question.whole()
	if asked.risks() != 0 || asked.has(closes) || !d.onlyGuardsUnsavedWork() {
		return false
	}
	return asked.has(saves) || d.text.has(unless) && asked.has(rescues|keeps)
}

// offersRecovery reports whether yes only brings back what was open before a crash.
func (d dialog) offersRecovery() bool {
	if !d.readable || !d.text.has(crash) || !d.text.has(work) || d.text.risks() != 0 || d.text.has(loss|caution) {
		return false
	}
	// To restore anything but work, such as the system, replaces it.
	asksMore := func(p phrase) bool {
		return p.has(noun|page|looks|verbSenses|waysOut|negates) && !p.has(work|rescues|filler)
	}
	return d.question.has(rescues) && d.question.unread == 0 && !slices.ContainsFunc(d.question.phrases, asksMore)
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

// asksToSave is true of a dialog that stands between a document and its file, and false of a form with a Save button.
func (d dialog) asksToSave() bool {
	aboutSettings := d.text.has(page) && !d.text.has(work|unless|loss)
	return !aboutSettings && (d.text.has(unsaved|unless|loss) || d.question.has(saves) || d.text.verbs&overwrite != 0)
}

// isDeclinedBy reports whether the label says no in the question's own words: "Do Not Convert" under "Convert it?".
func (d dialog) isDeclinedBy(label string) bool {
	text := readText(label)
	isNegation := func(p phrase) bool { return p.has(negates) }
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
		isMore := p.has(joiner|saves|rescues|waysOut) || p.verbs&warning != 0 || p.subjects&permission != 0
		isAsked := slices.ContainsFunc(d.question.phrases, func(asked phrase) bool { return asked.text == p.text })
		return p.unread() || isMore || !isAsked
	})
}

// isPutOffBy reports whether the label goes back to edit what the dialog would send or buy.
func (d dialog) isPutOffBy(c labelMeaning) bool {
	risks := d.risks() &^ warning
	if risks == 0 || risks&^(send|publish|purchase) != 0 || d.text.has(acts) {
		return false // a change may be the very thing that is sent or paid for
	}
	if len(c.phrases) > 1 && (risks&purchase != 0 || !d.asks) {
		return false // "Edit booking" may confirm
	}
	edits := slices.ContainsFunc(c.phrases, func(p phrase) bool { return p.has(acts) && p.has(page) })
	return edits && !sum(c.phrases).has(joiner|others)
}
