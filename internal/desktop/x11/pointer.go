package x11

import (
	"errors"
	"fmt"
	"image"
	"slices"

	"github.com/jezek/xgb"
	"github.com/jezek/xgb/xproto"

	"guard/action"
)

// Button is a logical pointer button.
type Button byte

// The buttons.
const (
	Left       Button = 1
	Middle     Button = 2
	Right      Button = 3
	WheelUp    Button = 4
	WheelDown  Button = 5
	WheelLeft  Button = 6
	WheelRight Button = 7
	Back       Button = 8
	Forward    Button = 9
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
	if err := d.play(script{d.fakeMotion(point)}); err != nil {
		return fmt.Errorf("cannot move the pointer: %w", err)
	}
	reached, err := d.Pointer()
	if err == nil && reached != point {
		return fmt.Errorf("the pointer stopped at %d,%d instead of %d,%d: something confines it, or transforms its coordinates", reached.X, reached.Y, point.X, point.Y)
	}
	return err
}

// Aim is a press to plan.
type Aim struct {
	Button Button
	// At is a point of Window, where the pointer must already be.
	At     image.Point
	Window Window
	Held   action.Modifiers
}

// Click plans a click, which must be sent at once, inside the same Exclusively.
func (d *Display) Click(aim Aim) (Stroke, error) {
	modifiers, err := d.Keyboard().modifiersOfClick(aim.Held)
	if err != nil {
		return Stroke{}, err
	}
	button, err := d.planButton(aim)
	return modifiers.around(button), err
}

// Drag is Click for a button that comes up at another point, and nowhere else
// unless the drag is abandoned.
func (d *Display) Drag(aim Aim, to image.Point) (Stroke, error) {
	keyboard := d.Keyboard()
	modifiers, modifiersErr := keyboard.modifiersOfClick(aim.Held)
	escape, escapeErr := keyboard.Chord(action.Chord{Key: "Escape"})
	if err := errors.Join(modifiersErr, escapeErr); err != nil {
		return Stroke{}, err
	}
	button, err := d.planButton(aim)
	return Stroke{
		down: slices.Concat(modifiers.down, button.down),
		up:   slices.Concat(script{d.fakeMotion(to)}, button.up, modifiers.up),
		// Escape cancels a drag-and-drop, and the start is where a release does least.
		abandon: slices.Concat(modifiers.up, escape.down, escape.up, script{d.fakeMotion(aim.At)}, button.up),
	}, err
}

// planButton plans a press that the server delivers at once.
//
// A window manager normally intercepts a press and replays it later, when
// another window may have come under the point. So guard takes the event
// itself, with a grab on the innermost window, and replays it at once: a
// replay skips the passive grabs of that window's ancestors. Since the window
// manager never sees the press, callers Activate the window.
func (d *Display) planButton(aim Aim) (Stroke, error) {
	stroke, err := d.fakeButton(aim.Button)
	// The window manager's own frames and the root need its grabs to work.
	if err != nil || !aim.At.In(aim.Window.Bounds) {
		return stroke, err
	}
	path, err := d.pathAt(aim.At)
	if err != nil || len(path) == 0 {
		return stroke, err
	}
	innermost := path[len(path)-1]
	grab, err := xproto.GrabPointer(d.conn, false, innermost, xproto.EventMaskButtonPress,
		xproto.GrabModeSync, xproto.GrabModeAsync, 0, 0, xproto.TimeCurrentTime).Reply()
	switch {
	case err != nil:
		return Stroke{}, fmt.Errorf("cannot grab the pointer: %w", err)
	case grab.Status == xproto.GrabStatusAlreadyGrabbed:
		// An open menu holds the pointer, and nothing can intercept its events.
		return stroke, nil
	case grab.Status != xproto.GrabStatusSuccess:
		return Stroke{}, errors.New("another program has frozen the pointer")
	}
	const allowEvents = 35
	stroke.down = script{
		encode(allowEvents, xproto.AllowSyncPointer, 4), stroke.down[0],
		encode(allowEvents, xproto.AllowReplayPointer, 4), ungrabPointer(),
	}
	return stroke, nil
}

func ungrabPointer() []byte { return encode(27, 0, 4) }

// CheckPress fails if the desktop's maps leave no way to press a button with these modifiers.
func (d *Display) CheckPress(button Button, held action.Modifiers) error {
	_, err := d.fakeButton(button)
	if err == nil && held != 0 {
		_, err = d.Keyboard().modifiersOfClick(held)
	}
	return err
}

// fakeButton undoes the button maps, such as a left-handed one, under which
// button 1 would arrive as 3. The device's own applies first, and then the pointer's.
func (d *Display) fakeButton(button Button) (Stroke, error) {
	const getDeviceButtonMapping = 28
	var coreCookie xproto.GetPointerMappingCookie
	var ownCookie *xgb.Cookie
	d.wire.together(func() {
		coreCookie, ownCookie = xproto.GetPointerMapping(d.conn), d.ask(encode(d.xinputOpcode, getDeviceButtonMapping, 4, xtestPointer))
	})
	core, coreErr := coreCookie.Reply()
	own, ownErr := ownCookie.Reply()
	if err := errors.Join(coreErr, ownErr); err != nil {
		return Stroke{}, fmt.Errorf("cannot read the pointer's buttons: %w", err)
	}
	physical := byte(1 + slices.IndexFunc(own[32:][:own[8]], func(mapped byte) bool {
		return mapped != 0 && int(mapped) <= len(core.Map) && core.Map[mapped-1] == byte(button)
	}))
	if physical == 0 {
		return Stroke{}, fmt.Errorf("the pointer's button map leaves no button that acts as button %d", button)
	}
	return Stroke{down: script{d.fake(xproto.ButtonPress, physical)}, up: script{d.fake(xproto.ButtonRelease, physical)}}, nil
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
