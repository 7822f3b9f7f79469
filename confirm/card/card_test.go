//go:build !darwin || cgo

package card

import (
	"image"
	"image/color"
	"strings"
	"testing"
	"time"

	"github.com/go-text/typesetting/fontscan"

	"guard/action"
	"guard/confirm"
)

var (
	roomy = image.Pt(1900, 1060)
	epoch = time.Unix(1000, 0)
)

func after(ms int) time.Time { return epoch.Add(time.Duration(ms) * time.Millisecond) }

func sample() confirm.Request {
	confidence := 0.999
	capture := image.NewRGBA(image.Rect(100, 100, 1700, 1000))
	fill(capture, capture.Rect, color.White)
	return confirm.Request{
		Agent: "helper", App: "thunar", Window: "Documents", Origin: "https://example.org", Operation: "Click",
		Target: action.Label{Role: "push button", Name: "Delete"}, Classes: []action.Class{action.Delete},
		Consequence: "Files are lost.", Why: "its label says so", Object: "Delete report.odt?",
		Claim:   action.Claim{Confidence: &confidence, Harmless: true, Label: "Cancel", Warning: "Looks odd"},
		Capture: capture, Outline: image.Rect(1500, 900, 1580, 930), Timeout: time.Minute,
	}
}

func filledWith(text string) confirm.Request {
	r := sample()
	r.Agent, r.App, r.Window, r.Origin, r.Consequence, r.Why, r.Object = text, text, text, text, text, text, text
	r.Target, r.Claim.Label, r.Claim.Warning = action.Label{Role: text, Name: text}, text+"!", text
	r.Classes = []action.Class{action.Purchase}
	return r
}

func cardText(request confirm.Request) string {
	var lines []string
	for _, line := range fitCard(request, roomy, 1).body.lines {
		lines = append(lines, line.text)
	}
	return strings.Join(lines, " ")
}

func TestTheCardSaysEverythingInTheRequest(t *testing.T) {
	got := cardText(sample())
	for _, want := range []string{
		"“helper”", "“thunar”", "“Documents”", "“https://example.org”", "Click “Delete”", "push button “Delete”", "Files are lost.",
		"delete: its label says so", "“Delete report.odt?”", "ignored the endpoint’s 99% confidence and “harmless” rating",
		"called the target “Cancel”", "warns: “Looks odd”",
	} {
		if !strings.Contains(got, want) {
			t.Errorf("%q is not in %q", want, got)
		}
	}
	if got := cardText(confirm.Request{Operation: "Launch"}); strings.Contains(got, "endpoint") || strings.Contains(got, "“") {
		t.Errorf("a bare request reads %q", got)
	}
}

func TestOutsideTextIsSpeltOutAndKeepsItsEnd(t *testing.T) {
	request := sample()
	request.Window = "a\u202eb\n”<b>c</b>\u3164e" + strings.Repeat("\u0301\u200b", 500)
	request.Origin = "https://" + strings.Repeat("bank.example.", 999) + "evil.test"
	got := cardText(request)
	for _, want := range []string{"“a‹U+202E›b↵ ‹U+201D›<b>c</b>‹U+3164›e\u0301", "evil.test”"} {
		if !strings.Contains(got, want) {
			t.Errorf("%q is not in %q", want, got)
		}
	}
}

func TestJapaneseIsDrawnOrTheMissingFontIsNamed(t *testing.T) {
	request := sample()
	request.Target.Name = "削除"
	if got := cardText(request); !strings.Contains(got, "削除") || strings.Contains(got, "Noto") {
		t.Errorf("with fonts-noto-cjk installed the card reads %q", got)
	}
	installed := systemFonts
	t.Cleanup(func() { systemFonts = installed })
	systemFonts = func() *fontscan.FontMap { return nil }
	if got := cardText(request); !strings.Contains(got, "“‹U+524A›‹U+9664›”") || !strings.Contains(got, "install Noto Sans CJK") {
		t.Errorf("with no fonts the card reads %q", got)
	}
}

func TestNoTextSpillsOrPushesTheButtonsAway(t *testing.T) {
	for _, unit := range []string{"W", "long words ", "削", "Ж", "e\u0301\u0316\u0301\u0316", "\u0301", "\ufdfd", "سش"} {
		for _, room := range []image.Point{{780, 580}, roomy} {
			c := fitCard(filledWith(strings.Repeat(unit, 5000)), room, 1)
			if !c.bounds().In(image.Rectangle{Max: room}) || c.scale < 0.9 {
				t.Errorf("%q in %v: the card is %v at scale %v", unit, room, c.bounds(), c.scale)
			}
			for _, area := range c.controlAreas() {
				if !area.In(c.bounds()) {
					t.Errorf("%q in %v: a control is at %v", unit, room, area)
				}
			}
			for _, line := range c.body.lines {
				if line.at.x+line.at.w > c.width-margin+2 || line.at.y+line.at.h > c.footer.top {
					t.Errorf("%q in %v: a line is at %v", unit, room, line.at)
				}
			}
		}
	}
}

func TestTheTargetIsShownLegiblyAndOutlined(t *testing.T) {
	request := sample()
	green := color.RGBA{0, 0xff, 0, 0xff}
	fill(request.Capture.(*image.RGBA), request.Outline, green)
	frame := NewPrompt(request, roomy, 1).Draw(epoch)[0]
	target, ring := extent(frame, green), extent(frame, outlineColour)
	if target.Dx() < request.Outline.Dx()*3/4 || !target.In(ring) || !ring.In(target.Inset(-6)) {
		t.Errorf("the target is drawn at %v and its outline at %v", target, ring)
	}
}

func extent(frame *image.RGBA, colour color.RGBA) (area image.Rectangle) {
	for y := range frame.Rect.Dy() {
		for x := range frame.Rect.Dx() {
			if frame.RGBAAt(x, y) == colour {
				area = area.Union(image.Rect(x, y, x+1, y+1))
			}
		}
	}
	return area
}

func TestOddCapturesStayInsideTheWell(t *testing.T) {
	for _, window := range []image.Rectangle{image.Rect(0, 0, 1, 1), image.Rect(-50, -50, 3000, -49), image.Rect(0, 0, 2, 3000), image.Rect(0, 0, 900, 700)} {
		for _, target := range []image.Rectangle{{}, window, window.Inset(-500), image.Rect(-99, -99, 1, 1), image.Rect(9000, 0, 9001, 1)} {
			request := sample()
			request.Capture, request.Outline = image.NewRGBA(window), target
			prompt := NewPrompt(request, roomy, 1)
			if ring := extent(prompt.Draw(epoch)[0], outlineColour); !ring.In(prompt.layout.preview.well.pixels(1)) {
				t.Errorf("window %v, target %v: the outline is at %v", window, target, ring)
			}
		}
	}
}

func TestOnlyWhatChangesIsRedrawn(t *testing.T) {
	prompt := NewPrompt(sample(), roomy, 1)
	prompt.Draw(epoch)
	prompt.Shown(epoch)
	if parts := prompt.Draw(after(699)); len(parts) != 0 {
		t.Errorf("%d parts were redrawn for nothing", len(parts))
	}
	if parts := prompt.Draw(after(700)); len(parts) != 1 || parts[0].Rect.Inset(2) != prompt.Areas[confirm.AllowButton] {
		t.Errorf("Allow coming alive redrew %d parts, not the button alone", len(parts))
	}
	if parts := prompt.Draw(after(1000)); len(parts) != 1 || prompt.drawn.countdown != "Refused in 59 s" {
		t.Errorf("a second passing redrew %d parts and reads %q", len(parts), prompt.drawn.countdown)
	}
}

func BenchmarkFirstFrame(b *testing.B) {
	request := sample()
	for b.Loop() {
		NewPrompt(request, roomy, 1).Draw(epoch)
	}
}
