//go:build cgo && (darwin || portable)

// The window presents confirm's card in an ordinary Fyne window, which
// takes the focus and cannot tell synthetic input from a person's.
//
// Fyne needs the main thread, runs once in a process, and exits the process
// when it fails. So each prompt is a process of its own: this program started
// again, which this package's init takes over before main can run. That
// process only reports to the one that started it, over a pipe.

package card

import (
	"context"
	"errors"
	"fmt"
	"time"

	"guard/confirm"
)

const (
	// name is the window's title and class, and the presenting process's only argument.
	name = confirm.WindowClass
	// hangLimit is how long to wait for a stuck window, past a prompt's own timeout.
	hangLimit = 30 * time.Second
	// focusInterval paces the looks at who has the focus.
	focusInterval = 20 * time.Millisecond
	// focusPatience is how long the system has to hand the focus back.
	focusPatience = 2 * time.Second
)

// Ask shows the request until it is answered or times out; any goroutine may
// call it. display matters on X11 only. An error means that nobody could be
// asked, or that ctx ended, which withdraws the prompt. Either way the window
// is gone when Ask returns, and the focus is back unless something else took it.
func Ask(ctx context.Context, display string, request confirm.Request) (confirm.Answer, error) {
	answer, err := ask(ctx, display, request)
	if ctx.Err() != nil {
		return confirm.Answer{}, fmt.Errorf("the prompt was withdrawn: %w", ctx.Err())
	}
	if err != nil {
		return confirm.Answer{}, fmt.Errorf("cannot show the prompt: %w", err)
	}
	return answer, nil
}

func ask(ctx context.Context, display string, request confirm.Request) (confirm.Answer, error) {
	if request.Timeout <= 0 {
		return confirm.Answer{}, errors.New("it has no time to run")
	}
	ctx, cancel := context.WithDeadline(ctx, time.Now().Add(request.Timeout).Add(hangLimit))
	defer cancel()
	focus, err := borrowFocus(display)
	if err != nil {
		return confirm.Answer{}, err
	}
	defer focus.giveBack()
	p, err := startPresenter(ctx, display, request)
	if err != nil {
		return confirm.Answer{}, err
	}
	ticker := time.NewTicker(focusInterval)
	defer ticker.Stop()
	for {
		select {
		case <-ticker.C:
			focus.watch(p.pid())
		case <-p.reported:
			focus.watch(p.pid())
			return p.end()
		}
	}
}

// within reports whether the condition came to hold in time.
func within(limit time.Duration, condition func() bool) bool {
	for giveUp := time.Now().Add(limit); !condition(); time.Sleep(focusInterval) {
		if time.Now().After(giveUp) {
			return false
		}
	}
	return true
}
