package testdesk

import (
	"context"
	"errors"
	"fmt"
	"image"
	"image/draw"
	"image/png"
	"os"
	"path/filepath"
	"time"

	"guard/confirm"
)

// RemotePerson sits at a GNOME desk.
type RemotePerson struct {
	desk  *Desk
	hands devices
}

// NewRemotePerson comes by GNOME's remote desktop, so guard takes their answers only under accept_synthetic_input.
func NewRemotePerson(d *Desk) (*RemotePerson, error) {
	hands, err := d.connectRemotely()
	if err != nil {
		return nil, err
	}
	p := &RemotePerson{d, hands}
	return p, errors.Join(p.Press("shift"), p.MoveMouse(image.Pt(5, 300)))
}

// Close leaves the desk.
func (p *RemotePerson) Close() { p.hands.unplug() }

// Press presses and releases a chord.
func (p *RemotePerson) Press(chord string) error { return p.desk.tap(p.hands, chord) }

// Hold puts a chord's keys down, and leaves them so until release is called.
func (p *RemotePerson) Hold(chord string) (release func() error, err error) {
	return func() error { return setKeys(p.hands, chord, false) }, setKeys(p.hands, chord, true)
}

// MoveMouse moves the pointer to a point.
func (p *RemotePerson) MoveMouse(to image.Point) error { return p.hands.move(to) }

// Click clicks at a point.
func (p *RemotePerson) Click(at image.Point) error { return p.Drag(at, at) }

// Drag presses the left button at one point and lets go at another, or the same.
func (p *RemotePerson) Drag(from, to image.Point) error {
	return errors.Join(p.hands.move(from), p.hands.button(1, true), p.hands.move(to), p.hands.button(1, false))
}

// Screenshot gives the whole screen.
func (p *RemotePerson) Screenshot() (image.Image, error) {
	var size [2]int
	if err := p.desk.Eval("global.display.get_size()", &size); err != nil {
		return nil, err
	}
	return p.capture(image.Rect(0, 0, size[0], size[1]))
}

// capture goes by the Shell's own service.
func (p *RemotePerson) capture(area image.Rectangle) (*image.RGBA, error) {
	p.desk.looking.Lock() // it takes one picture at a time
	defer p.desk.looking.Unlock()
	var taken bool
	path := filepath.Join(p.desk.dir, "seen.png")
	service := p.desk.shell.Object("org.gnome.Shell.Screenshot", "/org/gnome/Shell/Screenshot")
	// In a physical layout it multiplies what it is given by the primary monitor's scale.
	var scale int
	if err := p.desk.Eval("imports.gi.St.ThemeContext.get_for_stage(global.stage).scale_factor", &scale); err != nil {
		return nil, err
	}
	corner, size := area.Min.Div(scale), area.Size().Div(scale)
	call := service.Call("org.gnome.Shell.Screenshot.ScreenshotArea", 0, corner.X, corner.Y, size.X, size.Y, false, path)
	if err := call.Store(&taken, &path); err != nil {
		return nil, err
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = errors.Join(file.Close(), os.Remove(path)) }()
	decoded, err := png.Decode(file)
	if err != nil {
		return nil, err
	}
	// A scaled monitor gives more pixels than were asked for.
	picture := image.NewRGBA(decoded.Bounds().Add(corner.Mul(scale)))
	draw.Draw(picture, picture.Rect, decoded, image.Point{}, draw.Src)
	return picture, nil
}

// SaveScreenshot writes the whole screen to a PNG file.
func (p *RemotePerson) SaveScreenshot(path string) error { return saveScreenshot(p, path) }

// KeepEvidence saves the screen of a failed test in the temporary folder, and says where.
func (p *RemotePerson) KeepEvidence(test string) string { return keepEvidence(p, test) }

// Overlay is where guard's card or indicator shows, by its class; empty if it does not.
func (p *RemotePerson) Overlay(class string) image.Rectangle {
	var b [4]int
	_ = p.desk.Eval(fmt.Sprintf(`Main.uiGroup.get_children().filter(a => a.name === %q && a.mapped)
		.flatMap(a => [a.x, a.y, a.x + a.width, a.y + a.height])`, class), &b)
	return image.Rect(b[0], b[1], b[2], b[3])
}

// PromptShowing reports whether a prompt is on the screen now.
func (p *RemotePerson) PromptShowing() bool { return !p.Overlay("guard-confirm").Empty() }

// AwaitPrompt waits until a prompt is on the screen, and says where.
func (p *RemotePerson) AwaitPrompt(ctx context.Context) (card image.Rectangle, err error) {
	err = until(ctx, "a prompt", func() (bool, error) {
		card = p.Overlay("guard-confirm")
		return !card.Empty(), nil
	})
	return card, err
}

// look goes by the card's pixels.
func (p *RemotePerson) look() (promptImage, error) {
	foot := p.Overlay("guard-confirm")
	if foot.Empty() {
		return promptImage{}, errNoPrompt
	}
	foot.Min.Y += foot.Dy() / 2
	picture, err := p.capture(foot)
	if err != nil {
		return promptImage{}, err
	}
	seen, _ := readFoot(picture, picture.Rect)
	for _, at := range []*image.Point{&seen.allow, &seen.box} {
		*at = foot.Min.Add(at.Sub(foot.Min).Mul(foot.Dx()).Div(picture.Rect.Dx()))
	}
	return seen, nil
}

// AllowButton gives the middle of the Allow button, live or not.
func (p *RemotePerson) AllowButton() (image.Point, error) {
	seen, err := p.look()
	return seen.allow, err
}

func (p *RemotePerson) awaitOffer(ctx context.Context, unlike offer) (seen promptImage, err error) {
	err = until(ctx, "the prompt to come alive", func() (bool, error) {
		if seen, err = p.look(); errors.Is(err, errNoPrompt) {
			return false, nil
		}
		live := seen.offer != nothing && seen.offer != unlike
		if !live {
			time.Sleep(confirm.DeadTime / 3) // a look costs the Shell much
		}
		return live, err
	})
	return seen, err
}

// AwaitLive waits until a prompt offers Allow, or the box to tick before it.
func (p *RemotePerson) AwaitLive(ctx context.Context) error {
	_, err := p.awaitOffer(ctx, nothing)
	return err
}

// Allow waits for a prompt, presses Alt+A once that is live (Alt+C first, if there is a box to tick), and returns when it is gone.
func (p *RemotePerson) Allow(ctx context.Context) error {
	return p.allowWith(ctx, "alt+a")
}

// AllowForAWhile is Allow by Alt+M, which takes the offer of a mandate.
func (p *RemotePerson) AllowForAWhile(ctx context.Context) error { return p.allowWith(ctx, "alt+m") }

// AllowForGood is Allow by Alt+R, which has the control remembered.
func (p *RemotePerson) AllowForGood(ctx context.Context) error { return p.allowWith(ctx, "alt+r") }

func (p *RemotePerson) allowWith(ctx context.Context, chord string) error {
	return p.allow(ctx, func(promptImage) error { return p.Press("alt+c") }, func(promptImage) error { return p.Press(chord) })
}

// ClickAllow is Allow with the mouse.
func (p *RemotePerson) ClickAllow(ctx context.Context) error {
	return p.allow(ctx, func(seen promptImage) error { return p.Click(seen.box) }, func(seen promptImage) error { return p.Click(seen.allow) })
}

func (p *RemotePerson) allow(ctx context.Context, tick, allow func(promptImage) error) error {
	seen, err := p.awaitOffer(ctx, nothing)
	for err == nil && seen.offer == boxToTick {
		// A tick that only just follows the box's coming alive may be taken for an early one.
		awhile, stop := context.WithTimeout(ctx, 4*patience)
		if err = tick(seen); err == nil {
			_, _ = p.awaitOffer(awhile, boxToTick)
			seen, err = p.awaitOffer(ctx, nothing)
		}
		stop()
	}
	if err != nil {
		return err
	}
	return p.UntilGone(ctx, func() error { return allow(seen) })
}

// Deny waits for a prompt, presses Esc, and returns when it is gone.
func (p *RemotePerson) Deny(ctx context.Context) error { return p.DenyWith(ctx, "Escape") }

// DenyWith is Deny by another chord.
func (p *RemotePerson) DenyWith(ctx context.Context, chord string) error {
	if _, err := p.AwaitPrompt(ctx); err != nil {
		return err
	}
	return p.UntilGone(ctx, func() error { return p.Press(chord) })
}

// UntilGone gives an answer, and again after a long while, until the prompt that is showing has gone.
func (p *RemotePerson) UntilGone(ctx context.Context, answer func() error) error {
	// The mark tells it from the next prompt.
	const cards = "Main.uiGroup.get_children().filter(a => a.name === 'guard-confirm')"
	if err := p.desk.Eval(cards+".forEach(a => { a.answering = true; })", nil); err != nil {
		return err
	}
	var lastTry time.Time
	return until(ctx, "the prompt to go", func() (bool, error) {
		var showing bool
		if err := p.desk.Eval(cards+".some(a => a.answering)", &showing); !showing || time.Since(lastTry) < 2*patience {
			return !showing, err
		}
		lastTry = time.Now()
		return false, answer()
	})
}
