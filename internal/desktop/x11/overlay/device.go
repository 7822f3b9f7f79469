//go:build !darwin || cgo

package overlay

import (
	"maps"
	"slices"

	"github.com/jezek/xgb/xproto"

	"guard/confirm"
	"guard/internal/desktop/x11/xinput"
)

const (
	escapeKeysym   = 0xff1b
	leftAltKeysym  = 0xffe9
	rightAltKeysym = 0xffea
	returnKeysym   = 0xff0d

	// Where A and C are engraved on a keyboard whose layout has no Latin letters.
	engravedA = 38
	engravedC = 54

	leftButton = 1
)

// device turns one device's events into gestures. It keeps the keymap that it
// started with and follows Alt itself, so remapping keys or modifiers under an
// open prompt changes nothing.
type device struct {
	xinput.Device
	keymap     xinput.Keymap
	keyA, keyC xproto.Keycode
	keysDown   map[xproto.Keycode]bool
	buttonDown bool
}

func newDevice(d xinput.Device, keymap xinput.Keymap) *device {
	return &device{
		Device: d, keymap: keymap, keysDown: map[xproto.Keycode]bool{},
		keyA: letterKey(keymap, 'a', engravedA), keyC: letterKey(keymap, 'c', engravedC),
	}
}

// letterKey finds a letter in the first layout that has it, whichever is active.
func letterKey(keymap xinput.Keymap, letter xproto.Keysym, engraved xproto.Keycode) xproto.Keycode {
	found, foundColumn := engraved, -1
	for _, code := range slices.Sorted(maps.Keys(keymap)) {
		if first := keymap.Plain(code); first == returnKeysym || first == ' ' {
			continue
		}
		if column := slices.Index(keymap[code], letter); column >= 0 && (foundColumn < 0 || column < foundColumn) {
			found, foundColumn = code, column
		}
	}
	return found
}

func (d *device) read(event xinput.Event) (confirm.Gesture, bool) {
	switch code := xproto.Keycode(event.Code); event.Kind {
	case xinput.Motion:
		return confirm.PointerMove, true
	case xinput.ButtonPress, xinput.ButtonRelease:
		if event.Code != leftButton {
			break
		}
		if d.buttonDown = event.Kind == xinput.ButtonPress; d.buttonDown {
			return confirm.PointerDown, true
		}
		return confirm.PointerUp, true
	case xinput.KeyRelease:
		delete(d.keysDown, code)
	case xinput.KeyPress:
		fresh := !event.Repeat && !d.keysDown[code]
		d.keysDown[code] = true
		if fresh {
			return d.keyGesture(code)
		}
	}
	return 0, false
}

func (d *device) keyGesture(code xproto.Keycode) (confirm.Gesture, bool) {
	switch {
	case d.keymap.Plain(code) == escapeKeysym:
		return confirm.KeyEscape, true
	case code == d.keyA:
		return confirm.KeyAltA, d.onlyAltHeldWith(code)
	case code == d.keyC:
		return confirm.KeyAltC, d.onlyAltHeldWith(code)
	}
	return 0, false
}

func (d *device) onlyAltHeldWith(key xproto.Keycode) bool {
	for code := range d.keysDown {
		if keysym := d.keymap.Plain(code); code != key && keysym != leftAltKeysym && keysym != rightAltKeysym {
			return false
		}
	}
	return len(d.keysDown) > 1
}
