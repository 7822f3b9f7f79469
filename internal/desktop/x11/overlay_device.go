//go:build !darwin || cgo

package x11

import (
	"maps"
	"slices"

	"github.com/jezek/xgb/xproto"

	"guard/action"
	"guard/confirm"
)

const (
	escapeKeysym = 0xff1b
	returnKeysym = 0xff0d

	// Where the letters are engraved on a keyboard whose layout has no Latin letters.
	engravedA = 38
	engravedC = 54
	engravedM = 58
	engravedS = 39

	leftButton = 1
)

// device turns one device's events into gestures. It keeps the keymap that it
// started with and follows Alt itself, so remapping keys or modifiers under an
// open prompt changes nothing.
type device struct {
	Device
	keymap  Keymap
	altKeys map[xproto.Keycode]confirm.Gesture
	// haltKey is 0 if there is no hotkey, or the keyboard lacks it.
	haltKey       xproto.Keycode
	haltModifiers action.Modifiers
	keysDown      map[xproto.Keycode]bool
	buttonDown    bool
}

func newDevice(d Device, keymap Keymap, haltHotkey action.Chord) *device {
	made := &device{Device: d, keymap: keymap, keysDown: map[xproto.Keycode]bool{}, altKeys: map[xproto.Keycode]confirm.Gesture{}}
	// Should a layout put two of them on one key, the later and more modest answer wins.
	made.altKeys[letterKey(keymap, 'm', engravedM)] = confirm.KeyAltM
	made.altKeys[letterKey(keymap, 'a', engravedA)] = confirm.KeyAltA
	made.altKeys[letterKey(keymap, 'c', engravedC)] = confirm.KeyAltC
	made.altKeys[letterKey(keymap, 's', engravedS)] = confirm.KeyAltS
	if made.haltModifiers = haltHotkey.Mods; haltHotkey.Mods&action.Cmd != 0 {
		made.haltModifiers = haltHotkey.Mods&^action.Cmd | action.Super
	}
	if keysym := KeysymOfKey(haltHotkey); keysym == returnKeysym || keysym == ' ' {
		made.haltKey = plainKey(keymap, keysym)
	} else if keysym != 0 {
		made.haltKey = letterKey(keymap, keysym, 0)
	}
	return made
}

func plainKey(keymap Keymap, keysym xproto.Keysym) xproto.Keycode {
	for _, code := range slices.Sorted(maps.Keys(keymap)) {
		if keymap.Plain(code) == keysym {
			return code
		}
	}
	return 0
}

// letterKey finds a letter in the first layout that has it, whichever is active.
func letterKey(keymap Keymap, letter xproto.Keysym, engraved xproto.Keycode) xproto.Keycode {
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

func (d *device) read(event Event) (confirm.Gesture, bool) {
	switch code := xproto.Keycode(event.Code); event.Kind {
	case Motion:
		return confirm.PointerMove, true
	case ButtonPress, ButtonRelease:
		if event.Code != leftButton {
			break
		}
		if d.buttonDown = event.Kind == ButtonPress; d.buttonDown {
			return confirm.PointerDown, true
		}
		return confirm.PointerUp, true
	case KeyRelease:
		delete(d.keysDown, code)
	case KeyPress:
		fresh := !event.Repeat && !d.keysDown[code]
		d.keysDown[code] = true
		if fresh {
			return d.keyGesture(code)
		}
	}
	return 0, false
}

func (d *device) keyGesture(code xproto.Keycode) (confirm.Gesture, bool) {
	modifiers, alone := d.heldWith(code)
	switch {
	case code == d.haltKey && modifiers == d.haltModifiers:
		return confirm.KeyHalt, true
	case d.keymap.Plain(code) == escapeKeysym:
		return confirm.KeyEscape, true
	}
	gesture, ok := d.altKeys[code]
	return gesture, ok && alone && modifiers == action.Alt
}

// heldWith gives the modifiers that are down beside key, and whether nothing else is.
func (d *device) heldWith(key xproto.Keycode) (modifiers action.Modifiers, alone bool) {
	alone = true
	for code := range d.keysDown {
		modifier := modifierOf(d.keymap.Plain(code))
		modifiers, alone = modifiers|modifier, alone && (code == key || modifier != 0)
	}
	return modifiers, alone
}

// modifierOf knows each modifier's left and right key.
func modifierOf(keysym xproto.Keysym) action.Modifiers {
	for _, m := range modifierKeys {
		if keysym == m.keysym || keysym == m.keysym+1 {
			return m.modifier
		}
	}
	return 0
}
