package x11

import (
	"context"
	"fmt"

	"github.com/jezek/xgb/xproto"
)

// News is what a Listener hears.
type News struct {
	// Kind is KeyPress or KeyRelease for a key, and otherwise one of the two below.
	Kind   EventKind
	Device DeviceID
	Code   xproto.Keycode
}

// The other kinds of News.
const (
	// DeviceRemoved means that Device is gone, with whatever keys it had down.
	DeviceRemoved EventKind = 100 + iota
	// WindowsChanged means that a top-level window came, went, moved or was restacked.
	WindowsChanged
)

// Numbers from X11/extensions/XI2.h, XI2proto.h and Xproto.h.
const (
	selectEvents           = 46
	hierarchyChanged       = 11
	rawKeyPress            = 13
	rawKeyRelease          = 14
	changeWindowAttributes = 2
	getInputFocus          = 43
)

// Listener hears every key of every keyboard, and takes none from anybody.
// From XInput 2.1 on, raw events arrive whoever holds a grab; since a Conn
// speaks 2.0, a Listener has a socket of its own.
type Listener struct {
	link    *link
	pending []News
}

// Listen connects again to c's display, and returns once the server is reporting.
func (c *Conn) Listen(ctx context.Context, display string) (*Listener, error) {
	link, where, err := dialLink(ctx, display)
	if err != nil {
		return nil, err
	}
	l := &Listener{link: link}
	defer context.AfterFunc(ctx, l.Close)()
	if err := l.subscribe(c); err != nil {
		l.Close()
		return nil, fmt.Errorf("cannot listen to the keyboards of display %s: %w", where.Name, err)
	}
	return l, nil
}

func (l *Listener) subscribe(c *Conn) error {
	if _, err := l.link.Write(nil); err != nil { // the greeting
		return err
	}
	if err := l.link.receive(); err != nil {
		return err
	}
	root := c.Screen.Root
	requests := c.encode(queryVersion, struct{ Major, Minor uint16 }{2, 2})
	requests = append(requests, c.encode(selectEvents, struct {
		Window                   xproto.Window
		Masks, _, Device, Length uint16
		Mask                     uint32
	}{Window: root, Masks: 1, Length: 1, Mask: 1<<hierarchyChanged | 1<<rawKeyPress | 1<<rawKeyRelease})...)
	requests = append(requests, changeWindowAttributes, 0, 4, 0)
	for _, word := range []uint32{uint32(root), xproto.CwEventMask, xproto.EventMaskStructureNotify | xproto.EventMaskSubstructureNotify} {
		requests = littleEndian.AppendUint32(requests, word)
	}
	if _, err := l.link.Write(append(requests, getInputFocus, 0, 1, 0)); err != nil {
		return err
	}
	for replies := 0; replies < 2; {
		packet, err := l.packet()
		switch {
		case err != nil:
			return err
		case packet[0] == errorPacket:
			return fmt.Errorf("the X server gave the error %d", packet[1])
		case packet[0] == replyPacket:
			replies++
		}
	}
	return nil
}

func (l *Listener) packet() ([]byte, error) {
	unread := &l.link.unread
	unread.Reset()
	err := l.link.fill(32)
	if err == nil && (unread.Bytes()[0] == replyPacket || unread.Bytes()[0]&0x7f == genericPacket) {
		err = l.link.fill(4 * int64(littleEndian.Uint32(unread.Bytes()[4:])))
	}
	return unread.Bytes(), err
}

// Next waits for news. It fails once the connection is closed.
func (l *Listener) Next() (News, error) {
	for len(l.pending) == 0 {
		packet, err := l.packet()
		if err != nil {
			return News{}, err
		}
		l.pending = parseNews(packet)
	}
	news := l.pending[0]
	l.pending = l.pending[1:]
	return news, nil
}

// parseNews reads a packet of at least 32 bytes.
func parseNews(packet []byte) (news []News) {
	switch packet[0] {
	case xproto.MapNotify, xproto.UnmapNotify, xproto.ConfigureNotify, xproto.CirculateNotify:
		return []News{{Kind: WindowsChanged}}
	case genericPacket:
	default:
		return nil
	}
	kind, device, source := littleEndian.Uint16(packet[8:]), DeviceID(littleEndian.Uint16(packet[10:])), DeviceID(littleEndian.Uint16(packet[20:]))
	switch {
	case kind == hierarchyChanged:
		const infoSize, slaveRemoved, deviceDisabled = 12, 1 << 3, 1 << 7
		for info := packet[32:]; len(info) >= infoSize; info = info[infoSize:] {
			if littleEndian.Uint32(info[8:])&(slaveRemoved|deviceDisabled) != 0 {
				news = append(news, News{Kind: DeviceRemoved, Device: DeviceID(littleEndian.Uint16(info))})
			}
		}
	case device != source: // a master repeats what its slave has said
	case kind == rawKeyPress:
		news = []News{{KeyPress, device, xproto.Keycode(littleEndian.Uint32(packet[16:]))}}
	case kind == rawKeyRelease:
		news = []News{{KeyRelease, device, xproto.Keycode(littleEndian.Uint32(packet[16:]))}}
	}
	return news
}

// Close makes Next fail. It may be called again, and from any goroutine.
func (l *Listener) Close() { _ = l.link.Close() }
