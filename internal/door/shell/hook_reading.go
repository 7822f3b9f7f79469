package shell

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"guard/action"
	"guard/internal/desktop/command"
)

// reads is true of Claude Code's own tools that show what files hold.
func (c call) reads() bool { return c.tool == "Read" || c.tool == "NotebookRead" || c.tool == "Grep" }

// reading gives such a tool the form of the command that would read the same files.
func (c call) reading() (command.Proposal, error) {
	field := map[string]string{}
	for _, key := range []string{"file_path", "notebook_path", "path", "glob", "type"} {
		var text string
		if value, ok := c.input[key]; ok && json.Unmarshal(value, &text) != nil {
			return command.Proposal{}, fmt.Errorf("%w: the %s tool's %q is not a string", action.ErrInvalid, c.tool, key)
		}
		field[key] = strings.TrimSpace(text)
	}
	words, path := []string{"cat"}, cmp.Or(field["file_path"], field["notebook_path"])
	if c.tool == "Grep" {
		words, path = []string{"rg", "--hidden"}, cmp.Or(field["path"], ".")
		for glob := range strings.FieldsSeq(field["glob"]) {
			for _, one := range splitGlob(glob) {
				words = append(words, "--glob="+one)
			}
		}
		if field["type"] != "" {
			words = append(words, "--type="+field["type"])
		}
		words = append(words, "--glob=!.git", "-e", ".")
	}
	home := ""
	if path == "~" || strings.HasPrefix(path, "~/") {
		home, path = "~/", strings.TrimPrefix(path[1:], "/")
	}
	words = append(words, "--", path)
	for i, word := range words {
		var err error
		if words[i], err = syntax.Quote(word, syntax.LangBash); err != nil {
			return command.Proposal{}, fmt.Errorf("%w: the %s tool's input cannot name a file: %w", action.ErrInvalid, c.tool, err)
		}
	}
	words[len(words)-1] = home + words[len(words)-1]
	p, err := command.Resolve(strings.Join(words, " "), c.directory)
	p.Tool, p.Installed = c.tool, true // the tool needs neither program
	return p, err
}

// splitGlob takes commas to part globs, unless they are in braces.
func splitGlob(glob string) []string {
	if strings.Contains(glob, "{") {
		return []string{glob}
	}
	return strings.FieldsFunc(glob, func(r rune) bool { return r == ',' })
}
