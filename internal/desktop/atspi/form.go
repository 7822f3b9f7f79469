package atspi

import (
	"slices"
	"strings"

	"guard/action"
)

// This file reads the form round a page's control.

// formOf finds the form round a node. Only its tag tells one that has a name or another role.
func (r *reader) formOf(n *node) *node {
	outer := n.ancestorsInPage()
	for i, attributes := range r.attributes(outer...) {
		if outer[i].is("form") || attributes["tag"] == "form" {
			return outer[i]
		}
	}
	return nil
}

// maySubmit goes by order, since no browser gives a button's type: a form's default is its first that submits.
func (r *reader) maySubmit(n *node) bool {
	if n.has(stateDefault) {
		return true
	}
	form := r.formOf(n)
	if form == nil || n.has(stateHasPopup) || n.has(stateExpandable) {
		return false
	}
	nodes := r.within(form)
	place := slices.Index(nodes, n)
	return place < 0 || !slices.ContainsFunc(nodes[place:], func(later *node) bool { return later.has(stateDefault) })
}

// form describes the form round a page's control or, where a script does that work, what is beside it.
func (r *reader) form(n *node, c action.Control, p projection) *action.Form {
	if n.page() == nil {
		return nil
	}
	goesOn := r.goesOn != nil && (r.goesOn(c.Name) || r.goesOn(c.Description))
	if leadsAway := c.Markup == "" && strings.HasPrefix(c.Address, "http") && !strings.Contains(c.Address, "#"); leadsAway && !goesOn {
		return nil // the form may be a long table, and such a link does not submit it
	}
	if scope := r.formOf(n); scope != nil {
		return r.describeForm(scope, p)
	}
	if !goesOn {
		return nil
	}
	// More nodes than this are a page, and not one step of a form.
	const mostLevels, mostInAStep = 3, 60
	form := &action.Form{Loose: true}
	scopes := n.ancestorsInPage()
	for _, scope := range scopes[:min(len(scopes), mostLevels)] {
		if r.load(childCount, scope); scope.count > maxChildrenToMeasure {
			break
		}
		nodes := r.within(scope)
		if form.Text == "" && len(nodes) <= mostInAStep {
			form.Text = r.prose(nodes)
		}
		form.Fields = r.fieldsAmong(nodes, p)
		if len(form.Fields) > 0 || scope.is("landmark", "tool bar") || scope.in(action.Dialogs) {
			break
		}
	}
	return form
}

func (r *reader) describeForm(scope *node, p projection) *action.Form {
	nodes := r.within(scope)
	form := &action.Form{Text: r.prose(nodes), Fields: r.fieldsAmong(nodes, p), Chosen: r.chosenAmong(nodes)}
	form.Partial = slices.ContainsFunc(nodes, func(n *node) bool { return n.count > 0 && n.loaded&children == 0 && !keepsToItself(n) })
	if len(form.Fields) == 0 || slices.ContainsFunc(nodes, withRole("password text")) {
		form.Lead = r.leadOf(scope)
	}
	return form
}

// chosenAmong names the boxes that are ticked, and what the lists are set to.
func (r *reader) chosenAmong(nodes []*node) []string {
	const mostLists = 20
	chosen := filter(nodes, func(n *node) bool { return n.in(action.Toggles) && n.has(stateChecked) })
	lists := filter(nodes, func(n *node) bool { return n.is("combo box") && !n.holdsTypedText() })
	selected := matchRule{States: []int32{int32(stateSelected), 0}, RoleMatch: matchAll}
	chosen = append(chosen, r.search(selected, 1, lists[:min(len(lists), mostLists)]...)...)
	r.load(nameOnly, chosen...)
	var names []string
	for _, n := range chosen {
		names = append(names, plain(n.name))
	}
	return names
}

// leadOf gives the headings and paragraphs that come before a form, from the nearest level that has any.
func (r *reader) leadOf(form *node) string {
	const mostLevels, mostBefore = 3, 12
	chain := form.chain()
	for _, n := range chain[:min(len(form.ancestorsInPage()), mostLevels)] {
		if r.load(childCount, n.parent); n.parent.count > maxChildrenToMeasure {
			break
		}
		r.load(children, n.parent)
		place := max(slices.Index(n.parent.children, n), 0)
		before := n.parent.children[max(place-mostBefore, 0):place]
		r.load(state|role, before...)
		before = filter(before, func(b *node) bool { return b.in(action.Texts) || b.is("section") })
		if text := r.prose(append(before, n.parent)); text != "" {
			return text
		}
	}
	return ""
}

func (r *reader) fieldsAmong(nodes []*node, p projection) (fields []action.Control) {
	nodes = filter(nodes, (*node).editable)
	nodes = filter(nodes, func(n *node) bool { return n.parent == nil || !n.parent.editable() })
	r.load(labels|box, nodes...)
	for _, n := range nodes {
		field := n.control(p)
		if len(nodes) == 1 {
			r.addMarkup(&field, n) // only a lone field makes a form a search by its kind
		}
		fields = append(fields, field)
	}
	return fields
}
