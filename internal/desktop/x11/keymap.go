package x11

import (
	"errors"
	"fmt"
	"slices"

	"github.com/jezek/xgb"
	"github.com/jezek/xgb/xproto"
)

// The core protocol's keymap cannot tell a second group from a third level, so this file reads XKB's.

// XKBMap is the keyboard's layout.
type XKBMap struct {
	types []keyType
	keys  [256]xkbKey
}

// keyType says which level each combination of modifiers selects.
type keyType struct {
	mask   byte
	levels map[byte]int
}

type xkbKey struct {
	types     [4]byte
	groups    int
	width     int
	symbols   []xproto.Keysym
	modifiers byte
}

// ReadXKBMap reads the core keyboard's. XKEYBOARD, whose opcode this is, must be in use on the connection.
func ReadXKBMap(conn *xgb.Conn, opcode byte) (*XKBMap, error) {
	return readDeviceXKBMap(conn, opcode, xkbCoreKeyboard)
}

// readDeviceXKBMap reads one device's. Each has a map of its own, and the core
// keyboard's is that of the last one used.
func readDeviceXKBMap(conn *xgb.Conn, opcode byte, device uint32) (*XKBMap, error) {
	const getMap, typesSymbolsAndModifiers = 8, 7
	reply, err := ask(conn, encode(opcode, getMap, 24, device|typesSymbolsAndModifiers<<16)).Reply()
	if err != nil {
		return nil, fmt.Errorf("cannot read the keymap: %w", err)
	}
	return parseXKBMap(reply)
}

// parseXKBMap follows xkbGetMapReply in X11/extensions/XKBproto.h.
func parseXKBMap(reply []byte) (*XKBMap, error) {
	const headerSize = 40
	malformed := errors.New("the X server's keymap is cut short")
	if len(reply) < headerSize {
		return nil, malformed
	}
	typeCount, firstKey, keyCount, modifierCount := reply[15], reply[17], reply[20], reply[33]
	r := wireReader{Order: order, Rest: reply[headerSize:]}
	m := &XKBMap{}
	for range typeCount {
		m.types = append(m.types, parseKeyType(&r))
	}
	for i := range keyCount {
		k := &m.keys[firstKey+i]
		k.types = [4]byte(r.Take(4))
		shape := r.Take(2)
		k.groups, k.width = min(int(shape[0]&0x0f), len(k.types)), int(shape[1])
		for count := r.Uint16(); count > 0 && !r.Truncated; count-- {
			k.symbols = append(k.symbols, xproto.Keysym(r.Uint32()))
		}
	}
	for range modifierCount {
		entry := r.Take(2)
		m.keys[entry[0]].modifiers = entry[1]
	}
	if r.Truncated {
		return nil, malformed
	}
	return m, nil
}

func parseKeyType(r *wireReader) keyType {
	t := keyType{mask: r.Take(4)[0], levels: map[byte]int{}}
	counts := r.Take(4)
	entries, preserves := int(counts[1]), counts[2] != 0
	for range entries {
		if entry := r.Take(8); entry[0] != 0 {
			t.levels[entry[1]] = int(entry[2])
		}
	}
	if preserves {
		r.Take(4 * entries)
	}
	return t
}

// Symbol is what a key gives in a group while the modifiers of a state mask are on; 0 for nothing.
func (m *XKBMap) Symbol(code xproto.Keycode, group int, state byte) xproto.Keysym {
	k := &m.keys[code]
	if k.groups == 0 {
		return 0
	}
	group %= k.groups
	level := 0
	if index := int(k.types[group]); index < len(m.types) {
		level = m.types[index].levels[state&m.types[index].mask]
	}
	if i := group*k.width + level; level < k.width && i < len(k.symbols) {
		return k.symbols[i]
	}
	return 0
}

// Modifiers is the state mask that holding a key turns on.
func (m *XKBMap) Modifiers(code xproto.Keycode) byte { return m.keys[code].modifiers }

// Groups counts the layouts; at least 1.
func (m *XKBMap) Groups() int {
	groups := 1
	for i := range m.keys {
		groups = max(groups, m.keys[i].groups)
	}
	return groups
}

// Unused reports whether a keycode stands for nothing.
func (m *XKBMap) Unused(code xproto.Keycode) bool {
	k := &m.keys[code]
	return k.modifiers == 0 && !slices.ContainsFunc(k.symbols, func(s xproto.Keysym) bool { return s != 0 })
}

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
	for step := range groups {
		group := (preferred + step) % groups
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
