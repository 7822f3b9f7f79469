// Package atspi reads what applications say of their controls over AT-SPI.
// It never presses anything: that goes through X11, where it can be joined to a check.
package atspi

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/godbus/dbus/v5"
)

// deadline bounds every reading, since a hung application never answers.
const deadline = 5 * time.Second

// ErrHung is returned when an application does not answer in time.
var ErrHung = errors.New("the application does not answer")

// Bus is a connection to the accessibility bus.
type Bus struct{ conn *dbus.Conn }

// Connect finds the bus as toolkits do: by AT_SPI_BUS_ADDRESS, by the address
// that the display advertises, or by asking the session bus.
func Connect(ctx context.Context, advertised string) (*Bus, error) {
	ctx, cancel := context.WithTimeout(ctx, deadline)
	defer cancel()
	for _, address := range []string{os.Getenv("AT_SPI_BUS_ADDRESS"), advertised} {
		if address == "" {
			continue
		}
		if conn, err := dial(ctx, address); err == nil {
			return &Bus{conn}, nil
		}
	}
	address, err := askSession(ctx)
	if err != nil {
		return nil, fmt.Errorf("cannot find the accessibility bus: %w", err)
	}
	conn, err := dial(ctx, address)
	if err != nil {
		return nil, fmt.Errorf("cannot reach the accessibility bus: %w", err)
	}
	return &Bus{conn}, nil
}

func dial(ctx context.Context, address string) (*dbus.Conn, error) {
	conn, err := dbus.Dial(address)
	if err != nil {
		return nil, err
	}
	return conn, greet(ctx, conn)
}

func greet(ctx context.Context, conn *dbus.Conn) error {
	defer context.AfterFunc(ctx, func() { _ = conn.Close() })()
	err := conn.Auth(nil)
	if err == nil {
		err = conn.Hello()
	}
	if err != nil {
		_ = conn.Close()
	}
	return err
}

func askSession(ctx context.Context) (string, error) {
	session, err := dbus.SessionBusPrivateNoAutoStartup()
	if err != nil {
		return "", err
	}
	if err := greet(ctx, session); err != nil {
		return "", err
	}
	defer session.Close()
	var address string
	err = session.Object("org.a11y.Bus", "/org/a11y/bus").CallWithContext(ctx, "org.a11y.Bus.GetAddress", 0).Store(&address)
	return address, err
}

// Connected reports whether the bus is still there.
func (b *Bus) Connected() bool { return b.conn.Connected() }

// Close ends the connection.
func (b *Bus) Close() { _ = b.conn.Close() }

// Applications counts the programs on the bus.
func (b *Bus) Applications(ctx context.Context) (int, error) {
	r, done := b.read(ctx)
	defer done()
	return len(r.applications()), r.err
}

func (r *reader) applications() []*node {
	registry := r.node(ref{"org.a11y.atspi.Registry", "/org/a11y/atspi/accessible/root"})
	r.load(children, registry)
	return registry.children
}

// topLevels lists the showing windows of a process, and notes its toolkit.
func (r *reader) topLevels(pid int) []*node {
	all := r.applications()
	pids := make([]uint32, len(all))
	daemon := ref{"org.freedesktop.DBus", "/org/freedesktop/DBus"}
	for i, app := range all {
		r.send(daemon, "org.freedesktop.DBus.GetConnectionUnixProcessID", &pids[i], app.Bus)
	}
	r.wait()
	var windows []*node
	for i, app := range all {
		if int(pids[i]) != pid {
			continue
		}
		var name, version string
		r.get(app.ref, "Application", "ToolkitName", &name)
		r.get(app.ref, "Application", "Version", &version)
		r.load(children, app)
		// Chromium registers a second, empty application when it loads GTK.
		if len(app.children) > 0 {
			r.toolkit = toolkitOf(name, version)
		}
		for _, window := range app.children {
			window.parent = nil
		}
		windows = append(windows, app.children...)
	}
	return r.showing(windows)
}
