package desktop

import (
	"context"
	"fmt"
	"time"

	"guard/internal/proc"
)

// awaitApplication waits until the application has handled all the input that was sent.
func (s *scene) awaitApplication(ctx context.Context) error {
	const patience = 5 * time.Second
	d, giveUp := s.desktop, time.Now().Add(patience)
	await := func(done func() bool) error {
		for !done() {
			if time.Now().After(giveUp) {
				return fmt.Errorf("the application has not caught up with its input for %v", patience)
			}
			if err := pause(ctx, pollInterval/2); err != nil {
				return err
			}
		}
		return nil
	}
	busy := s.window.PID
	if answered, stop, ok := d.display.Ping(s.window); ok {
		defer stop()
		// A toolkit hands keys to an input method without waiting for it.
		if err := await(answered); err != nil || d.keyboard.resume == nil {
			return err
		}
		busy = 0
	}
	if err := pause(ctx, settleTime); err != nil {
		return err
	}
	return await(func() bool { return d.keysRest(busy, func() { time.Sleep(pollInterval) }) })
}

// keysRest runs f, and reports whether nothing that a key passes through ran meanwhile:
// neither a process, if pid is not 0, nor an input method, on which that may be waiting.
func (d *Desktop) keysRest(pid int, f func()) bool {
	threads := []string{fmt.Sprintf("/proc/%d", pid)}
	for _, server := range d.inputMethods() {
		for _, part := range server.Parts(d.display.Number()) {
			threads = append(threads, proc.Threads(part)...)
		}
	}
	return proc.SleptThrough(threads, func() {
		// They talk through the X server, which passes on what it holds before it answers.
		d.display.InputMethods()
		f()
	})
}
