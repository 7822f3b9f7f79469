package x11

import (
	"strconv"
	"strings"
	"sync"
	"unicode"

	"github.com/jezek/xgb/xproto"
	"golang.org/x/text/encoding/charmap"

	"guard/action"
	"guard/internal/desktop"
)

// Keysym is the meaning of a key.
type Keysym = xproto.Keysym

var namedKeysyms = map[string]Keysym{
	"BackSpace": 0xff08, "Tab": 0xff09, "Return": 0xff0d, "Pause": 0xff13, "Scroll_Lock": 0xff14, "Escape": 0xff1b,
	"Home": 0xff50, "Left": 0xff51, "Up": 0xff52, "Right": 0xff53, "Down": 0xff54,
	"Page_Up": 0xff55, "Page_Down": 0xff56, "End": 0xff57, "Print": 0xff61, "Insert": 0xff63,
	"Undo": 0xff65, "Redo": 0xff66, "Menu": 0xff67, "Help": 0xff6a, "Num_Lock": 0xff7f, "Caps_Lock": 0xffe5, "Delete": 0xffff,
	"XF86AudioLowerVolume": 0x1008ff11, "XF86AudioMute": 0x1008ff12, "XF86AudioRaiseVolume": 0x1008ff13,
	"XF86AudioPlay": 0x1008ff14, "XF86AudioStop": 0x1008ff15, "XF86AudioPrev": 0x1008ff16, "XF86AudioNext": 0x1008ff17,
	"XF86Back": 0x1008ff26, "XF86Forward": 0x1008ff27, "XF86Reload": 0x1008ff73,
}

const (
	keysymF1    Keysym = 0xffbe
	keysymShift Keysym = 0xffe1
	keysymAltGr Keysym = 0xfe03
	// unicodeKeysyms plus a code point is that character's keysym.
	unicodeKeysyms Keysym = 0x01000000
)

// modifierKey is a modifier's left-hand key, and the bit that applications take for it; 0 if any will do.
type modifierKey struct {
	modifier action.Modifiers
	keysym   Keysym
	bit      byte
}

var modifierKeys = []modifierKey{
	{action.Ctrl, 0xffe3, xproto.ModMaskControl}, {action.Alt, 0xffe9, xproto.ModMask1},
	{action.Super, 0xffeb, xproto.ModMask4}, {action.Shift, keysymShift, xproto.ModMaskShift},
}

// legacyKeysyms holds the keysyms from before Unicode that layouts still use.
var legacyKeysyms = sync.OnceValues(func() (map[Keysym]rune, map[rune]Keysym) {
	runes, keysyms := map[Keysym]rune{}, map[rune]Keysym{}
	add := func(keysym Keysym, r rune) {
		if _, known := keysyms[r]; !known && r > unicode.MaxLatin1 && r != unicode.ReplacementChar {
			runes[keysym], keysyms[r] = r, keysym
		}
	}
	// Most are a code page's bytes, under the number of the page.
	for _, page := range []struct {
		first, last Keysym
		charset     *charmap.Charmap
	}{
		{0x1a1, 0x1ff, charmap.ISO8859_2}, {0x2a1, 0x2fe, charmap.ISO8859_3}, {0x3a2, 0x3fe, charmap.ISO8859_4},
		{0x5ac, 0x5f2, charmap.ISO8859_6}, {0x6c0, 0x6ff, charmap.KOI8R}, {0xce0, 0xcfa, charmap.ISO8859_8},
		{0xda1, 0xded, charmap.Windows874}, {0x13bc, 0x13be, charmap.ISO8859_15},
	} {
		for keysym := page.first; keysym <= page.last; keysym++ {
			add(keysym, page.charset.DecodeByte(byte(keysym)))
		}
	}
	for first, run := range map[Keysym]string{
		0x6a1: "ђѓёєѕіїјљњћќґўџ№ЂЃЁЄЅІЇЈЉЊЋЌҐЎЏ", 0x7b1: "άέήίϊΐόύϋΰώ", 0x7c1: "ΑΒΓΔΕΖΗΘΙΚΛΜΝΞΟΠΡΣ", 0x7d4: "ΤΥΦΧΨΩ",
		0x7e1: "αβγδεζηθικλμνξοπρσςτυφχψω", 0xaa9: "—–", 0xaae: "…", 0xad0: "‘’“”", 0xafd: "‚„", 0x20ac: "€",
	} {
		for i, r := range []rune(run) {
			add(first+Keysym(i), r)
		}
	}
	return runes, keysyms
})

// RuneOfKeysym is the character that a symbol types, if it is known to type one.
func RuneOfKeysym(keysym Keysym) (rune, bool) {
	const keypad, keypadMultiply, keypad9, keypadEqual = 0xff80, 0xffaa, 0xffb9, 0xffbd
	var r rune
	switch {
	case keysym == keypad:
		r = ' '
	case keysym >= keypadMultiply && keysym <= keypad9, keysym == keypadEqual:
		r = rune(keysym - keypad)
	case keysym <= unicode.MaxLatin1:
		r = rune(keysym)
	case keysym >= unicodeKeysyms && keysym <= unicodeKeysyms+unicode.MaxRune:
		r = rune(keysym - unicodeKeysyms)
	default:
		runes, _ := legacyKeysyms()
		r = runes[keysym]
	}
	return r, !unicode.IsControl(r)
}

// keysymOfChord is the symbol of a chord's key; 0 if it has none.
func keysymOfChord(chord action.Chord) Keysym {
	if r, ok := chord.Char(); ok {
		return symbolOfRune(r).keysym
	}
	if n, err := strconv.Atoi(strings.TrimPrefix(chord.Key, "F")); err == nil {
		return keysymF1 + Keysym(n-1)
	}
	return namedKeysyms[chord.Key]
}

// twinKeys are the keypad's keys, and others that applications take for a named key.
var twinKeys = map[Keysym]string{
	0xfe20: "Tab", 0xff0a: "Return", 0xff6b: "Pause", 0xff89: "Tab", 0xff8d: "Return", 0xff95: "Home", 0xff96: "Left", 0xff97: "Up",
	0xff98: "Right", 0xff99: "Down", 0xff9a: "Page_Up", 0xff9b: "Page_Down", 0xff9c: "End", 0xff9e: "Insert", 0xff9f: "Delete",
}

// KeyOfKeysym is the action.Chord's Key for a symbol that types no character.
func KeyOfKeysym(keysym Keysym) (string, bool) {
	const functionKeys = 35
	if keysym >= keysymF1 && keysym < keysymF1+functionKeys {
		return "F" + strconv.Itoa(int(keysym-keysymF1)+1), true
	}
	for name, named := range namedKeysyms {
		if named == keysym {
			return name, true
		}
	}
	name, ok := twinKeys[keysym]
	return name, ok
}

// symbol is a key to press, by its meaning.
type symbol struct {
	keysym Keysym
	// twin is the same character's other keysym, if it has two.
	twin Keysym
	// plain is set when no modifier goes with it. AltGr would make another shortcut of one that has any.
	plain bool
	// apart keeps it off the layout's keys: applications take ctrl+й for the ctrl+q of the same key.
	apart bool
}

func (s symbol) is(keysym Keysym) bool {
	return keysym != 0 && (keysym == s.keysym || keysym == s.twin)
}

// symbolOfRune types a character.
func symbolOfRune(r rune) symbol {
	if r <= unicode.MaxLatin1 {
		return symbol{keysym: Keysym(r), plain: true}
	}
	if _, keysyms := legacyKeysyms(); keysyms[r] != 0 {
		return symbol{keysym: keysyms[r], twin: unicodeKeysyms + Keysym(r), plain: true}
	}
	return symbol{keysym: unicodeKeysyms + Keysym(r), plain: true}
}

// symbolOfChord is a chord's key; zero if it has none.
func symbolOfChord(chord action.Chord) symbol {
	if r, ok := chord.Char(); ok {
		symbol := symbolOfRune(r)
		symbol.plain, symbol.apart = chord.Mods == 0, r > unicode.MaxASCII && !chord.Types()
		return symbol
	}
	return symbol{keysym: keysymOfChord(chord)}
}

func symbolOf(key desktop.Key) symbol {
	if key.Char != 0 {
		return symbolOfRune(key.Char)
	}
	return symbolOfChord(key.Chord)
}
