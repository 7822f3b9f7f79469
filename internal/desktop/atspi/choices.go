package atspi

import (
	"slices"
	"strconv"

	"guard/action"
)

// choices lists what a key may choose from the focus without pressing it. A program may act on a choice at once.
func (r *reader) choices(window surface, focus *node, chord action.Chord) []*node {
	if list := closedList(focus); list != nil {
		all := r.choicesOf(list)
		return nextChoices(all, first(all, withState(stateSelected)), chord)
	}
	isArrow := slices.Contains([]string{"Up", "Down", "Left", "Right"}, chord.Key)
	switch {
	case focus.page() != nil && focus.is("radio button") && isArrow:
		return r.neighbours(focus, chord.Key)
	case focus.page() != nil && focus.is("radio button", "list item", "page tab", "tree item"):
		return r.fellows(focus, 2)
	case focus.page() != nil || !isArrow:
		return nil
	case focus.is("radio button") && r.toolkit == gtk3:
		return r.related(focus, memberOf)
	// Qt and GTK 4 do not say which buttons are a group, and give some radio buttons other roles.
	case focus.is("radio button"), focus.has(stateChecked) && (r.picks || r.toolkit == qt):
		alike := func(n *node) bool { return n.role == focus.role && (!n.is("push button") || n.has(stateCheckable)) }
		return filter(r.walk(window.root, anywhere), alike)
	default:
		return nil
	}
}

// closedList is the drop-down list that has the focus, or whose button has.
func closedList(focus *node) *node {
	if focus.is("combo box") {
		return focus
	}
	return focus.enclosing("combo box")
}

// isPageList is true in the open list of a page's drop-down, which Firefox keeps among its own controls.
func isPageList(n *node) bool {
	return n.page() != nil || n.is("combo box") || n.enclosing("combo box") != nil
}

// nextChoices narrows a list's choices to the one that a key takes, where that is certain.
func nextChoices(all []*node, current *node, chord action.Chord) []*node {
	usable := filter(all, func(n *node) bool { return n.has(stateSensitive) && !n.is("menu") })
	i := slices.Index(usable, current)
	switch {
	case i < 0 || chord.Mods != 0:
		return all
	case chord.Key == "Down" && i+1 < len(usable):
		return usable[i+1 : i+2]
	case chord.Key == "Up" && i > 0:
		return usable[i-1 : i]
	case chord.Key == "Tab" || chord.Key == "Return":
		return usable[i : i+1]
	default:
		return all
	}
}

func (r *reader) choicesOf(list *node) (choices []*node) {
	const mostChoices = 1000
	for level := []*node{list}; len(level) > 0 && len(choices) < mostChoices && r.err == nil; {
		r.load(childCount, level...)
		if slices.ContainsFunc(level, func(n *node) bool { return n.count > mostChoices }) {
			return nil
		}
		r.load(children, level...)
		var next []*node
		for _, n := range level {
			next = append(next, filter(n.children, func(c *node) bool { return c.parent == n })...)
		}
		r.load(state|role, next...)
		isChoice := withRole("menu item", "list item")
		choices, level = append(choices, filter(next, isChoice)...), slices.DeleteFunc(next, isChoice)
	}
	return choices
}

// neighbours gives the radio buttons of a page that an arrow may move to. Which way Left goes depends on the language.
func (r *reader) neighbours(focus *node, arrow string) []*node {
	group := filter(r.radioGroup(focus), func(n *node) bool { return n.is("radio button") && n.has(stateSensitive) })
	i := slices.Index(group, focus)
	if i < 0 || len(group) < 2 {
		return r.fellows(focus, 2)
	}
	next, previous := group[(i+1)%len(group)], group[(i+len(group)-1)%len(group)]
	switch arrow {
	case "Down":
		return []*node{next}
	case "Up":
		return []*node{previous}
	default:
		return []*node{next, previous}
	}
}

// radioGroup gives a page's radio buttons of one name, in order; none unless all are found.
func (r *reader) radioGroup(focus *node) (group []*node) {
	if group = r.related(focus, memberOf); len(group) > 0 {
		for _, member := range group {
			r.climb(member, focus.page())
		}
		return group
	}
	// Chromium gives their name and number instead.
	own := r.attributes(focus)[0]
	size, _ := strconv.Atoi(own["setsize"]) // 0 matches no group
	fellows := r.fellows(focus, size)
	for i, attributes := range r.attributes(fellows...) {
		if name := attributes["html-input-name"]; name != "" && name == own["html-input-name"] {
			group = append(group, fellows[i])
		}
	}
	if len(group) != size {
		return nil
	}
	return group
}

// fellows gives the nodes with the focus's role, among which a script may move, in the nearest part of a page that has enough.
func (r *reader) fellows(focus *node, enough int) (found []*node) {
	for _, outer := range focus.ancestorsInPage() {
		found = filter(r.within(outer), withRole(focus.role))
		if len(found) >= enough || outer.is("list box", "page tab list", "tree") {
			break
		}
	}
	return found
}
