package testdesk

import (
	"context"
	"errors"
	"fmt"
	"image"
	"sync"
	"time"

	"guard/internal/desktop/x11"
)

const (
	glanceInterval = 10 * time.Millisecond
	// patience is how long the person waits for an effect before trying again.
	patience = 3 * time.Second
)

var errNoPrompt = errors.New("no prompt is showing")

// Person sits at an Xvfb display. They know the prompt only by looking at it,
// and answer through the devices that the server counts as physical.
type Person struct {
	conn            *x11.InputConn
	mouse, keyboard x11.Device
	firstEvent      byte // of XInput
	// hands is held for each gesture, since server grabs do not nest.
	hands sync.Mutex
}

// NewPerson sits down at a display served by Xvfb.
func NewPerson(display string) (*Person, error) {
	conn, err := x11.DialInput(context.Background(), display)
	if err != nil {
		return nil, err
	}
	p := &Person{conn: conn}
	if err := p.findDevices(); err != nil {
		conn.Close()
		return nil, err
	}
	return p, nil
}

// Close leaves the display.
func (p *Person) Close() { p.conn.Close() }

// AwaitPrompt waits until a prompt is on the screen, and says where.
func (p *Person) AwaitPrompt(ctx context.Context) (image.Rectangle, error) {
	seen, err := p.awaitPrompt(ctx)
	return seen.bounds, err
}

// PromptShowing reports whether a prompt is on the screen now.
func (p *Person) PromptShowing() bool {
	_, err := p.findPrompt()
	return err == nil
}

// AllowButton gives the middle of the Allow button, live or not.
func (p *Person) AllowButton() (image.Point, error) {
	window, err := p.findPrompt()
	if err != nil {
		return image.Point{}, err
	}
	seen, err := p.look(window)
	return seen.allow, err
}

// AwaitLive waits until a prompt offers Allow, or the box to tick before it.
func (p *Person) AwaitLive(ctx context.Context) error {
	return until(ctx, "the prompt to come alive", func() (bool, error) {
		seen, err := p.awaitPrompt(ctx)
		return seen.offer != nothing, err
	})
}

// Allow waits for a prompt, presses Alt+A once that is live (Alt+C first, if
// there is a box to tick), and returns when that prompt is gone.
func (p *Person) Allow(ctx context.Context) error {
	return p.answer(ctx, func(seen promptImage) ([]stroke, error) {
		switch seen.offer {
		case boxToTick:
			return p.chord("alt+c")
		case allowButton:
			return p.chord("alt+a")
		default:
			return nil, nil
		}
	})
}

// ClickAllow is Allow with the mouse.
func (p *Person) ClickAllow(ctx context.Context) error {
	return p.answer(ctx, func(seen promptImage) ([]stroke, error) {
		switch seen.offer {
		case boxToTick:
			return p.click(seen.box), nil
		case allowButton:
			return p.click(seen.allow), nil
		default:
			return nil, nil
		}
	})
}

// Deny waits for a prompt, presses Esc, and returns when that prompt is gone.
func (p *Person) Deny(ctx context.Context) error { return p.DenyWith(ctx, "Escape") }

// DenyWith is Deny by another chord, such as "alt+s" or the halt hotkey.
func (p *Person) DenyWith(ctx context.Context, chord string) error {
	return p.answer(ctx, func(promptImage) ([]stroke, error) { return p.chord(chord) })
}

// AllowForAWhile is Allow by Alt+M, which takes the offer of a mandate.
func (p *Person) AllowForAWhile(ctx context.Context) error { return p.allowWith(ctx, "alt+m") }

// AllowForGood is Allow by Alt+R, which has the control remembered.
func (p *Person) AllowForGood(ctx context.Context) error { return p.allowWith(ctx, "alt+r") }

func (p *Person) allowWith(ctx context.Context, chord string) error {
	return p.answer(ctx, func(seen promptImage) ([]stroke, error) {
		if seen.offer != allowButton {
			return nil, nil
		}
		return p.chord(chord)
	})
}

// answer reacts to each look at one prompt, until it is gone.
func (p *Person) answer(ctx context.Context, react func(promptImage) ([]stroke, error)) error {
	first, err := p.awaitPrompt(ctx)
	if err != nil {
		return err
	}
	var lastOffer offer
	var lastTry time.Time
	try := func() error {
		seen, err := p.look(first.prompt)
		if errors.Is(err, errNoPrompt) {
			return nil
		}
		if err != nil || seen.offer == lastOffer && time.Since(lastTry) < patience {
			return err
		}
		strokes, err := react(seen)
		if err != nil || len(strokes) == 0 {
			return err
		}
		lastOffer, lastTry = seen.offer, time.Now()
		return p.perform(strokes)
	}
	return until(ctx, "the prompt to go", func() (gone bool, err error) {
		p.hands.Lock()
		defer p.hands.Unlock()
		// The prompt holds the devices for as long as it is mapped, and cannot
		// let go while frozen, so nothing here reaches an application.
		err = p.WhileFrozen(func(*x11.InputConn) error {
			if gone = !p.stillShowing(first.prompt); gone {
				return nil
			}
			return try()
		})
		if !gone && lastTry.IsZero() {
			time.Sleep(4 * glanceInterval) // the card is not yet live, and each look stops the server
		}
		return gone, err
	})
}

func (p *Person) awaitPrompt(ctx context.Context) (seen promptImage, err error) {
	err = until(ctx, "a prompt", func() (bool, error) {
		window, err := p.findPrompt()
		if err == nil {
			seen, err = p.look(window)
		}
		if errors.Is(err, errNoPrompt) {
			return false, nil
		}
		return true, err
	})
	return seen, err
}

func until(ctx context.Context, what string, done func() (bool, error)) error {
	for {
		if ok, err := done(); ok || err != nil {
			return err
		}
		select {
		case <-ctx.Done():
			return fmt.Errorf("gave up waiting for %s: %w", what, ctx.Err())
		case <-time.After(glanceInterval):
		}
	}
}
