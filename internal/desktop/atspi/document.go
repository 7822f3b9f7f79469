package atspi

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"

	"guard/action"
	"guard/internal/desktop"
)

const (
	// maxCharacters and maxParagraphs bound what is read of a text.
	maxCharacters = 1 << 20
	maxParagraphs = 2000
	// pageLength is about how many characters a page of prose has.
	pageLength = 2500
)

// Tabs lists the tabs in the query's window, those of hidden bars too.
func (b *Bus) Tabs(ctx context.Context, q desktop.Query) (tabs []desktop.Tab, err error) {
	err = b.readWindow(ctx, q, func(r *reader, window surface) {
		bars := filter(r.walkToHidden(window.root), withRole("page tab list"))
		r.load(labels|children, bars...)
		for _, bar := range bars {
			r.load(state|labels, bar.children...)
			for _, tab := range bar.children {
				// Qt names a bar after its current tab.
				current := tab.has(stateSelected) || r.toolkit == qt && tab.name == bar.name
				tabs = append(tabs, desktop.Tab{Name: tab.name, Description: tab.help, Current: current})
			}
		}
	})
	return tabs, err
}

// walkToHidden is a walk, and the hidden children of what it finds.
func (r *reader) walkToHidden(root *node) []*node {
	nodes := r.walk(root, outsideBars)
	hidden := slices.DeleteFunc(childrenOf(nodes), withState(r.toolkit.showing()))
	r.load(role, hidden...)
	return append(nodes, hidden...)
}

// officeDocument finds LibreOffice's view of a document, which is often not marked as showing.
func (r *reader) officeDocument(nodes []*node) *node {
	inside := childrenOf(filter(nodes, withRole("scroll pane")))
	r.load(state, inside...)
	inside = filter(inside, withState(stateVisible|stateEditable))
	r.load(role, inside...)
	return first(inside, withRole("document text", "document spreadsheet", "document presentation", "document frame"))
}

// sheetOf gives a spreadsheet's table, which has too many cells ever to be walked or searched.
func (r *reader) sheetOf(document *node) *node {
	if !document.is("document spreadsheet") {
		return nil
	}
	r.load(children, document)
	r.load(state|role, document.children...)
	return first(document.children, withRole("table"))
}

func (n *node) isSheet() bool {
	return n.is("table") && n.parent != nil && n.parent.is("document spreadsheet")
}

// focusInDocument gives the paragraph or the sheet that has the keyboard, if any.
func (r *reader) focusInDocument(document *node) []*node {
	if sheet := r.sheetOf(document); sheet != nil {
		return filter([]*node{sheet}, withState(stateFocused))
	}
	return r.searchFocused(document)
}

// Contents reads the document in the query's window; ok is false if it shows none that can be read.
func (b *Bus) Contents(ctx context.Context, q desktop.Query) (c action.Contents, ok bool, err error) {
	err = b.readWindow(ctx, q, func(r *reader, window surface) {
		nodes := r.walk(window.root, outsideBars)
		if document := r.officeDocument(nodes); document == nil {
			c, ok = r.plainText(nodes)
		} else if sheet := r.sheetOf(document); sheet != nil {
			// While a formula is being typed, the sheet is not editable and every cell reads as empty.
			c = r.cells(sheet)
			ok = c.Size > 0 || sheet.has(stateEditable)
		} else if !document.is("document text") {
			c, ok = r.slides(nodes, document)
		} else {
			c, ok = r.paragraphs(document)
		}
	})
	return c, ok && err == nil, err
}

// CellInEdit gives the text of the cell that is being edited in the query's window, if any.
func (b *Bus) CellInEdit(ctx context.Context, q desktop.Query) (text string, err error) {
	err = b.readWindow(ctx, q, func(r *reader, window surface) {
		document := r.officeDocument(r.walk(window.root, outsideBars))
		if document == nil || r.sheetOf(document) == nil {
			return
		}
		editors := filter(document.children, withRole("panel"))
		r.load(children, editors...)
		text = strings.Join(r.texts(childrenOf(editors)), "\n")
	})
	return text, err
}

// plainText reads the text area that has the keyboard or, without one, the largest.
func (r *reader) plainText(nodes []*node) (c action.Contents, ok bool) {
	areas := filter(nodes, func(n *node) bool { return n.is("text") && n.has(stateEditable|stateMultiline) })
	if len(areas) == 0 {
		return c, false
	}
	r.load(box, areas...)
	size := func(n *node) int { return n.box.Dx() * n.box.Dy() }
	largest := slices.MaxFunc(areas, func(a, b *node) int { return size(a) - size(b) })
	area := cmp.Or(first(areas, withState(stateFocused)), largest)
	if 2*size(area) < size(largest) {
		return c, false // it may be a second view, or a pane for notes
	}
	length := int32(-1)
	r.get(area.ref, "Text", "CharacterCount", &length)
	if r.wait(); length > 0 {
		r.call(area.ref, "Text.GetText", &c.Text, int32(0), min(length, maxCharacters))
		r.wait()
	}
	c.Size = int(length)
	return c, length >= 0
}

// slides goes by the pane that lists a presentation's slides or a drawing's pages, since the view holds only one.
func (r *reader) slides(nodes []*node, view *node) (c action.Contents, ok bool) {
	pane := first(nodes, func(n *node) bool { return n.is("document frame") && n != view })
	if pane == nil {
		return c, false
	}
	return action.Contents{Size: len(pane.children), Text: strings.Join(r.names(pane.children), "\n")}, true
}

// paragraphs follows a text's flow both ways from the paragraphs in view, which alone are its children.
func (r *reader) paragraphs(document *node) (c action.Contents, ok bool) {
	const flowsTo, flowsFrom = 10, 11
	all := r.search(anyOf(withRole("paragraph", "heading")), maxParagraphs, document)
	seen := map[*node]bool{}
	for _, n := range all {
		seen[n] = true
	}
	for edge := all; len(edge) > 0 && len(all) < maxParagraphs && r.err == nil; {
		relations := make([][]relation, len(edge))
		for i, n := range edge {
			r.call(n.ref, "Accessible.GetRelationSet", &relations[i])
		}
		r.wait()
		edge = nil
		for _, tie := range slices.Concat(relations...) {
			for _, next := range r.nodesAt(tie.Targets) {
				if (tie.Kind == flowsTo || tie.Kind == flowsFrom) && !seen[next] {
					seen[next], edge = true, append(edge, next)
				}
			}
		}
		all = append(all, edge...)
	}
	c.Text = strings.Join(r.texts(all), "\n")
	c.Size = len([]rune(c.Text))
	if len(all) >= maxParagraphs {
		// Which part was read depends on the view, so only the size can be compared.
		pages, _ := strconv.Atoi(r.attributes(document)[0]["total-pages"]) // without it, what was read will do
		c = action.Contents{Size: max(c.Size, pages*pageLength)}
	}
	return c, len(all) > 0
}

func (r *reader) texts(nodes []*node) []string {
	texts := make([]string, len(nodes))
	for i, n := range nodes {
		r.askText(n.ref, &texts[i])
	}
	r.wait()
	return texts
}

// cells estimates how many different values a sheet holds, from a sample that thins out away from its corner.
func (r *reader) cells(sheet *node) action.Contents {
	const batch, denseRows, denseColumns, lastRow, lastColumn = 8, 16, 6, 1 << 20, 40
	r.load(labels, sheet)
	c, seen := action.Contents{Part: sheet.name}, map[string]bool{}
	stride := func(at, dense int) int { return max(1, 2*at/dense) }
	for row, found := 0, true; (found || row < 2*denseRows) && row < lastRow && r.err == nil; {
		var addresses [batch * lastColumn]ref
		var weights []int
		for range batch {
			for column := 0; column < lastColumn; column += stride(column, denseColumns) {
				r.call(sheet.ref, "Table.GetAccessibleAt", &addresses[len(weights)], int32(row), int32(column))
				weights = append(weights, stride(row, denseRows)*stride(column, denseColumns))
			}
			row += stride(row, denseRows)
		}
		r.wait()
		values := make([]string, len(weights))
		for i, cell := range addresses[:len(weights)] {
			if !cell.null() {
				r.askText(cell, &values[i])
			}
		}
		r.wait()
		found = false
		for i, value := range values {
			if found = found || value != ""; value != "" && !seen[value] {
				seen[value], c.Size = true, c.Size+weights[i]
			}
		}
	}
	return c
}
