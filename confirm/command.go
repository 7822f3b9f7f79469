package confirm

import (
	"strings"

	"guard/internal/safetext"
)

// commandLines sets a command whole, in lines no wider than width. Unless it
// is to flow, each of its own lines starts a new one.
func (w wording) commandLines(width float32, advance func(rune) float32, flow bool) []string {
	var lines []string
	var line []rune
	var used float32
	endLine := func() {
		if len(line) > 0 {
			lines = append(lines, string(line))
		}
		line, used = nil, 0
	}
	for _, r := range withCountableSpaces(safetext.Verbatim(w.Command, w.cleaner.drawable)) {
		step := advance(r)
		if used+step > width {
			endLine()
		}
		line, used = append(line, r), used+step
		if !flow && string(r) == safetext.LineEnd {
			endLine()
		}
	}
	endLine()
	return withEdgeSpaces(lines)
}

// withCountableSpaces marks each run of spaces but a line's indent.
func withCountableSpaces(text string) string {
	runes, indent := []rune(text), false
	var shown strings.Builder
	for i, r := range runes {
		indent = indent && r == ' ' || string(r) == safetext.LineEnd
		if r == ' ' && !indent && (i == 0 || runes[i-1] == ' ' || i+1 < len(runes) && runes[i+1] == ' ') {
			shown.WriteString(safetext.Space)
		} else {
			shown.WriteRune(r)
		}
	}
	return shown.String()
}

// withEdgeSpaces marks a space where a line was broken, since "/tmp/a /" and "/tmp/a/" would look alike there.
func withEdgeSpaces(lines []string) []string {
	for i := range lines {
		if rest, ok := strings.CutSuffix(lines[i], " "); ok {
			lines[i] = rest + safetext.Space
		}
		if rest, ok := strings.CutPrefix(lines[i], " "); ok && i > 0 && !strings.HasSuffix(lines[i-1], safetext.LineEnd) {
			lines[i] = safetext.Space + rest
		}
	}
	return lines
}
