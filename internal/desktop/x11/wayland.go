package x11

import (
	"errors"
	"os"
	"strings"

	"github.com/jezek/xgb/randr"
)

// ErrWayland is returned by Open in a Wayland session.
var ErrWayland = errors.New("this is a Wayland session, whose windows guard cannot see, even through Xwayland; " +
	"use `guard desktop`, or an X11 session")

// noDisplay says why there is no display to open.
func noDisplay() error {
	if os.Getenv("WAYLAND_DISPLAY") != "" {
		return ErrWayland
	}
	return errors.New("no X display: DISPLAY is not set")
}

// isXwayland knows Xwayland by its extension or, before version 23.1, by the names of its outputs.
func (d *Display) isXwayland() bool {
	if d.conn.Extensions["XWAYLAND"] != 0 {
		return true
	}
	if d.conn.Extensions["RANDR"] == 0 {
		return false
	}
	screen, err := randr.GetScreenResourcesCurrent(d.conn, d.root).Reply()
	if err != nil || len(screen.Outputs) == 0 {
		return false
	}
	output, err := randr.GetOutputInfo(d.conn, screen.Outputs[0], screen.ConfigTimestamp).Reply()
	return err == nil && strings.HasPrefix(string(output.Name), "XWAYLAND")
}
