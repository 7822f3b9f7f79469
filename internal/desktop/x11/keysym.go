package x11

import (
	"slices"
	"strconv"
	"strings"

	"github.com/jezek/xgb/xproto"

	"guard/action"
)

// Keysym is the meaning of a key.
type Keysym = xproto.Keysym

var namedKeysyms = map[string]Keysym{
	"BackSpace": 0xff08, "Tab": 0xff09, "Return": 0xff0d, "Pause": 0xff13, "Escape": 0xff1b,
	"Home": 0xff50, "Left": 0xff51, "Up": 0xff52, "Right": 0xff53, "Down": 0xff54,
	"Page_Up": 0xff55, "Page_Down": 0xff56, "End": 0xff57, "Print": 0xff61, "Insert": 0xff63,
	"Menu": 0xff67, "Num_Lock": 0xff7f, "Caps_Lock": 0xffe5, "Delete": 0xffff,
}

const (
	keysymF1    Keysym = 0xffbe
	keysymShift Keysym = 0xffe1
	// unicodeKeysyms plus a code point is that character's keysym.
	unicodeKeysyms Keysym = 0x01000000
)

var modifierKeysyms = []struct {
	modifier action.Modifiers
	keysym   Keysym
}{{action.Ctrl, 0xffe3}, {action.Alt, 0xffe9}, {action.Super, 0xffeb}, {action.Shift, keysymShift}}

// KeysymOfRune is the symbol that types a character.
func KeysymOfRune(r rune) Keysym {
	if r <= 0xff {
		return Keysym(r)
	}
	return unicodeKeysyms + Keysym(r)
}

// KeysymOfKey is the symbol of a chord's key; 0 if it has none.
func KeysymOfKey(chord action.Chord) Keysym {
	if r, ok := chord.Char(); ok {
		return KeysymOfRune(r)
	}
	if n, err := strconv.Atoi(strings.TrimPrefix(chord.Key, "F")); err == nil {
		return keysymF1 + Keysym(n-1)
	}
	return namedKeysyms[chord.Key]
}

// keymap has a row of symbols for each keycode: unshifted, shifted, then other layouts.
type keymap struct {
	first xproto.Keycode
	rows  [][]Keysym
}

// keysFor lists the keys to hold for a symbol in the first layout; nil if there are none.
func (m keymap) keysFor(keysym Keysym) []xproto.Keycode {
	if keycode, ok := m.find(keysym, 0); ok {
		return []xproto.Keycode{keycode}
	}
	if keycode, ok := m.find(keysym, 1); ok {
		if shift, ok := m.find(keysymShift, 0); ok {
			return []xproto.Keycode{shift, keycode}
		}
	}
	return nil
}

func (m keymap) find(keysym Keysym, level int) (xproto.Keycode, bool) {
	i := slices.IndexFunc(m.rows, func(row []Keysym) bool { return level < len(row) && row[level] == keysym })
	return m.first + xproto.Keycode(i), i >= 0 && keysym != 0
}

func (m keymap) unused() []xproto.Keycode {
	var keycodes []xproto.Keycode
	// The first keycode stands for "no key" in Chromium.
	for i := len(m.rows) - 1; i > 0; i-- {
		if slices.Max(m.rows[i]) == 0 {
			keycodes = append(keycodes, m.first+xproto.Keycode(i))
		}
	}
	return keycodes
}
