package x11

import (
	"testing"

	"guard/action"
)

func TestSymbolsAndCharactersGoBothWays(t *testing.T) {
	for keysym, want := range map[Keysym]rune{
		'a': 'a', 0xdf: 'ß', 0x1b3: 'ł', 0x2bb: 'ğ', 0x6a3: 'ё', 0x6d6: 'ж', 0x6f6: 'Ж', 0x7d4: 'Τ', 0x7f3: 'ς',
		0x5c7: 'ا', 0xce0: 'א', 0x13bd: 'œ', 0x20ac: '€', 0x10065e5: '日', 0x101f642: '🙂',
	} {
		if got, ok := RuneOfKeysym(keysym); !ok || got != want || symbolOfRune(want).keysym != keysym {
			t.Errorf("%#x gives %q, and %q gives %#x", keysym, got, want, symbolOfRune(want).keysym)
		}
	}
	for _, keysym := range []Keysym{0, 0xff0d, 0xfe52, 0x100000a, 0x1008ff26} {
		if got, ok := RuneOfKeysym(keysym); ok {
			t.Errorf("%#x gives %q", keysym, got)
		}
	}
}

func TestEveryNamedKeyHasACanonicalChord(t *testing.T) {
	for keysym := Keysym(0xfe00); keysym <= 0xffff; keysym++ {
		name, ok := KeyOfKeysym(keysym)
		if !ok {
			continue
		}
		chord, err := action.ParseChord(name)
		if again, _ := KeyOfKeysym(keysymOfChord(chord)); err != nil || chord.Key != name || again != name {
			t.Errorf("%#x is named %q, which is read as %q, %v and sent as %q", keysym, name, chord, err, again)
		}
	}
}
