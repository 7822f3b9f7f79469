package x11

import (
	"fmt"
	"strings"

	"github.com/godbus/dbus/v5"

	"guard/internal/proc"
)

const fcitx = "org.fcitx.Fcitx5"

func findFcitx(env proc.Environment) inputMethod {
	session := env.SessionBus()
	return inputMethod{name: "Fcitx", service: fcitx, addresses: []string{session}, setAside: setFcitxAside}
}

// setFcitxAside does what its hotkey does, which switches to the first method in the user's list.
func setFcitxAside(conn *dbus.Conn) (undo methodStep, err error) {
	call := func(conn *dbus.Conn, name string) *dbus.Call {
		return conn.Object(fcitx, "/controller").Call("org.fcitx.Fcitx.Controller1."+name, 0)
	}
	var current string
	composes := func() bool {
		err = call(conn, "CurrentInputMethod").Store(&current)
		return err == nil && current != "" && !strings.HasPrefix(current, "keyboard-")
	}
	if !composes() {
		return nil, err
	}
	if err := call(conn, "Deactivate").Err; err != nil {
		return nil, err
	}
	if composes() {
		err = fmt.Errorf("the first in its list is %q, and not a keyboard layout", current)
	}
	return func(conn *dbus.Conn) error { return call(conn, "Activate").Err }, err
}
