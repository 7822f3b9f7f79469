package policy

import (
	"slices"
	"strings"

	"guard/internal/safetext"
)

// strayKey is unknownKey inside a table, which takes in every setting written below it.
func (s setting) strayKey(table string, known []string) error {
	if !isTable(s.key) && slices.Contains(topKeys, strings.ToLower(s.key)) {
		return s.errorf("%s is not part of a %s; move it above the first [[%[2]s]]", s.key, table)
	}
	return s.unknownKey(known)
}

func (s setting) unknownKey(known []string) error {
	typed := strings.ToLower(safetext.Line(s.key, maxQuoted))
	nearest := safetext.Nearest(typed, known)
	return s.errorf("unknown key %s; the nearest is %s (the keys here are %s)", safetext.Quote(s.key, maxQuoted), nearest, strings.Join(known, ", "))
}
