package x11

import "github.com/jezek/xgb/xproto"

// Identify names a window whether or not it is showing; it has no bounds.
func (d *Display) Identify(id uint32) Window {
	window := xproto.Window(id)
	return Window{ID: id, Kind: Normal, PID: d.askProcess(window)(), Title: d.askTitle(window)()}
}

// AskToClose does what the close button does, which lets the application object.
func (d *Display) AskToClose(w Window) error {
	return d.sendProtocol(xproto.Window(w.ID), uint32(d.atom("WM_DELETE_WINDOW")))
}

// Destroy takes a window away from its application.
func (d *Display) Destroy(w Window) error {
	return xproto.DestroyWindowChecked(d.conn, xproto.Window(w.ID)).Check()
}

// Kill disconnects the application that owns a window.
func (d *Display) Kill(w Window) error { return xproto.KillClientChecked(d.conn, w.ID).Check() }
