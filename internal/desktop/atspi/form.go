package atspi

import (
	"slices"

	"guard/action"
)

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
	if scope := r.formOf(n); scope != nil {
		nodes := r.within(scope)
		return &action.Form{Text: r.prose(nodes), Fields: r.fieldsAmong(nodes, p)}
	}
	if r.goesOn == nil || !r.goesOn(c.Name) && !r.goesOn(c.Description) {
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

func (r *reader) fieldsAmong(nodes []*node, p projection) (fields []action.Control) {
	nodes = filter(nodes, (*node).editable)
	r.load(labels|box, nodes...)
	for _, n := range nodes {
		fields = append(fields, n.control(p))
	}
	return fields
}
