package places

import (
	"embed"
	"path"
	"slices"
	"strings"
	"sync"
)

//go:embed lists
var listFiles embed.FS

// list is one [section] of a file in lists/: patterns, set apart by spaces.
//
// A pattern is a run of names with the wildcards of path.Match. It matches at any depth, unless it
// begins with / or ~/. A name with no capital matches in any case.
type list struct {
	patterns []string
	// plain holds the patterns by their last name in lower case, and wild those in which it has a wildcard.
	plain map[string][][]string
	wild  []wildPattern
}

type wildPattern struct {
	names []string
	// hint is a part that whatever its last name matches has, in lower case.
	hint string
}

var lists = sync.OnceValue(func() map[string]*list {
	all := map[string]*list{}
	for _, file := range []string{"secret", "later", "own"} {
		var l *list
		for _, line := range linesOf(file) {
			if section, ok := strings.CutPrefix(line[0], "["); ok {
				l = &list{plain: map[string][][]string{}}
				all[file+" "+strings.TrimSuffix(section, "]")] = l
				continue
			}
			for _, pattern := range line {
				l.add(pattern)
			}
		}
	}
	return all
})

// linesOf gives the words of each line that is not a comment.
func linesOf(file string) (lines [][]string) {
	text, _ := listFiles.ReadFile("lists/" + file + ".txt") // it is embedded
	for line := range strings.Lines(string(text)) {
		if words := strings.Fields(line); len(words) > 0 && words[0] != "#" {
			lines = append(lines, words)
		}
	}
	return lines
}

func (l *list) add(pattern string) {
	l.patterns = append(l.patterns, pattern)
	names := strings.Split(pattern, "/")
	if last := strings.ToLower(names[len(names)-1]); isWild(last) {
		hint := strings.TrimLeft(last, "*") + "*"
		hint = hint[:strings.IndexAny(hint, "*?[")]
		l.wild = append(l.wild, wildPattern{names, hint})
	} else {
		l.plain[last] = append(l.plain[last], names)
	}
}

func isWild(pattern string) bool { return strings.ContainsAny(pattern, "*?[") }

// name is a path as the lists know it, in parts. The first is "~" for the home folder, and "" for the root.
type name []string

// is reports whether a pattern matches the name itself.
func (l *list) is(n name) bool {
	ends := func(pattern []string) bool {
		start := len(n) - len(pattern)
		if anchored := pattern[0] == "" || pattern[0] == "~"; start < 0 || anchored && start > 0 {
			return false
		}
		for i := len(pattern) - 1; i >= 0; i-- {
			if !matches(pattern[i], n[start+i]) {
				return false
			}
		}
		return true
	}
	last := strings.ToLower(n[len(n)-1])
	endsWild := func(w wildPattern) bool { return strings.Contains(last, w.hint) && ends(w.names) }
	return slices.ContainsFunc(l.plain[last], ends) || slices.ContainsFunc(l.wild, endsWild)
}

// holds reports whether a pattern matches the name or a folder above it.
func (l *list) holds(n name) bool {
	for ; len(n) > 0; n = n[:len(n)-1] {
		if l.is(n) {
			return true
		}
	}
	return false
}

func matches(pattern, part string) bool {
	if pattern == strings.ToLower(pattern) {
		part = strings.ToLower(part)
	}
	found, _ := path.Match(pattern, part) // a test checks the patterns
	return found
}
