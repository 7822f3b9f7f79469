package x11

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/jezek/xgb/xproto"

	"guard/internal/desktop"
	"guard/internal/proc"
)

// Ping sends a window a message that its application returns after it has
// handled all earlier input. ok is false if it takes no such message. Call stop when done.
func (d *Display) Ping(w desktop.Window) (answered func() bool, stop func(), ok bool) {
	window, ping := xproto.Window(w.ID), uint32(d.atom("_NET_WM_PING"))
	if !slices.Contains(numbers(d.property(window, "WM_PROTOCOLS")), ping) {
		return nil, nil, false
	}
	// The answer goes to the root, where GTK and Qt address it to different listeners.
	listen := func(mask uint32) {
		// If this fails, so does the ping.
		_ = xproto.ChangeWindowAttributesChecked(d.conn, d.root, xproto.CwEventMask, []uint32{mask}).Check()
	}
	// It stands where a time would, and toolkits keep the latest time that they have seen. So it is an early one.
	number := 1 + rand.Uint32N(1000)
	d.ping.Store(uint64(ping) | uint64(number)<<32)
	listen(xproto.EventMaskSubstructureNotify | xproto.EventMaskStructureNotify)
	if d.sendProtocol(window, ping, number, w.ID) != nil {
		listen(0)
		return nil, nil, false
	}
	// A window that has gone has had its last key.
	return func() bool {
		_, err := d.askAttributes(window).Reply()
		return err != nil || d.ping.Load() == 0
	}, func() { listen(0) }, true
}

func (d *Display) sendProtocol(window xproto.Window, data ...uint32) error {
	return xproto.SendEventChecked(d.conn, false, window, 0, d.message(window, "WM_PROTOCOLS", data...)).Check()
}

func (d *Display) message(about xproto.Window, kind string, data ...uint32) string {
	words := xproto.ClientMessageDataUnionData32New(append(data, make([]uint32, 5-len(data))...))
	return string(xproto.ClientMessageEvent{Format: 32, Window: about, Type: d.atom(kind), Data: words}.Bytes())
}

const pollInterval = 10 * time.Millisecond

func (k *keyboard) AwaitHandled(ctx context.Context, w desktop.Window) error {
	const patience = 5 * time.Second
	d, giveUp := k.display, time.Now().Add(patience)
	await := func(done func() bool) error {
		caughtUp, err := desktop.Poll(ctx, time.Until(giveUp), pollInterval/2, func() (bool, error) { return done(), nil })
		if err == nil && !caughtUp {
			return fmt.Errorf("the application has not caught up with its input for %v", patience)
		}
		return err
	}
	busy := w.PID
	if answered, stop, ok := d.Ping(w); ok {
		defer stop()
		// A toolkit hands keys to an input method without waiting for it.
		if err := await(answered); err != nil || k.resume == nil {
			return err
		}
		busy = 0
	}
	if err := desktop.Pause(ctx, desktop.SettleTime); err != nil {
		return err
	}
	return await(func() bool { return d.Rests(busy, func() { time.Sleep(pollInterval) }) })
}

// Rests runs f, and reports whether nothing that a key passes through ran meanwhile:
// neither a process, if pid is not 0, nor an input method, on which that may be waiting.
func (d *Display) Rests(pid int, f func()) bool {
	threads := []string{fmt.Sprintf("/proc/%d", pid)}
	for _, server := range d.methodServers() {
		for _, part := range server.parts(d.number()) {
			threads = append(threads, proc.Threads(part)...)
		}
	}
	return proc.SleptThrough(threads, func() {
		// They talk through the X server, which passes on what it holds before it answers.
		d.inputMethods()
		f()
	})
}
