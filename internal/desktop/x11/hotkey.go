//go:build !darwin || cgo

package x11

import (
	"context"
	"fmt"
	"math/bits"
	"slices"

	"github.com/jezek/xgb/xproto"

	"guard/action"
)

// hotkeyMatcher recognises a chord in what a keyListener hears, by the same keys as the
// prompt does. It goes by the keys that are down, so no lock changes it.
type hotkeyMatcher struct {
	conn *InputConn
	down map[DeviceID][]xproto.Keycode
}

// completes takes each piece of news in turn, and reports whether it completes
// the chord, and on which keyboard. Other keys may be down too, as under a hurried hand.
func (h *hotkeyMatcher) completes(news keyNews, chord action.Chord) (name string, completes bool) {
	others := slices.DeleteFunc(h.down[news.Device], func(code xproto.Keycode) bool { return code == news.Code })
	switch news.Kind {
	case keyPress:
		h.down[news.Device] = append(others, news.Code)
	case keyRelease:
		h.down[news.Device] = others
		return "", false
	default:
		delete(h.down, news.Device)
		return "", false
	}
	if len(others) < bits.OnesCount8(uint8(chord.Mods)) {
		return "", false // plain typing costs no round trip
	}
	keyboard, ok := h.keyboard(news.Device, chord)
	if !ok || news.Code != keyboard.haltKey {
		return "", false
	}
	var held action.Modifiers
	for _, code := range others {
		held |= modifierOf(keyboard.keymap.Plain(code))
	}
	return keyboard.Name, held&keyboard.haltModifiers == keyboard.haltModifiers
}

// keyboard reads a device's layout as it is now. It is false if the device has gone.
func (h *hotkeyMatcher) keyboard(id DeviceID, chord action.Chord) (*heldDevice, bool) {
	devices, _ := h.conn.Devices()
	i := slices.IndexFunc(devices, func(d Device) bool { return d.ID == id })
	if i < 0 {
		return nil, false
	}
	keymap, err := h.conn.Keymap(devices[i])
	return newHeldDevice(devices[i], keymap, chord), err == nil
}

// keyNews is what a keyListener hears.
type keyNews struct {
	// Kind is KeyPress or KeyRelease for a key, and otherwise one of the two below.
	Kind   eventKind
	Device DeviceID
	Code   xproto.Keycode
}

// The other kinds of News.
const (
	// deviceRemoved means that Device is gone, with whatever keys it had down.
	deviceRemoved eventKind = 100 + iota
	// windowsChanged means that a top-level window came, went, moved or was restacked.
	windowsChanged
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

// keyListener hears every key of every keyboard, and takes none from anybody.
// From XInput 2.1 on, raw events arrive whoever holds a grab; since an InputConn
// speaks 2.0, a keyListener has a socket of its own.
type keyListener struct {
	wire    *wire
	pending []keyNews
}

// listen connects again to c's display, and returns once the server is reporting.
func (c *InputConn) listen(ctx context.Context) (_ *keyListener, err error) {
	l := &keyListener{}
	hear := func(event []byte) { l.pending = append(l.pending, parseNews(event)...) }
	if l.wire, err = dial(ctx, c.address, hear); err != nil {
		return nil, fmt.Errorf("cannot connect to display %s: %w", c.address.Name, err)
	}
	defer context.AfterFunc(ctx, l.close)()
	if err := l.subscribe(c); err != nil {
		l.close()
		return nil, fmt.Errorf("cannot listen to the keyboards of display %s: %w", c.address.Name, err)
	}
	return l, nil
}

func (l *keyListener) subscribe(c *InputConn) error {
	if _, err := l.wire.greet(); err != nil {
		return err
	}
	const (
		version                      = 2 | 2<<16
		oneMask, allDevicesInOneWord = 1, 1 << 16
		keys                         = 1<<hierarchyChanged | 1<<rawKeyPress | 1<<rawKeyRelease
		windows                      = xproto.EventMaskStructureNotify | xproto.EventMaskSubstructureNotify
	)
	root := uint32(c.Screen.Root)
	if _, err := l.wire.Write(slices.Concat(
		encode(c.opcode, queryVersion, 4, version),
		encode(c.opcode, selectEvents, 16, root, oneMask, allDevicesInOneWord, keys),
		encode(changeWindowAttributes, 0, 12, root, xproto.CwEventMask, windows),
		encode(getInputFocus, 0, 0),
	)); err != nil {
		return err
	}
	for replies := 0; replies < 2; {
		packet, err := l.wire.packet()
		switch {
		case err != nil:
			return err
		case len(packet) == 0:
		case packet[0] == errorPacket:
			return fmt.Errorf("the X server gave the error %d", packet[1])
		case packet[0] == replyPacket:
			replies++
		}
	}
	return nil
}

// next waits for news. It fails once the connection is closed.
func (l *keyListener) next() (keyNews, error) {
	for len(l.pending) == 0 {
		if _, err := l.wire.packet(); err != nil {
			return keyNews{}, err
		}
	}
	news := l.pending[0]
	l.pending = l.pending[1:]
	return news, nil
}

// parseNews reads a packet of at least 32 bytes.
func parseNews(packet []byte) (news []keyNews) {
	switch packet[0] {
	case xproto.MapNotify, xproto.UnmapNotify, xproto.ConfigureNotify, xproto.CirculateNotify:
		return []keyNews{{Kind: windowsChanged}}
	case genericPacket:
	default:
		return nil
	}
	kind, device, source := order.Uint16(packet[8:]), DeviceID(order.Uint16(packet[10:])), DeviceID(order.Uint16(packet[20:]))
	code := xproto.Keycode(order.Uint32(packet[16:]))
	switch {
	case kind == hierarchyChanged:
		const infoSize, slaveRemoved, deviceDisabled = 12, 1 << 3, 1 << 7
		for info := packet[32:]; len(info) >= infoSize; info = info[infoSize:] {
			if order.Uint32(info[8:])&(slaveRemoved|deviceDisabled) != 0 {
				news = append(news, keyNews{Kind: deviceRemoved, Device: DeviceID(order.Uint16(info))})
			}
		}
	case device != source: // a master repeats what its slave has said
	case kind == rawKeyPress:
		news = []keyNews{{keyPress, device, code}}
	case kind == rawKeyRelease:
		news = []keyNews{{keyRelease, device, code}}
	}
	return news
}

// close makes Next fail. It may be called again, and from any goroutine.
func (l *keyListener) close() { _ = l.wire.Close() }
