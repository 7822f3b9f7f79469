//go:build !darwin || cgo

package confirm

import (
	"image"
	"strings"
	"testing"
	"time"

	"guard/action"
)

func withOffers(r Request) Request {
	r.CanStop, r.Mandate, r.HaltHotkey = true, "it delete things", action.Chord{Key: "Pause"}
	return r
}

func TestTheFurtherAnswersCountOnlyWhereOffered(t *testing.T) {
	purchase := withOffers(sample())
	purchase.Classes = []action.Class{action.Purchase}
	stop, mandate, halt := Answer{Decision: Denied, Stop: true}, Answer{Decision: Allowed, Mandate: true}, Answer{Decision: Denied, Halt: true}
	for name, c := range map[string]struct {
		request Request
		input   Input
		word    string
		want    Answer
	}{
		"stop":                   {withOffers(sample()), covered(key(KeyAltS, 0)), "stop", stop},
		"mandate":                {withOffers(sample()), key(KeyAltM, 700), "MANDATE", mandate},
		"halt":                   {withOffers(sample()), covered(key(KeyHalt, 0)), "halt", halt},
		"mandate while dead":     {withOffers(sample()), key(KeyAltM, 699), "", Answer{}},
		"mandate while covered":  {withOffers(sample()), covered(key(KeyAltM, 800)), "", Answer{}},
		"mandate for a purchase": {purchase, key(KeyAltM, 800), "agree\rmandate", Answer{}},
		"stop, not offered":      {sample(), key(KeyAltS, 800), "stop", Answer{}},
		"mandate, not offered":   {sample(), key(KeyAltM, 800), "mandate", Answer{}},
		"halt, not offered":      {sample(), key(KeyHalt, 800), "halt", Answer{}},
	} {
		card, terminal := rulesFor(c.request), NewTextPrompt(c.request)
		card.shownAt, c.input.Device = epoch, ""
		card.handle(c.input)
		terminal.Shown(epoch)
		for _, char := range c.word + "\r" {
			terminal.Type(char, "", after(800))
		}
		onCard, _ := card.result(after(60000))
		if typed, _ := terminal.Result(after(60000)); onCard != c.want || typed != c.want {
			t.Errorf("%s: the card gives %+v and the terminal %+v", name, onCard, typed)
		}
	}
}

func TestTheFurtherButtonsCanBeClicked(t *testing.T) {
	for button, want := range map[control]Answer{stopButton: {Decision: Denied, Stop: true}, mandateButton: {Decision: Allowed, Mandate: true}} {
		p := NewPrompt(withOffers(sample()), image.Pt(780, 580), 1)
		p.Shown(epoch)
		at := p.rules.areas[button].Min
		p.Handle(down(at, 800))
		p.Handle(up(at, 801))
		want.Device = "mouse"
		if got, _ := p.Result(after(802)); got != want {
			t.Errorf("got %+v, want %+v", got, want)
		}
	}
}

func TestOffersAndNoticesAreSaidInFull(t *testing.T) {
	r := withOffers(sample())
	r.Mandate, r.Details = strings.Repeat("term ", 150)+"end", []string{strings.Repeat("detail ", 100) + "last"}
	r.FromPixels, r.Notice, r.Asker = true, "An edit waits.", "guard resume"
	for _, got := range []string{cardText(r), strings.Join(NewTextPrompt(r).Lines(), " ")} {
		for _, want := range []string{"also lets " + r.Mandate + ".", r.Details[0], "read from pixels", r.Notice, "The command “guard resume” asks to"} {
			if !strings.Contains(got, want) {
				t.Errorf("%q is not in %q", want, got)
			}
		}
	}
}

func TestACommandIsShownWholeWithNothingUnseen(t *testing.T) {
	const shown = "rm  -r‹tab›a‹U+202E›b‹U+00A0›‹U+001B›‹U+05D0›‹U+21B5›‹U+2039›é ↵"
	const repeats = 80
	r := Request{Operation: "Run a command", Command: strings.Repeat("rm  -r\ta\u202eb\u00a0\x1b\u05d0↵‹é \n", repeats), Timeout: time.Minute}
	var onTerminal []string
	for _, line := range NewTextPrompt(r).Lines() {
		if rest, ok := strings.CutPrefix(line, "  │ "); ok {
			onTerminal = append(onTerminal, rest)
		}
	}
	showings := [][]string{onTerminal}
	for _, room := range []image.Point{{780, 580}, roomy} {
		c := fitCard(r, room, 1)
		var lines []string
		for _, line := range c.body.lines {
			if line.face() == monospace() {
				lines = append(lines, line.text)
			}
		}
		if showings = append(showings, lines); !c.bounds().In(image.Rectangle{Max: room}) || c.scale < 0.6 {
			t.Errorf("in %v the card is %v at scale %v", room, c.bounds(), c.scale)
		}
	}
	for _, lines := range showings {
		if got := strings.ReplaceAll(strings.Join(lines, ""), "␣", " "); got != strings.Repeat(shown, repeats) {
			t.Errorf("the command reads %q", got)
		}
		if got := strings.Join(lines, "\n"); strings.Contains(got, " \n") {
			t.Errorf("a space is lost at the end of a line of %q", got)
		}
	}
}

func BenchmarkFirstFrameWithOffers(b *testing.B) {
	request := withOffers(sample())
	for b.Loop() {
		NewPrompt(request, roomy, 1).Draw(epoch)
	}
}
