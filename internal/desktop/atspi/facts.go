package atspi

import (
	"crypto/sha256"
	"fmt"

	"guard/internal/desktop"
)

// maxFieldText bounds what is read of one field; its length is bound in any case.
const maxFieldText = 1 << 20

const boundStates = stateChecked | stateExpanded | stateFocused | statePressed | stateSelected |
	stateSensitive | stateIndeterminate | stateDefault

func (r *reader) facts(surfaces []surface) desktop.Facts {
	var facts desktop.Facts
	for _, s := range surfaces {
		nodes := r.walk(s.root, anywhere)
		for _, list := range filter(nodes, (*node).opaque) {
			for _, item := range r.selection(list) {
				nodes = append(nodes, r.walk(item, anywhere)...)
			}
		}
		r.load(labels, nodes...)
		for i, text := range r.contents(nodes) {
			n := nodes[i]
			name := n.name
			// Chromium appends a tab's changing memory use to its name.
			if r.toolkit == browser && n.is("page tab") && n.page() == nil {
				name = ""
			}
			digest := sha256.Sum256(fmt.Appendf(nil, "%s %q %x %s", n.role, name, n.states&boundStates, text))
			facts.Controls = append(facts.Controls, string(digest[:]))
			switch {
			case n.editable() && n.has(stateFocused):
				r.load(box, n)
				facts.Field = s.boxOf(n)
			case n.is("scroll bar") && r.toolkit != browser:
				r.load(box, n)
				facts.ScrollBars = append(facts.ScrollBars, s.boxOf(n))
			}
		}
	}
	return facts
}

// contents gives, for each node that holds text of its own, that text and its caret.
func (r *reader) contents(nodes []*node) []string {
	lengths, carets, texts := make([]int32, len(nodes)), make([]int32, len(nodes)), make([]string, len(nodes))
	for i, n := range nodes {
		if n.holdsTypedText() || n.is("terminal") {
			r.get(n.ref, "Text", "CharacterCount", &lengths[i])
			r.get(n.ref, "Text", "CaretOffset", &carets[i])
		}
	}
	r.wait()
	for i, n := range nodes {
		if lengths[i] > 0 {
			r.call(n.ref, "Text.GetText", &texts[i], int32(0), min(lengths[i], maxFieldText))
		}
	}
	r.wait()
	for i := range texts {
		texts[i] = fmt.Sprint(lengths[i], carets[i], " ", texts[i])
	}
	return texts
}
