package risk

import (
	"embed"
	"iter"
	"strings"
)

//go:embed words/*.txt
var wordFiles embed.FS

// entries yields each entry of an embedded list with the name of its section.
// docs/risk.md describes the format.
func entries(list string) iter.Seq2[string, string] {
	data, err := wordFiles.ReadFile("words/" + list + ".txt")
	if err != nil {
		panic(err) // the names are constants, and the files are compiled in
	}
	return func(yield func(section, entry string) bool) {
		var section string
		for line := range strings.Lines(string(data)) {
			switch line[0] {
			case '#':
				continue
			case '[':
				section, line, _ = strings.Cut(line[1:], "]")
			}
			for pattern := range strings.FieldsSeq(line) {
				for _, entry := range expandBraces(pattern) {
					if !yield(section, entry) {
						return
					}
				}
			}
		}
	}
}

// expandBraces turns "a-{b,c}" into "a-b" and "a-c".
func expandBraces(pattern string) []string {
	before, rest, ok := strings.Cut(pattern, "{")
	if !ok {
		return []string{pattern}
	}
	choices, after, _ := strings.Cut(rest, "}")
	var expanded []string
	for choice := range strings.SplitSeq(choices, ",") {
		expanded = append(expanded, expandBraces(before+choice+after)...)
	}
	return expanded
}

// sectionsByEntry reads a list of plain names.
func sectionsByEntry[Section ~string](list string) map[string]Section {
	sections := map[string]Section{}
	for section, entry := range entries(list) {
		sections[entry] = Section(section)
	}
	return sections
}
