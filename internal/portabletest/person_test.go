//go:build portable

package portabletest

import (
	"image"
	"image/color"
	"slices"

	"guard/internal/desktop"
)

const promptName = "guard-confirm"

// prompt is the window as a person knows it: by looking.
type prompt struct {
	*session
	window desktop.Window
}

// awaitPrompt returns once the card is drawn and has the focus.
func (s *session) awaitPrompt() *prompt {
	s.Helper()
	p := &prompt{session: s}
	s.await("the card", func() bool {
		p.window = s.focused()
		return p.window.Title == promptName && p.colourAt(p.denyButton()).R > p.colourAt(p.fromCorner(-10, -35)).R
	})
	if class := s.display.Class(p.window); !slices.Equal(class, []string{promptName, promptName}) {
		s.Fatalf("the prompt's class is %q", class)
	}
	return p
}

func (p *prompt) fromCorner(x, y int) image.Point { return p.window.Bounds.Max.Add(image.Pt(x, y)) }

// These points are on the controls, and clear of their labels.
func (p *prompt) allowButton() image.Point { return p.fromCorner(-30, -35) }
func (p *prompt) denyButton() image.Point  { return p.fromCorner(-174, -35) }
func (p *prompt) tickBox() image.Point     { return p.fromCorner(22-p.window.Bounds.Dx(), -78) }

func (p *prompt) colourAt(point image.Point) color.RGBA {
	p.Helper()
	pixel, err := p.display.Image(image.Rectangle{point, point.Add(image.Pt(1, 1))})
	p.must(err)
	return pixel.RGBAAt(point.X, point.Y)
}

func (p *prompt) allowIsLive() bool {
	c := p.colourAt(p.allowButton())
	return int(c.B) > int(c.R)+100
}

func (p *prompt) boxIsLive() bool {
	c := p.colourAt(p.tickBox())
	return int(c.R) > int(c.B)+120
}

func (p *prompt) live() *prompt {
	p.Helper()
	p.await("Allow to come alive", p.allowIsLive)
	return p
}

func (p *prompt) press(chords ...string) {
	p.Helper()
	for _, chord := range chords {
		p.must(p.person.Press(chord))
	}
}

func (p *prompt) click(at image.Point) {
	p.Helper()
	p.must(p.person.Drag(at, at))
}

func (p *prompt) allowByKey() {
	p.Helper()
	p.live().press("alt+a")
}

func (p *prompt) allowByMouse() {
	p.Helper()
	p.live().click(p.allowButton())
}

func (p *prompt) isGone() bool {
	windows, err := p.display.Clients()
	return err == nil && !slices.ContainsFunc(windows, func(w desktop.Window) bool { return w.Frame == p.window.Frame })
}
