package x11

import (
	"testing"

	"github.com/jezek/xgb/xproto"
)

// sample has one type, on which Shift selects the second level, and key 38 with a, A, b and B in two groups.
func sample() []byte {
	header := make([]byte, 40)
	header[15], header[17], header[20], header[33] = 1, 38, 1, 1
	return append(header,
		1, 1, 0, 0, 2, 1, 0, 0, 1, 1, 1, 1, 0, 0, 0, 0,
		0, 0, 0, 0, 2, 2, 4, 0, 'a', 0, 0, 0, 'A', 0, 0, 0, 'b', 0, 0, 0, 'B', 0, 0, 0,
		50, 1)
}

func TestGroupsAndLevels(t *testing.T) {
	m, err := parseXKBMap(sample())
	if err != nil {
		t.Fatal(err)
	}
	const shift, control = xproto.ModMaskShift, xproto.ModMaskControl
	got := []xproto.Keysym{m.Symbol(38, 0, 0), m.Symbol(38, 0, shift|control), m.Symbol(38, 1, control), m.Symbol(38, 3, shift), m.Symbol(39, 0, 0)}
	if [5]xproto.Keysym(got) != [5]xproto.Keysym{'a', 'A', 'b', 'B', 0} || m.Modifiers(50) != shift {
		t.Errorf("got %x, and the mask %d for key 50", got, m.Modifiers(50))
	}
	for length := range len(sample()) {
		if _, err := parseXKBMap(sample()[:length]); err == nil {
			t.Errorf("the first %d bytes were taken for a keymap", length)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add(sample(), byte(38), byte(1), byte(1))
	f.Fuzz(func(t *testing.T, reply []byte, code, group, state byte) {
		if m, err := parseXKBMap(reply); err == nil && m.Symbol(xproto.Keycode(code), int(group), state) != 0 && len(reply) < 52 {
			t.Fatalf("%x is too short to hold a symbol", reply)
		}
	})
}
