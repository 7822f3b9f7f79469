package atspi

import (
	"cmp"
	"image"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"guard/action"
)

// This file reads what a page's structure says of a control: its tag, its ARIA, and its place in a form or a table.

// addMarkup completes a control of a page, or of the list that Firefox opens for one.
func (r *reader) addMarkup(c *action.Control, n *node) {
	if list := r.selectOf(n); list != nil {
		r.load(nameOnly, list)
		c.Markup, c.Section = r.markupOfList(list), list.name
		return
	}
	switch {
	case n.page() == nil:
	case n.editable():
		if r.searches(n) {
			c.Markup = action.SearchField
		}
	case n.is("check box", "radio button", "toggle button") && r.attributes(n)[0]["xml-roles"] == "switch":
		c.Role = "switch"
	case n.is("check box", "radio button"):
		r.markOption(c, n)
	case n.in(action.Buttons|action.MenuItems) && !n.has(stateDefault) && n.states&(stateHasPopup|stateExpandable) != 0:
		c.Markup = action.Opener
	case n.is("link") && r.standsForButton(n, c.Address):
		c.Markup = action.AsButton
	case n.is("tree item"), n.is("table row", "table cell") && n.has(stateSelectable):
		c.Markup = action.RowSelector
	}
}

// linkAddress is empty for what is no link, such as a picture, whose address is its source.
func (r *reader) linkAddress(n *node) (address string) {
	if n.is("link") {
		r.call(n.ref, "Hyperlink.GetURI", &address, int32(0))
		r.load(attributes, n) // in the same round trip
	}
	return address
}

var buttonClass = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)btn|button|danger|delete|remove|destroy|ajax|confirm|submit|toggle`)
})

// standsForButton is true of a link that is styled as one, that shows only an icon, or that leads to the page which it is on.
func (r *reader) standsForButton(link *node, address string) bool {
	here, _, _ := strings.Cut(r.pageAddress(link.page()), "#")
	return address == here || !link.isTag("a") || buttonClass().MatchString(link.attributes["class"]) || len(r.shown(r.within(link))) == 0
}

func (r *reader) searches(field *node) bool {
	isSearch := func(attributes map[string]string) bool {
		return attributes["text-input-type"] == "search" || attributes["xml-roles"] == "searchbox" || attributes["xml-roles"] == "search"
	}
	return slices.ContainsFunc(r.attributes(append(field.ancestorsInPage(), field)...), isSearch)
}

func (r *reader) markOption(c *action.Control, n *node) {
	if r.submitButton(n) != nil {
		c.Markup = action.FormOption
	}
	if row := r.rowSelectedBy(n); row != nil {
		if c.Markup = action.RowSelector; c.Name == "" {
			c.Hidden = cmp.Or(c.Hidden, r.nameOfRow(row))
		}
	}
}

// submitButton is the default one of the form round a node, or nil.
func (r *reader) submitButton(n *node) *node {
	form := r.formOf(n)
	if form == nil {
		return nil
	}
	return first(r.search(matchRule{States: []int32{0, int32(stateDefault >> 32)}, RoleMatch: matchAll}, 1, form), anywhere)
}

// rowSelectedBy finds the row whose first cell holds a check box. The head of that column must have a box too, for selecting
// all, or else say nothing, in a table of data. Under a heading such as "Enabled" the box is a setting.
func (r *reader) rowSelectedBy(box *node) *node {
	const leastColumns = 3
	outer := box.ancestorsInPage()
	r.load(attributes, outer...)
	cell := first(outer, func(n *node) bool { return n.isTag("td", "th") || n.is("table cell", "column header", "row header") })
	table := first(outer, func(n *node) bool { return n.isTag("table") || n.is("table", "tree table") })
	if !box.is("check box") || cell == nil || table == nil {
		return nil
	}
	row := cell.parent
	if r.load(children, row); len(row.children) < 2 || row.children[0] != cell {
		return nil
	}
	var head []*node
	if top := first(r.search(anyOf(withRole("table row")), 1, table), anywhere); top != nil {
		r.load(children, top)
		if r.load(state|role, top.children...); slices.ContainsFunc(top.children, withRole("column header")) {
			head = r.within(top.children[0])
		}
	}
	isData := head != nil || len(row.children) >= leastColumns
	if slices.ContainsFunc(head, withRole("check box")) || isData && len(r.shown(head)) == 0 && r.labelText(box) == "" {
		return row
	}
	return nil
}

// nameOfRow is the first thing that a row says.
func (r *reader) nameOfRow(row *node) string {
	const mostCells = 3
	r.load(state|role|childCount, row.children...)
	for _, cell := range row.children[1:min(len(row.children), mostCells)] {
		if lines := r.shown(r.within(cell)); len(lines) > 0 {
			return lines[0]
		}
	}
	return ""
}

// selectOf gives the page's <select> that a node is a choice of, or nil.
func (r *reader) selectOf(choice *node) *node {
	list := choice.enclosing("combo box", "list box")
	if r.toolkit != browser || list == nil || !choice.is("menu item", "list item") {
		return nil
	}
	if r.load(attributes, list); list.page() == nil && list.attributes["id"] == "ContentSelectDropdown" {
		// Firefox opens a copy among its own controls, with nothing but its place to tie it to the page's.
		if list.copyOf == nil {
			list.copyOf = cmp.Or(r.listBeside(choice.parent), list)
		}
		return list.copyOf
	}
	if list.page() == nil || !list.isTag("select") {
		return nil
	}
	return list
}

// listBeside finds the page's list that an open menu hangs from; nil unless there is exactly one.
func (r *reader) listBeside(menu *node) *node {
	const slack = 12 // pixels
	window := menu.enclosing("frame")
	if window == nil {
		return nil
	}
	lists := r.search(anyOf(withRole("combo box")), maxChildrenToMeasure, r.pages(surface{root: window})...)
	r.load(box, append(lists, menu)...)
	lists = filter(lists, func(n *node) bool {
		below, above := image.Pt(n.box.Min.X, n.box.Max.Y), n.box.Min
		return manhattan(menu.box.Min.Sub(below)) <= slack || manhattan(image.Pt(menu.box.Min.X, menu.box.Max.Y).Sub(above)) <= slack
	})
	if len(lists) != 1 {
		return nil
	}
	r.climb(lists[0], window)
	return lists[0]
}

func (r *reader) markupOfList(list *node) action.Markup {
	if list.markup != "" {
		return list.markup
	}
	if list.markup = action.LoneChoice; r.submitButton(list) == nil {
		return list.markup
	}
	list.markup = action.FormOption
	const mostLevels = 3
	outer := list.ancestorsInPage()
	for _, scope := range outer[:min(len(outer), mostLevels)] {
		nodes := r.within(scope)
		isControl := func(n *node) bool { return n.in(action.Buttons) || n.editable() || n.is("combo box", "list box") }
		if next := first(nodes[slices.Index(nodes, list)+1:], isControl); next != nil && slices.Contains(nodes, list) {
			if next.is("push button") && r.maySubmit(next) {
				list.markup = action.ActionChoice
			}
			break
		}
	}
	return list.markup
}

// labelledAt gives the check box or radio button whose label is under a point on a page, and that label's place.
func (r *reader) labelledAt(s surface, hit *node, point image.Point) (*node, image.Rectangle) {
	if hit.page() == nil || hit.role.Kind() != action.KindPassive && !hit.in(action.Rows) || hit.holdsTypedText() {
		return nil, image.Rectangle{}
	}
	if label := first(hit.chain(), withRole("label")); label != nil {
		tied := r.related(label, labelFor)
		for _, option := range tied {
			r.climb(option, nil)
		}
		r.load(box, label)
		if option := first(append(tied, r.within(label)...), inGroup(action.Toggles)); option != nil {
			return option, s.boxOf(label)
		}
	}
	// Chromium leaves such a label out, and answers with what holds it. It is taken to follow its box.
	if r.load(childCount, hit); hit.count == 0 || hit.count > maxChildrenToMeasure || r.handlesClicks(hit) {
		return nil, image.Rectangle{}
	}
	r.load(children, hit)
	r.load(role, hit.children...)
	options := filter(hit.children, inGroup(action.Toggles))
	r.load(state|box|nameOnly|attributes, options...)
	for _, option := range slices.Backward(options) {
		place := s.boxOf(option)
		letter := place.Dy() * 2 / 3
		place.Max.X += (utf8.RuneCountInString(option.name) + 1) * letter
		if place = place.Inset(-letter / 2); option.attributes["name-from"] == "related-element" && point.In(place) {
			return option, place
		}
	}
	return nil, image.Rectangle{}
}

func (n *node) isTag(tags ...string) bool { return slices.Contains(tags, n.attributes["tag"]) }
