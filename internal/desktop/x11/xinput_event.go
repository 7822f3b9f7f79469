package x11

import (
	"image"

	"github.com/jezek/xgb/xproto"
)

// EventKind is an XInput 2 event type.
type EventKind uint16

// The events that a grab reports.
const (
	KeyPress EventKind = iota + 2
	KeyRelease
	ButtonPress
	ButtonRelease
	Motion
)

// Event is input from a grabbed device.
type Event struct {
	Kind   EventKind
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
func (c *Conn) hear(packet []byte) {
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

// Events takes the input received so far, which includes all that the server
// sent before its last reply.
func (c *Conn) Events() []Event {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	events := c.events
	c.events = nil
	return events
}

// parseEvent reads an xXIDeviceEvent of X11/extensions/XI2proto.h. No other
// extension's generic events are ever selected on this connection.
func parseEvent(packet []byte) (Event, bool) {
	const size, repeatFlag = 80, 1 << 16
	if len(packet) < size {
		return Event{}, false
	}
	wholePart := func(offset int) int { return int(int32(order.Uint32(packet[offset:])) >> 16) }
	event := Event{
		Kind:   EventKind(order.Uint16(packet[8:])),
		Device: DeviceID(order.Uint16(packet[10:])),
		Time:   order.Uint32(packet[12:]),
		Code:   order.Uint32(packet[16:]),
		At:     image.Pt(wholePart(32), wholePart(36)),
	}
	event.Repeat = event.Kind == KeyPress && order.Uint32(packet[56:])&repeatFlag != 0
	return event, event.Kind >= KeyPress && event.Kind <= Motion
}
