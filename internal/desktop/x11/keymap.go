package x11

import "github.com/jezek/xgb/xproto"

// keymap finds the keys for a symbol.
type keymap struct {
	*XKBMap
	first, last int
}

func (m *keymap) gives(keycode int, group, modifiers byte) Keysym {
	return m.Symbol(xproto.Keycode(keycode), int(group), modifiers)
}

// keyOf finds the key for a modifier, and the bits that it sets: none if there
// is no such key, or the modifier map makes another modifier of it.
func (m *keymap) keyOf(wanted modifierKey, group byte) (keycode int, sets byte) {
	keysyms := []Keysym{wanted.keysym}
	if wanted.modifier != 0 {
		keysyms = append(keysyms, wanted.keysym+1) // the right-hand key
	}
	for _, keysym := range keysyms {
		for keycode := m.first; keycode <= m.last; keycode++ {
			sets := m.Modifiers(xproto.Keycode(keycode))
			if sets != 0 && (wanted.bit == 0 || sets == wanted.bit) && m.gives(keycode, group, 0) == keysym {
				return keycode, sets
			}
		}
	}
	return 0, 0
}

// position is how a symbol is reached.
type position struct {
	keycode      int
	group        byte
	shift, altGr bool
}

// find looks in the preferred group first. It never uses a dead key, whose
// effect is up to the application.
func (m *keymap) find(symbol symbol, preferred, locked byte) (position, bool) {
	groups := byte(m.Groups())
	for turn := range groups {
		group := (preferred + turn) % groups
		levels := []byte{0}
		if _, altGr := m.keyOf(modifierKey{keysym: keysymAltGr}, group); altGr != 0 && symbol.plain {
			levels = append(levels, altGr)
		}
		for _, altGr := range levels {
			for keycode := m.first; keycode <= m.last; keycode++ {
				for _, shift := range []byte{0, xproto.ModMaskShift} {
					if symbol.is(m.gives(keycode, group, locked|altGr|shift)) {
						return position{keycode, group, shift != 0, altGr != 0}, true
					}
				}
			}
		}
	}
	return position{}, false
}

func (m *keymap) unused() []int {
	var keycodes []int
	// The first keycode stands for "no key" in Chromium.
	for keycode := m.last; keycode > m.first; keycode-- {
		if m.Unused(xproto.Keycode(keycode)) {
			keycodes = append(keycodes, keycode)
		}
	}
	return keycodes
}
