package atspi

import (
	"context"
	"slices"
	"time"

	"github.com/godbus/dbus/v5"

	"guard/internal/desktop"
)

// Qt and GTK 2 list no context menu as anybody's child, and they and GTK 3 no editor in a list. They only announce them.

// listener implements desktop.Listener.
type listener struct {
	bus     *Bus
	signals chan *dbus.Signal
	heard   []string
}

const announcements = "type='signal',interface='org.a11y.atspi.Event.Object',member='StateChanged'"

// Listen starts to gather what programs announce as showing or focused.
func (b *Bus) Listen(ctx context.Context) (desktop.Listener, error) {
	l := &listener{bus: b, signals: make(chan *dbus.Signal, maxInFlight)}
	b.conn.Signal(l.signals)
	if err := l.subscribe(ctx, "AddMatch", "RegisterEvent"); err != nil {
		b.conn.RemoveSignal(l.signals)
		return nil, err
	}
	return l, nil
}

// heardField reports whether the last to be announced is a field that has the keyboard.
func (l *listener) heardField(ctx context.Context) bool {
	isField, _ := l.bus.operate(ctx, l.heard[len(l.heard)-1], func(r *reader, n *node) bool { // one that has gone is none
		r.load(state|role, n)
		return n.is("text", "entry") && n.has(stateFocused|stateEditable)
	})
	return isField
}

func (l *listener) subscribe(ctx context.Context, toBus, toRegistry string) error {
	r, done := l.bus.read(ctx)
	defer done()
	daemon := ref{"org.freedesktop.DBus", "/org/freedesktop/DBus"}
	for _, state := range []string{"showing", "focused"} {
		r.send(daemon, "org.freedesktop.DBus."+toBus, []any{}, announcements+",arg0='"+state+"'")
		r.call(ref{"org.a11y.atspi.Registry", "/org/a11y/atspi/registry"}, "Registry."+toRegistry, []any{}, "object:state-changed:"+state)
	}
	r.wait()
	return r.err
}

// Close gives the handles, oldest first.
func (l *listener) Close(ctx context.Context, patience time.Duration, forField bool) []string {
	giveUp := time.After(patience)
	for waiting := true; waiting && (len(l.heard) == 0 || forField && !l.heardField(ctx)); {
		select {
		case signal, ok := <-l.signals:
			waiting = ok
			l.hear(signal)
		case <-giveUp:
			waiting = false
		case <-ctx.Done():
			waiting = false
		}
	}
	// A menu is announced after what it holds, and a program answers only once it has said all that.
	if len(l.heard) > 0 {
		_, _ = l.bus.operate(ctx, l.heard[0], func(r *reader, n *node) bool { r.load(state, n); return true })
	}
	_ = l.subscribe(ctx, "RemoveMatch", "DeregisterEvent") // the connection's end does the same
	l.bus.conn.RemoveSignal(l.signals)
	for len(l.signals) > 0 {
		l.hear(<-l.signals)
	}
	return l.heard
}

func (l *listener) hear(signal *dbus.Signal) {
	if signal != nil && signal.Name == "org.a11y.atspi.Event.Object.StateChanged" && len(signal.Body) > 1 && signal.Body[1] == int32(1) {
		l.heard = append(l.heard, ref{signal.Sender, signal.Path}.String())
	}
}

// announced gives those of the query's hints that are the window's program's and are showing, newest first.
func (r *reader) announced(window surface, q desktop.Query) (nodes []*node) {
	for _, handle := range slices.Backward(q.Hints) {
		if address, ok := parseHandle(handle); ok && address.Bus == window.root.Bus {
			nodes = append(nodes, r.node(address))
		}
	}
	r.load(state|role, nodes...)
	return filter(nodes, func(n *node) bool { return n.has(stateShowing) || n.has(stateFocused) })
}
