package confirm

import (
	"fmt"
	"strings"
	"time"
	"unicode"
)

// A terminal cannot tell a fresh press from auto-repeat or from other typing,
// so each step there is a word instead of a key.
const (
	tickWord    = "agree"
	allowWord   = "allow"
	mandateWord = "mandate"
	stopWord    = "stop"
	haltWord    = "halt"
)

const (
	escape    = 0x1b
	interrupt = 0x03
	endOfText = 0x04
	backspace = 0x08
	rubOut    = 0x7f
)

const (
	// factLimit keeps a usual request within one screenful.
	factLimit = 160
	maxTyped  = 12
	// A command is set in lines of commandColumns, and flows if they would be more than commandRows.
	commandColumns = 74
	commandRows    = 12
)

// TextPrompt is Prompt for a terminal: the card's words and rules without its
// pixels. A presenter prints Lines, calls Shown, and then feeds Type and
// prints Status several times a second until there is a Result.
type TextPrompt struct {
	words wording
	rules rules
	typed []rune
}

// NewTextPrompt words a request.
func NewTextPrompt(request Request) *TextPrompt {
	return &TextPrompt{
		words: wording{request, &cleaner{drawable: func(rune) bool { return true }}},
		rules: rulesFor(request),
	}
}

// Lines gives the question, free of control characters.
func (p *TextPrompt) Lines() []string {
	w := p.words
	lines := []string{"guard: " + w.asker()(factLimit)}
	add := func(label, text string) {
		if text != "" {
			lines = append(lines, "  "+label+text)
		}
	}
	add("", w.headline()(factLimit))
	add("", w.plain(w.Consequence)(maxText))
	object, whole := w.wholeObject()
	if !whole {
		object = w.quoted("", w.Object, "")(maxText)
	}
	add("", object)
	for _, line := range p.commandLines() {
		add("│ ", line)
	}
	for _, detail := range w.Details {
		add("", w.cleaner.whole(detail))
	}
	add("", w.warning()(factLimit))
	for _, f := range w.facts() {
		add(fmt.Sprintf("%-13s", f.label), f.value(factLimit))
	}
	add("", w.ignoredClaim()(factLimit))
	add("", w.pixelNotice()(factLimit))
	add("", w.plain(w.Notice)(maxText))
	add("", w.offer("Entering "+mandateWord+" allows this, and"))
	if p.rules.canStop {
		add("", stopLabel+": enter "+stopWord+".")
	}
	if p.rules.canHalt {
		add("", "Halt every agent: enter "+haltWord+".")
	}
	if p.rules.needsTick {
		add("", fmt.Sprintf("First type %s, which means: %s.", tickWord, tickLabel(w.Classes)))
	}
	return lines
}

func (p *TextPrompt) commandLines() []string {
	column := func(rune) float32 { return 1 }
	if lines := p.words.commandLines(commandColumns, column, false); len(lines) <= commandRows {
		return lines
	}
	return p.words.commandLines(commandColumns, column, true)
}

// Status is one short line: the countdown, the step on offer, and what has been typed.
func (p *TextPrompt) Status(now time.Time) string {
	status := countdown(p.rules.remaining(now)) + ". Esc denies."
	if word, _ := p.step(now); word != "" {
		status += fmt.Sprintf(" To go on, enter %s: %s", word, string(p.typed))
	}
	return status
}

// step gives the word on offer and what it stands for; no word in the dead time.
func (p *TextPrompt) step(now time.Time) (string, Gesture) {
	switch {
	case p.rules.live(allowButton, now):
		return allowWord, KeyAltA
	case p.rules.live(tickBox, now):
		return tickWord, KeyAltC
	default:
		return "", KeyEscape
	}
}

// Shown starts the countdown, and the dead time.
func (p *TextPrompt) Shown(at time.Time) { p.rules.shownAt = at }

// Type takes one character, typed on device no earlier than at. Esc, Ctrl+C
// and Ctrl+D deny. A word counts only on its own and ended by Return: an agent
// can type letters into a terminal unasked, but not that.
func (p *TextPrompt) Type(char rune, device string, at time.Time) {
	word, gesture := p.step(at)
	switch {
	case char == escape || char == interrupt || char == endOfText:
		p.rules.handle(Input{Gesture: KeyEscape, Device: device, Time: at})
	case word == "":
	case char == backspace || char == rubOut:
		p.typed = p.typed[:max(0, len(p.typed)-1)]
	case char == '\r' || char == '\n':
		gestures := map[string]Gesture{word: gesture, mandateWord: KeyAltM, stopWord: KeyAltS, haltWord: KeyHalt}
		if entered, ok := gestures[strings.ToLower(string(p.typed))]; ok {
			p.rules.handle(Input{Gesture: entered, Device: device, Time: at})
		}
		p.typed = nil
	case !unicode.IsPrint(char):
		p.typed = nil
	case len(p.typed) < maxTyped:
		p.typed = append(p.typed, char)
	}
}

// Result gives the answer once there is one; after that it never changes.
func (p *TextPrompt) Result(now time.Time) (answer Answer, done bool) { return p.rules.result(now) }
