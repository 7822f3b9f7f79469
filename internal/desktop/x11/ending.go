package x11

import (
	"github.com/jezek/xgb/xproto"

	"guard/internal/desktop"
)

// Identify names a window whether or not it is showing; it has no bounds.
func (d *Display) Identify(id uint32) desktop.Window {
	window := xproto.Window(id)
	return desktop.Window{ID: id, Kind: desktop.Normal, PID: d.askProcess(window)(), Title: d.askTitle(window)()}
}

// End closes a window as its close button does, takes it away from its application, or disconnects that.
func (d *Display) End(w desktop.Window, verb string) error {
	switch window := xproto.Window(w.ID); verb {
	case desktop.CloseWindow:
		return d.sendProtocol(window, uint32(d.atom("WM_DELETE_WINDOW")))
	case desktop.DestroyWindow:
		return xproto.DestroyWindowChecked(d.conn, window).Check()
	default:
		return xproto.KillClientChecked(d.conn, w.ID).Check()
	}
}
