package x11

import "image"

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

// Arrived signals that Events may have something new.
func (c *Conn) Arrived() <-chan struct{} { return c.link.arrived }

// Events takes the input received so far, which includes all that the server
// sent before its last reply.
func (c *Conn) Events() []Event {
	c.link.mu.Lock()
	defer c.link.mu.Unlock()
	events := c.link.events
	c.link.events = nil
	return events
}

// Count has the events of one more type counted, though not kept.
func (c *Conn) Count(kind byte) { c.link.counting.Store(uint32(kind)) }

// Counted is how many of those the server sent before its last reply.
func (c *Conn) Counted() uint32 { return c.link.counted.Load() }

// parseEvent reads an xXIDeviceEvent of X11/extensions/XI2proto.h. No other
// extension's generic events are ever selected on this connection.
func parseEvent(packet []byte) (Event, bool) {
	const size, repeatFlag = 80, 1 << 16
	if len(packet) < size {
		return Event{}, false
	}
	wholePart := func(offset int) int { return int(int32(littleEndian.Uint32(packet[offset:])) >> 16) }
	event := Event{
		Kind:   EventKind(littleEndian.Uint16(packet[8:])),
		Device: DeviceID(littleEndian.Uint16(packet[10:])),
		Time:   littleEndian.Uint32(packet[12:]),
		Code:   littleEndian.Uint32(packet[16:]),
		At:     image.Pt(wholePart(32), wholePart(36)),
	}
	event.Repeat = event.Kind == KeyPress && littleEndian.Uint32(packet[56:])&repeatFlag != 0
	return event, event.Kind >= KeyPress && event.Kind <= Motion
}
