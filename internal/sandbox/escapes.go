package sandbox

import (
	"regexp"
	"unicode"
	"unicode/utf8"
)

const (
	escape = '\x1b'
	// shiftIn is the last of the controls that draw, from the bell on.
	shiftIn = '\x0f'
	// maxSequence is longer than any sequence that draws.
	maxSequence = 128
)

// drawing matches the escape sequences that only draw: colour, the cursor, erasing, scrolling, the second screen,
// and how keys and pastes are sent. Of the questions it has two, whose answers are only numbers.
var drawing = regexp.MustCompile(`^\x1b(?:[78DEM=>]|[()][0AB]|\[(?:[0-9;:]*[@A-HKLMPSTXZ\x60abdfmrsu]|[012]?J|[0-9]? q|4[hl]|6n|0?c|` +
	`\?(?:(?:1|7|12|25|47|104[789]|2004|2026);?)+[hl]))$`)

// escapeFilter passes on text and what draws. It drops the rest, which could set the clipboard
// or the title, send a file, or have the terminal type an answer of the agent's choosing.
type escapeFilter struct {
	// partial is the start of a character, and sequence that of an escape sequence.
	partial, sequence []byte
	// inString is set within the payload of a sequence such as OSC, up to its end or the line's.
	inString bool
	// drew is set once a sequence has passed.
	drew bool
}

// filter takes the next bytes of a stream. What it gives never ends within a character or a sequence.
func (s *escapeFilter) filter(next []byte) (passed []byte) {
	for s.partial = append(s.partial, next...); utf8.FullRune(s.partial); {
		r, size := utf8.DecodeRune(s.partial)
		s.partial = s.partial[size:]
		switch {
		case r == escape:
			s.sequence, s.inString = []byte{escape}, false
		case s.inString && r != '\n':
			s.inString = r != '\a'
		case s.sequence != nil && r >= ' ' && r <= '~' && len(s.sequence) < maxSequence:
			passed = append(passed, s.extend(byte(r))...)
		default:
			s.sequence, s.inString = nil, false
			if !unicode.IsControl(r) || r >= '\a' && r <= shiftIn {
				passed = utf8.AppendRune(passed, r)
			}
		}
	}
	return passed
}

// extend gives the sequence once it is whole, if it only draws.
func (s *escapeFilter) extend(b byte) []byte {
	s.sequence = append(s.sequence, b)
	switch kind := s.sequence[1]; {
	case kind == ']' || kind == 'P' || kind == 'X' || kind == '^' || kind == '_':
		s.inString = true
	case b < '0', kind == '[' && (len(s.sequence) == 2 || b < '@'):
		return nil
	}
	whole := s.sequence
	s.sequence = nil
	if !drawing.Match(whole) {
		return nil
	}
	s.drew = true
	return whole
}
