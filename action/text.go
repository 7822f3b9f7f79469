package action

import (
	"strings"
	"unicode/utf8"
)

// This file is about an action's Text: how typing is split, and what a command may hold.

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

// maxCommandLength, in characters, is what the prompt can show whole.
const maxCommandLength = 4000

func validateCommand(command string) error {
	switch {
	case utf8.RuneCountInString(command) > maxCommandLength:
		return Invalid(
			"the command is past the limit of %d characters, which is what a prompt can show whole", maxCommandLength)
	case strings.TrimSpace(command) == "":
		return Invalid("the command is empty")
	case !utf8.ValidString(command):
		return Invalid("the command is not valid UTF-8")
	case strings.ContainsRune(command, 0):
		return Invalid("the command holds a NUL character, which no shell can be given")
	}
	return nil
}
