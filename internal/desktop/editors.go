package desktop

import (
	_ "embed"
	"regexp"
	"slices"
	"strings"
)

//go:embed editors.txt
var editorList string

// editor is a line of editors.txt.
type editor struct {
	traits []string
	title  *regexp.Regexp
}

func editorNamed(program string) (editor, bool) {
	for line := range strings.Lines(editorList) {
		columns := strings.Split(strings.TrimSpace(line), "\t")
		if len(columns) == 3 && slices.Contains(strings.Fields(columns[0]), program) {
			return editor{strings.Split(columns[1], ","), regexp.MustCompile(columns[2])}, true
		}
	}
	return editor{}, false
}

func (e editor) has(trait string) bool { return slices.Contains(e.traits, trait) }

// read gives the parts of a title; those that it lacks are empty.
func (e editor) read(title string) (path, folder, name string) {
	match := e.title.FindStringSubmatch(title)
	group := func(name string) string {
		if i := e.title.SubexpIndex(name); i > 0 && match != nil {
			return match[i]
		}
		return ""
	}
	return group("path"), group("folder"), group("name")
}
