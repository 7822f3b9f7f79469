package action

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

const maxChordLength = 100 // bytes

// Modifiers is a set of held keys.
type Modifiers uint8

// The modifiers. Cmd is the macOS Command key; X11 judges and sends it as Super.
const (
	Ctrl Modifiers = 1 << iota
	Alt
	Shift
	Super
	Cmd
)

var modifierOrder = []struct {
	bit  Modifiers
	name string
}{{Ctrl, "ctrl"}, {Alt, "alt"}, {Shift, "shift"}, {Super, "super"}, {Cmd, "cmd"}}

// Chord is one key pressed with modifiers held. Make it with ParseChord, which
// gives every spelling of a chord the same value.
//
// Its JSON is part of a stored policy, and never changes.
type Chord struct {
	Mods Modifiers `json:"Mods"`
	// Key is a lower-case character, an X keysym name ("Return", "space",
	// "Page_Down", "F4"), or empty when only modifiers are tapped.
	Key string `json:"Key"`
}

// ParseChord reads spellings such as "ctrl+s", "ALT + F4", "alt-f4",
// "F4+Alt_L" and "ctrl++". Case matters only for a letter on its own, where
// "A" is shift+a. Keypad keys become their main-keyboard twins.
func ParseChord(spelling string) (Chord, error) {
	if len(spelling) > maxChordLength {
		return Chord{}, Invalid("the key chord is past the limit of %d bytes", maxChordLength)
	}
	if spelling == " " {
		return Chord{Key: "space"}, nil
	}
	names, ok := splitChord(spelling)
	if !ok {
		return Chord{}, Invalid("the key chord %q lacks a key", spelling)
	}
	var chord Chord
	for _, name := range names {
		if mod, ok := modifierNames()[foldKeyName(name)]; ok {
			chord.Mods |= mod
			continue
		}
		if foldKeyName(name) == "isolefttab" {
			chord.Mods, name = chord.Mods|Shift, "Tab"
		}
		if r, ok := characterNamed(name); ok {
			name = string(r)
		}
		key, ok := canonicalKey(name)
		if !ok {
			return Chord{}, Invalid("unknown key name %q", name)
		}
		if chord.Key != "" {
			return Chord{}, Invalid("the key chord %q has two keys that are not modifiers", spelling)
		}
		chord.Key = key
		if len(names) == 1 && utf8.RuneCountInString(name) == 1 && name != key && name != " " {
			chord.Mods |= Shift
		}
	}
	return chord, nil
}

// splitChord cuts at + and -, except where one of them is itself the key.
func splitChord(spelling string) (names []string, ok bool) {
	rest := strings.TrimSpace(spelling)
	for rest != "" {
		end := strings.IndexAny(rest[1:], "+-") + 1
		if end == 0 {
			return append(names, rest), true
		}
		names = append(names, strings.TrimSpace(rest[:end]))
		rest = strings.TrimSpace(rest[end+1:])
		// "page-down" is one name.
		if last := len(names) - 1; slices.Contains([]string{"page", "arrow", "caps", "num"}, foldKeyName(names[last])) {
			rest, names = names[last]+"_"+rest, names[:last]
		}
	}
	return nil, false
}

func canonicalKey(name string) (string, bool) {
	if name == " " {
		return "space", true
	}
	if r, size := utf8.DecodeRuneInString(name); size == len(name) {
		return string(unicode.ToLower(r)), r != utf8.RuneError && unicode.IsGraphic(r) && !unicode.IsSpace(r)
	}
	key, ok := keyNames()[foldKeyName(name)]
	return key, ok
}

// Char gives the character on the chord's key, whatever the modifiers.
func (c Chord) Char() (rune, bool) {
	if c.Key == "space" {
		return ' ', true
	}
	r, size := utf8.DecodeRuneInString(c.Key)
	return r, size > 0 && size == len(c.Key)
}

// Types reports whether the chord is plain typing: a character, at most shifted.
func (c Chord) Types() bool {
	_, isChar := c.Char()
	return isChar && c.Mods&^Shift == 0
}

// String gives the canonical spelling, which ParseChord reads back.
func (c Chord) String() string {
	var names []string
	for _, mod := range modifierOrder {
		if c.Mods&mod.bit != 0 {
			names = append(names, mod.name)
		}
	}
	if c.Key != "" {
		names = append(names, c.Key)
	}
	return strings.Join(names, "+")
}

// validate keeps a hand-built chord from being judged as one key and sent as another.
func (c Chord) validate() error {
	parsed, err := ParseChord(c.String())
	if err == nil && parsed != c {
		return Invalid("the key chord %q is not canonical; make it with ParseChord", c)
	}
	return err
}
