package x11

import (
	"context"
	"fmt"
	"image"
	"sync"
	"sync/atomic"

	"github.com/jezek/xgb"
	"github.com/jezek/xgb/xproto"
)

// This file speaks the little of XInput 2 that the card and the hotkey need, which xgb lacks.

// InputConn is a connection to a display. It receives no core events.
type InputConn struct {
	X       *xgb.Conn
	Screen  *xproto.ScreenInfo
	address Address
	wire    *wire
	opcode  byte

	propertyTime      atomic.Uint32 // of the last PropertyNotify
	counting, counted atomic.Uint32 // a type of event, and how many have come
	// arrived signals that events may have something new.
	arrived chan struct{}
	mutex   sync.Mutex
	events  []inputEvent
}

// DialInput connects to display, or to $DISPLAY if that is empty. The context
// bounds the connecting only.
func DialInput(ctx context.Context, display string) (*InputConn, error) {
	where, err := ParseAddress(display)
	if err != nil {
		return nil, err
	}
	c := &InputConn{address: where, arrived: make(chan struct{}, 1)}
	if c.wire, err = dial(ctx, where, c.hear); err != nil {
		return nil, fmt.Errorf("cannot connect to display %s: %w", where.Name, err)
	}
	defer context.AfterFunc(ctx, c.Close)()
	if err := c.handshake(where.Screen); err != nil {
		c.Close()
		return nil, fmt.Errorf("cannot use display %s: %w", where.Name, err)
	}
	return c, nil
}

func (c *InputConn) handshake(screen int) (err error) {
	if c.X, err = xgb.NewConnNet(c.wire); err != nil {
		return err
	}
	screens := xproto.Setup(c.X).Roots
	if screen >= len(screens) {
		return fmt.Errorf("it has no screen %d", screen)
	}
	c.Screen = &screens[screen]
	extension, err := c.Enable("XInputExtension")
	if err != nil {
		return err
	}
	c.opcode = extension.MajorOpcode
	// Asking for 2.0 makes the server report a touch as a button press.
	if _, err := ask(c.X, encode(c.opcode, queryVersion, 4, 2)).Reply(); err != nil {
		return fmt.Errorf("it lacks XInput 2: %w", err)
	}
	return nil
}

// Enable makes one of xgb's extension packages usable. Their own Init
// functions write to global maps that other connections read unlocked.
func (c *InputConn) Enable(name string) (*xproto.QueryExtensionReply, error) {
	reply, err := xproto.QueryExtension(c.X, uint16(len(name)), name).Reply()
	if err != nil {
		return nil, err
	}
	if !reply.Present {
		return nil, fmt.Errorf("the X server lacks the %s extension", name)
	}
	c.X.ExtLock.Lock()
	defer c.X.ExtLock.Unlock()
	c.X.Extensions[name] = reply.MajorOpcode
	return reply, nil
}

// serverTime reads the server's clock, in the milliseconds of Event.Time, once all
// earlier requests are done. The window must select PropertyChange.
func (c *InputConn) serverTime(window xproto.Window) (uint32, error) {
	err := xproto.ChangePropertyChecked(c.X, xproto.PropModeAppend, window, xproto.AtomWmName, xproto.AtomString, 8, 0, nil).Check()
	return c.propertyTime.Load(), err
}

// Close drops the connection at once, failing any call that waits on it. It
// may be called again, and from any goroutine.
func (c *InputConn) Close() {
	_ = c.wire.Close()
}

// eventKind is an XInput 2 event type.
type eventKind uint16

// The events that a grab reports.
const (
	keyPress eventKind = iota + 2
	keyRelease
	buttonPress
	buttonRelease
	motion
)

// inputEvent is input from a grabbed device.
type inputEvent struct {
	Kind   eventKind
	Device DeviceID
	// Time is the server's clock, in milliseconds; it wraps.
	Time uint32
	// Code is the keycode or the button.
	Code uint32
	// At is where the device points on the screen.
	At image.Point
	// Repeat is set on a key press that auto-repeat made.
	Repeat bool
}

// hear passes over an event that a client sent, which matches no case.
func (c *InputConn) hear(packet []byte) {
	switch packet[0] {
	case xproto.PropertyNotify:
		c.propertyTime.Store(order.Uint32(packet[12:]))
	case byte(c.counting.Load()):
		c.counted.Add(1)
	case genericPacket:
		if event, ok := parseEvent(packet); ok {
			c.mutex.Lock()
			defer c.mutex.Unlock()
			c.events = append(c.events, event)
			signal(c.arrived)
		}
	}
}

// takeEvents takes the input received so far, which includes all that the server
// sent before its last reply.
func (c *InputConn) takeEvents() []inputEvent {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	events := c.events
	c.events = nil
	return events
}

// parseEvent reads an xXIDeviceEvent of X11/extensions/XI2proto.h. No other
// extension's generic events are ever selected on this connection.
func parseEvent(packet []byte) (inputEvent, bool) {
	const size, repeatFlag = 80, 1 << 16
	if len(packet) < size {
		return inputEvent{}, false
	}
	wholePart := func(offset int) int { return int(int32(order.Uint32(packet[offset:])) >> 16) }
	event := inputEvent{
		Kind:   eventKind(order.Uint16(packet[8:])),
		Device: DeviceID(order.Uint16(packet[10:])),
		Time:   order.Uint32(packet[12:]),
		Code:   order.Uint32(packet[16:]),
		At:     image.Pt(wholePart(32), wholePart(36)),
	}
	event.Repeat = event.Kind == keyPress && order.Uint32(packet[56:])&repeatFlag != 0
	return event, event.Kind >= keyPress && event.Kind <= motion
}
