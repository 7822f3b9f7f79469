package desktop

import (
	"context"
	"errors"
	"slices"
	"time"

	"guard/internal/desktop/x11"
	"guard/risk"
)

// bypassInputMethod goes before any key: one that is composing takes even
// Return and the arrows. Only characters are refused if that cannot be done.
func (d *Desktop) bypassInputMethod(ctx context.Context, types bool) error {
	resume, err := x11.SetInputMethodAside(ctx, d.display.Number(), d.inputMethods())
	if d.keyboard.resume == nil {
		d.keyboard.resume = resume
	}
	if !types && errors.Is(err, x11.ErrUnknownInputMethod) {
		return nil
	}
	return err
}

func (d *Desktop) inputMethods() (servers []x11.InputMethodServer) {
	for _, pid := range d.display.InputMethods() {
		servers = append(servers, x11.InputMethodServer{PID: pid, Program: ProgramName(pid)})
	}
	return servers
}

// outlastMethodNotice keeps the notice that an input method shows when it is switched back out of what the person is to approve.
func (s *scene) outlastMethodNotice(ctx context.Context) error {
	const patience = 1500 * time.Millisecond
	giveUp := time.Now().Add(patience - s.previous.age())
	if time.Now().After(giveUp) || risk.Classify(s.action, s.Target()).Ordinary() {
		return nil
	}
	for methods := s.desktop.display.InputMethods(); len(methods) > 0 && time.Now().Before(giveUp); {
		if err := pause(ctx, 5*pollInterval); err != nil {
			return err
		}
		overlays, err := s.desktop.display.Overlays()
		if err != nil || !slices.ContainsFunc(overlays, func(w x11.Window) bool { return slices.Contains(methods, w.PID) }) {
			return err
		}
	}
	return nil
}
