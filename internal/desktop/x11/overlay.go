package x11

import (
	"context"
	"fmt"
	"time"

	"guard/confirm"
)

// The overlay presents the card above every window and without taking the focus, so
// that the menu or dialog in question stays as it is. It reads the physical input
// devices directly, so that input which an agent synthesises answers nothing.

// hangLimit is how long to wait for a stuck X server, past a prompt's own timeout.
const hangLimit = 30 * time.Second

// Prompter asks the person at a display.
type Prompter struct {
	// Display is a name such as ":0"; empty means $DISPLAY.
	Display string
	// AcceptSynthetic lets XTEST input answer, for a desktop whose person
	// arrives that way (x11vnc). Any client of the display can then approve.
	AcceptSynthetic bool
	// Locked, if not nil, is asked before the card rises, which it must not do over a screen locker.
	Locked func() bool
}

// Ask shows the request until it is answered or times out. An error means that
// nobody could be asked, or that ctx ended, which withdraws the prompt. Either
// way the server has removed the card and freed the devices when Ask returns.
func (p Prompter) Ask(ctx context.Context, request confirm.Request) (confirm.Answer, error) {
	answer, err := p.ask(ctx, request)
	if ctx.Err() != nil {
		return confirm.Answer{}, fmt.Errorf("the prompt was withdrawn: %w", ctx.Err())
	}
	if err != nil {
		return confirm.Answer{}, fmt.Errorf("cannot show the prompt: %w", err)
	}
	return answer, nil
}

// Devices names the physical keyboards and pointers that a person could answer with.
func Devices(display string) ([]string, error) {
	ctx, cancel := context.WithTimeout(context.Background(), hangLimit)
	defer cancel()
	conn, err := Dial(ctx, display)
	if err != nil {
		return nil, err
	}
	defer conn.Close()
	context.AfterFunc(ctx, conn.Close)
	devices, err := conn.Devices()
	var names []string
	for _, device := range devices {
		if !device.Synthetic() {
			names = append(names, device.Name)
		}
	}
	return names, err
}
