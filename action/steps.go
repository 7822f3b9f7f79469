package action

import "strings"

// Steps splits a valid action into the parts that are judged one by one:
// text becomes bursts of plain typing, and a key for each control character.
func (a Action) Steps() []Action {
	if a.Op != Type {
		return []Action{a}
	}
	var steps []Action
	var burst strings.Builder
	endBurst := func() {
		if burst.Len() > 0 {
			steps = append(steps, Action{Op: Type, Text: burst.String(), Element: a.Element, Claim: a.Claim})
			burst.Reset()
		}
	}
	for _, r := range strings.ReplaceAll(a.Text, "\r\n", "\n") {
		chord, ok := controlChord(r)
		if !ok {
			burst.WriteRune(r)
			continue
		}
		endBurst()
		steps = append(steps, Action{Op: Key, Chord: chord, Element: a.Element, Claim: a.Claim})
	}
	endBurst()
	return steps
}

// controlChord gives the key that produces an ASCII control character.
func controlChord(r rune) (Chord, bool) {
	switch r {
	case '\n', '\r':
		return Chord{Key: "Return"}, true
	case '\t':
		return Chord{Key: "Tab"}, true
	case '\b':
		return Chord{Key: "BackSpace"}, true
	case 0x1b:
		return Chord{Key: "Escape"}, true
	case 0x7f:
		return Chord{Key: "Delete"}, true
	}
	if r >= 1 && r <= 26 {
		return Chord{Mods: Ctrl, Key: string('a' + r - 1)}, true
	}
	return Chord{}, false
}
