package atspi

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// holdsProgram reports whether a field is an address bar whose contents Return
// may run. The contents go no further than this function.
func (r *reader) holdsProgram(window surface, field *node) bool {
	if r.toolkit != browser && !slices.ContainsFunc(r.walk(window.root, anywhere), withRole("directory pane")) {
		return false
	}
	address := r.text(field.ref)
	if r.toolkit == browser {
		return strings.Contains(strings.ToLower(address), "javascript:")
	}
	// Thunar searches from the same field, and opens any file that it names.
	return !strings.HasPrefix(address, "Search: ") && !namesFolder(address)
}

func namesFolder(address string) bool {
	if strings.HasSuffix(address, ":///") {
		return true // a place such as trash:///
	}
	if rest, ok := strings.CutPrefix(address, "~"); ok {
		address = os.Getenv("HOME") + rest
	}
	info, err := os.Stat(address)
	return filepath.IsAbs(address) && err == nil && info.IsDir()
}
