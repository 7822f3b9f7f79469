//go:build !darwin || cgo

package card

import (
	"image"
	"strings"
	"testing"
	"time"

	"guard/action"
	"guard/confirm"
)

func withOffers(r confirm.Request) confirm.Request {
	r.CanStop, r.Mandate, r.HaltHotkey = true, "it delete things", action.Chord{Key: "Pause"}
	return r
}

func TestTheFurtherButtonsCanBeClicked(t *testing.T) {
	for button, want := range map[confirm.Control]confirm.Answer{confirm.StopButton: {Decision: confirm.Denied, Stop: true}, confirm.MandateButton: {Decision: confirm.Allowed, Mandate: true}} {
		p := NewPrompt(withOffers(sample()), image.Pt(780, 580), 1)
		p.Shown(epoch)
		at := p.Areas[button].Min
		p.Handle(confirm.Input{Gesture: confirm.PointerDown, Device: "mouse", Time: after(800), At: at})
		p.Handle(confirm.Input{Gesture: confirm.PointerUp, Device: "mouse", Time: after(801), At: at})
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
	for _, got := range []string{cardText(r), strings.Join(confirm.NewTextPrompt(r).Lines(), " ")} {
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
	r := confirm.Request{Operation: "Run a command", Command: strings.Repeat("rm  -r\ta\u202eb\u00a0\x1b\u05d0↵‹é \n", repeats), Timeout: time.Minute}
	var onTerminal []string
	for _, line := range confirm.NewTextPrompt(r).Lines() {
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
