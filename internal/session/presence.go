package session

import (
	"context"
	"os"
	"time"

	"guard/confirm"
	"guard/gate"
)

// While an agent is being guarded, the person has an indicator on the screen, and the halt hotkey.

// Class is the indicator's WM_CLASS.
const Class = confirm.IndicatorClass

// IfItLasts is Start for work that needs no display, and is mostly over before
// anyone could react. Without a display it does nothing.
func IfItLasts(home *gate.Home) (stop func()) {
	const instant = 30 * time.Millisecond
	ctx, cancel := context.WithCancel(context.Background())
	done := make(chan struct{})
	go func() {
		defer close(done)
		select {
		case <-ctx.Done():
			return
		case <-time.After(instant):
		}
		display := os.Getenv("DISPLAY")
		if p, err := home.Policy(); err == nil && display == "" {
			display = p.PromptDisplay
		}
		if leave, err := StartPresence(ctx, display, home); err == nil {
			<-ctx.Done()
			leave()
		}
	}()
	return func() {
		cancel()
		<-done
	}
}
