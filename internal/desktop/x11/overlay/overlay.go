//go:build !darwin || cgo

// Package overlay presents confirm's card on X11, above every window and
// without taking the focus, so that the menu or dialog in question stays as it
// is. It reads the physical input devices directly, so that input which an
// agent synthesises answers nothing.
package overlay

import (
	"context"
	"errors"
	"fmt"
	"time"

	"guard/confirm"
	"guard/internal/desktop/x11/xinput"
)

const (
	// hangLimit is how long past its timeout a prompt waits for a stuck X server.
	hangLimit = 30 * time.Second
	// withdrawLimit is how long a cancelled prompt has to leave in good order.
	withdrawLimit = 5 * time.Second
)

// Prompter asks the person at a display.
type Prompter struct {
	// Display is a name such as ":0"; empty means $DISPLAY.
	Display string
	// AcceptSynthetic lets XTEST input answer, for a desktop whose person
	// arrives that way (x11vnc). Any client of the display can then approve.
	AcceptSynthetic bool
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

func (p Prompter) ask(ctx context.Context, request confirm.Request) (confirm.Answer, error) {
	if request.Timeout <= 0 {
		return confirm.Answer{}, errors.New("it has no time to run")
	}
	ctx, cancel := context.WithDeadline(ctx, time.Now().Add(request.Timeout).Add(hangLimit))
	defer cancel()
	conn, err := xinput.Dial(ctx, p.Display)
	if err != nil {
		return confirm.Answer{}, err
	}
	defer conn.Close()
	// Closing is the only way out of a call that the server does not answer.
	defer context.AfterFunc(ctx, func() { time.AfterFunc(withdrawLimit, conn.Close) })()

	s := &showing{conn: conn, devices: newGrabs(conn, p.AcceptSynthetic)}
	var answer confirm.Answer
	if err = s.open(ctx, request); err == nil {
		answer, err = s.run(ctx)
	}
	if closeErr := s.close(); err == nil {
		err = closeErr
	}
	return answer, err
}

// Devices names the physical keyboards and pointers that a person could answer with.
func Devices(display string) ([]string, error) {
	ctx, cancel := context.WithTimeout(context.Background(), hangLimit)
	defer cancel()
	conn, err := xinput.Dial(ctx, display)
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
