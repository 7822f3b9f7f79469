package x11

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"image"
	"slices"
	"time"

	"github.com/jezek/xgb"
	"github.com/jezek/xgb/xproto"

	"guard/action"
	"guard/internal/desktop"
)

// Pointer is where the pointer is.
func (d *Display) Pointer() (image.Point, error) {
	at, _, err := queryPointer(d.conn, d.root)
	return at, err
}

// MoveTo moves the pointer, and fails if something confines it elsewhere.
func (d *Display) MoveTo(point image.Point) error {
	if err := d.play(script{d.fakeMotion(point)}); err != nil {
		return fmt.Errorf("cannot move the pointer: %w", err)
	}
	reached, err := d.Pointer()
	if err == nil && reached != point {
		return fmt.Errorf("the pointer stopped at %d,%d instead of %d,%d: something confines it, or transforms its coordinates",
			reached.X, reached.Y, point.X, point.Y)
	}
	return err
}

// Click sends a click whole. Call it inside Exclusively.
func (d *Display) Click(aim desktop.Press) error {
	modifiers, err := d.modifiersOfClick(aim.Held)
	if err != nil {
		return err
	}
	button, err := d.planButton(aim)
	if err != nil {
		return err
	}
	return d.strike(modifiers.around(button))
}

// drag is a button that comes up at another point, and nowhere else unless the drag is abandoned.
type drag struct {
	*undoer
	from desktop.Press
	to   image.Point
}

// Drag needs a connection of its own, so call it outside Exclusively.
func (d *Display) Drag(from desktop.Press, to image.Point) (desktop.Drag, error) {
	u, err := d.startUndoer()
	return drag{u, from, to}, err
}

func (g drag) Press() error {
	d := g.display
	modifiers, modifiersErr := d.modifiersOfClick(g.from.Held)
	escape, escapeErr := (&keyboard{display: d}).planKey(desktop.Key{Chord: action.Chord{Key: "Escape"}})
	if err := errors.Join(modifiersErr, escapeErr); err != nil {
		return err
	}
	button, err := d.planButton(g.from)
	if err != nil {
		return err
	}
	return g.hold(stroke{
		down: slices.Concat(modifiers.down, button.down),
		up:   slices.Concat(script{d.fakeMotion(g.to)}, button.up, modifiers.up),
		// Escape cancels a drag-and-drop, and the start is where a release does least.
		abandon: slices.Concat(modifiers.up, escape.down, escape.up, script{d.fakeMotion(g.from.At)}, button.up),
	})
}

// planButton plans a press that the server delivers at once.
//
// A window manager normally intercepts a press and replays it later, when
// another window may have come under the point. So guard takes the event
// itself, with a grab on the innermost window, and replays it at once: a
// replay skips the passive grabs of that window's ancestors. Since the window
// manager never sees the press, callers Activate the window.
func (d *Display) planButton(aim desktop.Press) (stroke, error) {
	planned, err := d.fakeButton(aim.Button)
	// The window manager's own frames and the root need its grabs to work.
	if err != nil || !aim.At.In(aim.Window.Bounds) {
		return planned, err
	}
	path, err := d.pathAt(aim.At)
	if err != nil || len(path) == 0 {
		return planned, err
	}
	innermost := path[len(path)-1]
	grab, err := xproto.GrabPointer(d.conn, false, innermost, xproto.EventMaskButtonPress,
		xproto.GrabModeSync, xproto.GrabModeAsync, 0, 0, xproto.TimeCurrentTime).Reply()
	switch {
	case err != nil:
		return stroke{}, fmt.Errorf("cannot grab the pointer: %w", err)
	case grab.Status == xproto.GrabStatusAlreadyGrabbed:
		// An open menu holds the pointer, and nothing can intercept its events.
		return planned, nil
	case grab.Status != xproto.GrabStatusSuccess:
		return stroke{}, errors.New("another program has frozen the pointer")
	}
	const allowEvents = 35
	planned.down = script{
		encode(allowEvents, xproto.AllowSyncPointer, 4), planned.down[0],
		encode(allowEvents, xproto.AllowReplayPointer, 4), ungrabPointer(),
	}
	return planned, nil
}

func ungrabPointer() []byte { return encode(27, 0, 4) }

// CheckPress fails if the desktop's maps leave no way to press a button with these modifiers.
func (d *Display) CheckPress(button desktop.Button, held action.Modifiers) error {
	_, err := d.fakeButton(button)
	if err == nil && held != 0 {
		_, err = d.modifiersOfClick(held)
	}
	return err
}

// fakeButton undoes the button maps, such as a left-handed one, under which
// button 1 would arrive as 3. The device's own applies first, and then the pointer's.
func (d *Display) fakeButton(button desktop.Button) (stroke, error) {
	const getDeviceButtonMapping = 28
	var coreCookie xproto.GetPointerMappingCookie
	var ownCookie *xgb.Cookie
	d.wire.together(func() {
		coreCookie = xproto.GetPointerMapping(d.conn)
		ownCookie = ask(d.conn, encode(d.xinputOpcode, getDeviceButtonMapping, 4, xtestPointer))
	})
	core, coreErr := coreCookie.Reply()
	own, ownErr := ownCookie.Reply()
	if err := errors.Join(coreErr, ownErr); err != nil {
		return stroke{}, fmt.Errorf("cannot read the pointer's buttons: %w", err)
	}
	physical := byte(1 + slices.IndexFunc(own[32:][:own[8]], func(mapped byte) bool {
		return mapped != 0 && int(mapped) <= len(core.Map) && core.Map[mapped-1] == byte(button)
	}))
	if physical == 0 {
		return stroke{}, fmt.Errorf("the pointer's button map leaves no button that acts as button %d", button)
	}
	return stroke{down: script{d.fake(xproto.ButtonPress, physical)}, up: script{d.fake(xproto.ButtonRelease, physical)}}, nil
}

// Activate focuses and raises a window, as the window manager does on a click.
func (d *Display) Activate(w desktop.Window) error {
	if !w.TakesFocus() {
		return nil
	}
	const fromPager = 2 // exempt from focus-stealing prevention
	const toManager = xproto.EventMaskSubstructureRedirect | xproto.EventMaskSubstructureNotify
	request := d.message(xproto.Window(w.ID), "_NET_ACTIVE_WINDOW", fromPager)
	return xproto.SendEventChecked(d.conn, false, d.root, toManager, request).Check()
}

func queryPointer(conn *xgb.Conn, root xproto.Window) (at image.Point, buttons uint16, err error) {
	reply, err := xproto.QueryPointer(conn, root).Reply()
	if err != nil {
		return at, 0, fmt.Errorf("cannot locate the pointer: %w", err)
	}
	return image.Pt(int(reply.RootX), int(reply.RootY)), reply.Mask, nil
}

// defaultDoubleClickTime is GTK's and Qt's.
const defaultDoubleClickTime = 400 * time.Millisecond

// DoubleClickTime is the longest gap that the desktop takes for a double click.
func (d *Display) DoubleClickTime() time.Duration {
	manager, err := xproto.GetSelectionOwner(d.conn, d.atom(fmt.Sprintf("_XSETTINGS_S%d", d.conn.DefaultScreen))).Reply()
	if err != nil || manager.Owner == 0 {
		return defaultDoubleClickTime
	}
	milliseconds, ok := integerSetting(d.property(manager.Owner, "_XSETTINGS_SETTINGS"), "Net/DoubleClickTime")
	if !ok || milliseconds == 0 || milliseconds > 5000 {
		return defaultDoubleClickTime
	}
	return time.Duration(milliseconds) * time.Millisecond
}

// integerSetting finds an XSETTINGS record: type 0, a pad, the name's length,
// the name padded to four bytes, a serial, and the value.
func integerSetting(settings []byte, name string) (uint32, bool) {
	if len(settings) == 0 {
		return 0, false
	}
	var order binary.ByteOrder = binary.LittleEndian
	if settings[0] == xproto.ImageOrderMSBFirst {
		order = binary.BigEndian
	}
	start := bytes.Index(settings, []byte(name))
	value := start + (len(name)+3)&^3 + 4
	if start < 4 || value+4 > len(settings) || settings[start-4] != 0 || int(order.Uint16(settings[start-2:])) != len(name) {
		return 0, false
	}
	return order.Uint32(settings[value:]), true
}
