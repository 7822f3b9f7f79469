package x11

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/godbus/dbus/v5"

	"guard/internal/proc"
)

const ibus = "org.freedesktop.IBus"

func findIBus(env proc.Environment, display int) inputMethod {
	m := inputMethod{name: "IBus", service: ibus, addresses: []string{env.Get("IBUS_ADDRESS")}, setAside: setIBusAside}
	for _, note := range ibusNotes(env, display) {
		m.addresses = append(m.addresses, valueIn(note, "IBUS_ADDRESS"))
	}
	return m
}

// ibusNotes reads the files by which clients find IBus's own bus: one for each machine that has had this display.
func ibusNotes(env proc.Environment, display int) (notes []string) {
	dir := filepath.Join(cmp.Or(env.Get("XDG_CONFIG_HOME"), filepath.Join(env.Get("HOME"), ".config")), "ibus", "bus")
	files, _ := os.ReadDir(dir) // without it IBus has never run
	for _, file := range files {
		if strings.HasSuffix(file.Name(), fmt.Sprint("-unix-", display)) {
			text, _ := os.ReadFile(filepath.Join(dir, file.Name())) // then it names nothing
			notes = append(notes, string(text))
		}
	}
	return notes
}

// setIBusAside switches to an engine that composes nothing. That leaves the keyboard's layout as it is.
func setIBusAside(conn *dbus.Conn) (undo methodStep, err error) {
	daemon := func(conn *dbus.Conn) dbus.BusObject { return conn.Object(ibus, "/org/freedesktop/IBus") }
	choose := func(conn *dbus.Conn, engine string) error {
		return daemon(conn).Call(ibus+".SetGlobalEngine", 0, engine).Err
	}
	var global bool
	if err := daemon(conn).Call(ibus+".GetUseGlobalEngine", 0).Store(&global); err != nil {
		return nil, err
	}
	if !global {
		return nil, errors.New("it is set to keep an engine for each window")
	}
	// An engine's description is its type, its attachments, and then its name.
	var description []any
	err = daemon(conn).Call(ibus+".GetGlobalEngine", 0).Store(&description)
	if _, noEngine := errors.AsType[dbus.Error](err); noEngine {
		return nil, nil
	}
	if err != nil || len(description) < 3 {
		return nil, errors.Join(errors.New("it does not name its engine"), err)
	}
	engine := fmt.Sprint(description[2])
	if strings.HasPrefix(engine, "xkb:") {
		return nil, nil
	}
	return func(conn *dbus.Conn) error { return choose(conn, engine) }, choose(conn, "xkb:us::eng")
}
