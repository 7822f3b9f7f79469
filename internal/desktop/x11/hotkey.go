//go:build !darwin || cgo

package x11

import (
	"math/bits"
	"slices"

	"github.com/jezek/xgb/xproto"

	"guard/action"
)

// Hotkey recognises a chord in what a Listener hears, by the same keys as the
// prompt does. It goes by the keys that are down, so no lock changes it.
type Hotkey struct {
	conn *Conn
	down map[DeviceID][]xproto.Keycode
}

// NewHotkey reads keymaps through conn.
func NewHotkey(conn *Conn) *Hotkey {
	return &Hotkey{conn: conn, down: map[DeviceID][]xproto.Keycode{}}
}

// Completes takes each piece of news in turn, and reports whether it completes
// the chord, and on which keyboard. Other keys may be down too, as under a hurried hand.
func (h *Hotkey) Completes(news News, chord action.Chord) (name string, completes bool) {
	others := slices.DeleteFunc(h.down[news.Device], func(code xproto.Keycode) bool { return code == news.Code })
	switch news.Kind {
	case KeyPress:
		h.down[news.Device] = append(others, news.Code)
	case KeyRelease:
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
func (h *Hotkey) keyboard(id DeviceID, chord action.Chord) (*device, bool) {
	devices, _ := h.conn.Devices()
	i := slices.IndexFunc(devices, func(d Device) bool { return d.ID == id })
	if i < 0 {
		return nil, false
	}
	keymap, err := h.conn.Keymap(devices[i])
	return newDevice(devices[i], keymap, chord), err == nil
}
