package x11

import (
	"errors"
	"fmt"
	"image"
	"slices"

	"github.com/jezek/xgb/xproto"
	"github.com/jezek/xgb/xtest"
)

// Button is a logical pointer button.
type Button byte

// The buttons.
const (
	Left       Button = 1
	Right      Button = 3
	WheelUp    Button = 4
	WheelDown  Button = 5
	WheelLeft  Button = 6
	WheelRight Button = 7
)

// Pointer is where the pointer is.
func (d *Display) Pointer() (image.Point, error) {
	reply, err := xproto.QueryPointer(d.conn, d.root).Reply()
	if err != nil {
		return image.Point{}, fmt.Errorf("cannot locate the pointer: %w", err)
	}
	return image.Pt(int(reply.RootX), int(reply.RootY)), nil
}

// MoveTo moves the pointer, and fails if something confines it elsewhere.
func (d *Display) MoveTo(point image.Point) error {
	xtest.FakeInput(d.conn, xproto.MotionNotify, 0, 0, d.root, int16(point.X), int16(point.Y), 0)
	reached, err := d.Pointer()
	if err == nil && reached != point {
		return fmt.Errorf("the pointer stopped at %d,%d instead of %d,%d", reached.X, reached.Y, point.X, point.Y)
	}
	return err
}

// Press presses a button at a point of the window, where the pointer must
// already be, and has the server deliver it before returning.
//
// A window manager normally intercepts a press and replays it later, when
// another window may have come under the point. So Press takes the event
// itself, with a grab on the innermost window, and replays it at once: a
// replay skips the passive grabs of that window's ancestors. Since the window
// manager never sees the press, callers Activate the window.
func (d *Display) Press(button Button, point image.Point, window Window) error {
	// The window manager's own frames and the root need its grabs to work.
	if !point.In(window.Bounds) {
		return d.fakeButton(xproto.ButtonPress, button)
	}
	innermost := d.root
	for {
		child, err := d.childAt(innermost, point)
		if err != nil {
			return err
		}
		if child == 0 {
			break
		}
		innermost = child
	}
	grab, err := xproto.GrabPointer(d.conn, false, innermost, xproto.EventMaskButtonPress,
		xproto.GrabModeSync, xproto.GrabModeAsync, 0, 0, xproto.TimeCurrentTime).Reply()
	switch {
	case err != nil:
		return fmt.Errorf("cannot grab the pointer: %w", err)
	case grab.Status == xproto.GrabStatusAlreadyGrabbed:
		// An open menu holds the pointer, and nothing can intercept its events.
		return d.fakeButton(xproto.ButtonPress, button)
	case grab.Status != xproto.GrabStatusSuccess:
		return errors.New("another program has frozen the pointer")
	}
	xproto.AllowEvents(d.conn, xproto.AllowSyncPointer, xproto.TimeCurrentTime)
	err = d.fakeButton(xproto.ButtonPress, button)
	xproto.AllowEvents(d.conn, xproto.AllowReplayPointer, xproto.TimeCurrentTime)
	return errors.Join(err, xproto.UngrabPointerChecked(d.conn, xproto.TimeCurrentTime).Check())
}

// Release lets go of a button.
func (d *Display) Release(button Button) error { return d.fakeButton(xproto.ButtonRelease, button) }

// fakeButton undoes a left-handed mapping, under which button 1 would arrive as 3.
func (d *Display) fakeButton(event byte, button Button) error {
	mapping, err := xproto.GetPointerMapping(d.conn).Reply()
	if err != nil {
		return fmt.Errorf("cannot read the pointer's buttons: %w", err)
	}
	index := slices.Index(mapping.Map, byte(button))
	if index < 0 {
		return fmt.Errorf("the pointer has no button %d", button)
	}
	return xtest.FakeInputChecked(d.conn, event, byte(index+1), 0, 0, 0, 0, 0).Check()
}

// Activate focuses and raises a window, as the window manager does on a click.
func (d *Display) Activate(w Window) error {
	if w.Kind != Normal && w.Kind != Dialog {
		return nil
	}
	const fromPager = 2 // exempt from focus-stealing prevention
	message := xproto.ClientMessageEvent{
		Format: 32, Window: xproto.Window(w.ID), Type: d.atom("_NET_ACTIVE_WINDOW"),
		Data: xproto.ClientMessageDataUnionData32New([]uint32{fromPager, 0, 0, 0, 0}),
	}
	return xproto.SendEventChecked(d.conn, false, d.root,
		xproto.EventMaskSubstructureRedirect|xproto.EventMaskSubstructureNotify, string(message.Bytes())).Check()
}
