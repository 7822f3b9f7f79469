package x11

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/godbus/dbus/v5"

	"guard/internal/desktop"
	"guard/internal/proc"
)

// An input method rewrites synthetic keys, as Pinyin makes "pay" into 帕一.
// This file has it pass keys through for a while.

const methodPatience = 5 * time.Second

// ErrUnknownInputMethod is wrapped by the error for an input method that guard cannot control.
var ErrUnknownInputMethod = errors.New("guard cannot set it aside, so it might rewrite the text")

// InputMethodServer is a process that has told the X server that it is an input method.
type InputMethodServer struct {
	PID     int
	Program string
}

const ibusServer = "ibus-x11"

// Parts lists the processes that make up the input method of a display.
func (s InputMethodServer) Parts(display int) []int {
	parts := []int{s.PID}
	if s.Program != ibusServer {
		return parts
	}
	for _, note := range ibusNotes(environmentOf(s.PID), display) {
		if daemon, err := strconv.Atoi(valueIn(note, "IBUS_DAEMON_PID")); err == nil {
			parts = append(parts, daemon)
			for _, engine := range proc.Children(daemon) {
				parts = append(parts, engine.PID)
			}
		}
	}
	return parts
}

// SetInputMethodAside makes the input method of a display pass keys through. resume undoes
// that, and is nil if nothing was changed. There may be a resume and an error.
func SetInputMethodAside(ctx context.Context, display int, servers []InputMethodServer) (resume func() error, err error) {
	ctx, cancel := context.WithTimeout(ctx, methodPatience)
	defer cancel()
	// An input method need not announce itself, and is then found as a program of this session would find it.
	m := findIBus(os.Environ(), display)
	if strings.Contains(os.Getenv("GTK_IM_MODULE")+os.Getenv("QT_IM_MODULE"), "fcitx") {
		m = findFcitx(os.Environ())
	}
	var stranger error
	announced := false
	for _, server := range servers {
		switch server.Program {
		case ibusServer:
			m, announced = findIBus(environmentOf(server.PID), display), true
		case "fcitx5":
			m, announced = findFcitx(environmentOf(server.PID)), true
		default:
			stranger = fmt.Errorf("the input method %q is running, and %w", server.Program, ErrUnknownInputMethod)
		}
	}
	conn, err := m.connect(ctx)
	if err != nil && !announced && ctx.Err() == nil {
		return nil, stranger
	}
	var undo methodStep
	if err == nil {
		defer conn.Close()
		undo, err = m.setAside(conn)
	}
	if err != nil {
		err = fmt.Errorf("the input method %s is running, and %w: %w", m.name, ErrUnknownInputMethod, err)
	}
	if undo != nil {
		resume = func() error { return m.run(undo) }
	}
	return resume, errors.Join(err, stranger)
}

type methodStep func(*dbus.Conn) error

// inputMethod is an input method that is controlled over D-Bus.
type inputMethod struct {
	name, service string
	// addresses may be left over from earlier sessions.
	addresses []string
	setAside  func(*dbus.Conn) (undo methodStep, err error)
}

// connect gives a connection that ends with ctx, and so fails any call that hangs.
func (m inputMethod) connect(ctx context.Context) (*dbus.Conn, error) {
	for _, address := range m.addresses {
		if !strings.HasPrefix(address, "unix:") {
			continue
		}
		conn, err := dbus.Connect(address, dbus.WithContext(ctx))
		if err != nil {
			continue
		}
		var running bool
		if conn.BusObject().Call("org.freedesktop.DBus.NameHasOwner", 0, m.service).Store(&running) == nil && running {
			return conn, nil
		}
		_ = conn.Close()
	}
	return nil, errors.New("it does not answer")
}

func (m inputMethod) run(s methodStep) error {
	ctx, cancel := context.WithTimeout(context.Background(), methodPatience)
	defer cancel()
	conn, err := m.connect(ctx)
	if err != nil {
		return err
	}
	defer conn.Close()
	return s(conn)
}

// environmentOf falls back on guard's own, as a program of this session would have it.
func environmentOf(pid int) proc.Environment {
	if environment := proc.EnvironmentOf(pid); environment != nil {
		return environment
	}
	return os.Environ()
}

// valueIn finds name=value among the lines of a note.
func valueIn(note, name string) string { return proc.Environment(strings.Split(note, "\n")).Get(name) }

// Begin sets an input method aside before any key: one that is composing takes even
// Return and the arrows. Only characters are refused if that cannot be done.
func (k *keyboard) Begin(ctx context.Context, types bool) error {
	resume, err := SetInputMethodAside(ctx, k.display.Number(), k.display.methodServers())
	if k.resume == nil {
		k.resume = resume
	}
	if !types && errors.Is(err, ErrUnknownInputMethod) {
		return nil
	}
	return err
}

func (d *Display) methodServers() (servers []InputMethodServer) {
	for _, pid := range d.InputMethods() {
		servers = append(servers, InputMethodServer{PID: pid, Program: desktop.ProgramName(pid)})
	}
	return servers
}

// AwaitNotices outlasts the notice that an input method shows when it is switched back.
func (d *Display) AwaitNotices(ctx context.Context, giveUp time.Time) error {
	for methods := d.InputMethods(); len(methods) > 0 && time.Now().Before(giveUp); {
		if err := desktop.Pause(ctx, 5*pollInterval); err != nil {
			return err
		}
		overlays, err := d.Overlays()
		if err != nil || !slices.ContainsFunc(overlays, func(w desktop.Window) bool { return slices.Contains(methods, w.PID) }) {
			return err
		}
	}
	return nil
}
