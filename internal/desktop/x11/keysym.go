package x11

import (
	"strconv"
	"strings"

	"github.com/jezek/xgb/xproto"

	"guard/action"
)

var namedKeysyms = map[string]xproto.Keysym{
	"BackSpace": 0xff08, "Tab": 0xff09, "Return": 0xff0d, "Pause": 0xff13, "Escape": 0xff1b,
	"Home": 0xff50, "Left": 0xff51, "Up": 0xff52, "Right": 0xff53, "Down": 0xff54,
	"Page_Up": 0xff55, "Page_Down": 0xff56, "End": 0xff57, "Print": 0xff61, "Insert": 0xff63,
	"Menu": 0xff67, "Num_Lock": 0xff7f, "Caps_Lock": 0xffe5, "Delete": 0xffff,
}

const (
	keysymF1    xproto.Keysym = 0xffbe
	keysymShift xproto.Keysym = 0xffe1
	// unicodeKeysyms plus a code point is that character's keysym.
	unicodeKeysyms xproto.Keysym = 0x01000000
)

var modifierKeysyms = []struct {
	modifier action.Modifiers
	keysym   xproto.Keysym
}{{action.Ctrl, 0xffe3}, {action.Alt, 0xffe9}, {action.Super, 0xffeb}, {action.Shift, keysymShift}}

func keysymOfRune(r rune) xproto.Keysym {
	if r <= 0xff {
		return xproto.Keysym(r)
	}
	return unicodeKeysyms + xproto.Keysym(r)
}

func keysymOfKey(chord action.Chord) (xproto.Keysym, bool) {
	if r, ok := chord.Char(); ok {
		return keysymOfRune(r), true
	}
	if n, err := strconv.Atoi(strings.TrimPrefix(chord.Key, "F")); err == nil {
		return keysymF1 + xproto.Keysym(n-1), true
	}
	keysym, ok := namedKeysyms[chord.Key]
	return keysym, ok
}
