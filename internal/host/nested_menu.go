package host

import (
	"fmt"
	"html"
	"maps"
	"slices"
	"strings"

	"guard/internal/safetext"
)

// menu is Openbox's menu of the applications, and of the windows, since there is no task bar.
func menu(applications map[string][]string) []byte {
	out := []byte(`<?xml version="1.0" encoding="UTF-8"?>` + "\n" +
		`<openbox_menu xmlns="http://openbox.org/3.4/menu"><menu id="root-menu" label="guard desktop">` + "\n")
	byName := func(a, b string) int { return strings.Compare(strings.ToLower(a), strings.ToLower(b)) }
	for _, name := range slices.SortedFunc(maps.Keys(applications), byName) {
		var words []string
		for _, word := range applications[name] {
			words = append(words, Quote(word))
		}
		label := strings.ReplaceAll(safetext.Line(name, 60), "_", "__") // one alone marks a shortcut
		out = fmt.Appendf(out, `<item label="%s"><action name="Execute"><command>%s</command></action></item>`+"\n",
			html.EscapeString(label), html.EscapeString(strings.Join(words, " ")))
	}
	return append(out, `<separator/><menu id="client-list-combined-menu"/></menu></openbox_menu>`+"\n"...)
}
