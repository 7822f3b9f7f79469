package x11

import (
	"unicode"

	"guard/action"
	"guard/internal/desktop"
)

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

// SymbolOfRune types a character.
func SymbolOfRune(r rune) symbol {
	if r <= unicode.MaxLatin1 {
		return symbol{keysym: Keysym(r), plain: true}
	}
	if _, keysyms := legacy(); keysyms[r] != 0 {
		return symbol{keysym: keysyms[r], twin: unicodeKeysyms + Keysym(r), plain: true}
	}
	return symbol{keysym: unicodeKeysyms + Keysym(r), plain: true}
}

// SymbolOfKey is a chord's key; zero if it has none.
func SymbolOfKey(chord action.Chord) symbol {
	if r, ok := chord.Char(); ok {
		symbol := SymbolOfRune(r)
		symbol.plain, symbol.apart = chord.Mods == 0, r > unicode.MaxASCII && !chord.Types()
		return symbol
	}
	return symbol{keysym: KeysymOfKey(chord)}
}

func symbolOf(key desktop.Key) symbol {
	if key.Char != 0 {
		return SymbolOfRune(key.Char)
	}
	return SymbolOfKey(key.Chord)
}
