package atspi

import (
	"cmp"
	"context"
	"path"
	"slices"
	"strings"

	"guard/action"
	"guard/internal/desktop"
)

// maxRows bounds the rows that are read of a selection, or of a list that is wanted whole.
const maxRows = 200

// Folder reads the query's window as a file manager's or a chooser's, with up to so many of its rows.
// It reports false if the application does not describe the window.
func (b *Bus) Folder(ctx context.Context, q desktop.Query, rows int) (l desktop.FolderListing, ok bool, err error) {
	err = b.readWindow(ctx, desktop.Query{Window: q.Window, Focused: q.Focused}, func(r *reader, window surface) {
		nodes := r.walk(window.root, func(n *node) bool { return outsidePages(n) && !n.in(action.Lists) && !n.is("menu bar", "menu") })
		r.load(nameOnly, filter(nodes, func(n *node) bool {
			return r.toolkit == gtk4 || n.is("combo box", "label", "push button", "toggle button", "status bar")
		})...)
		r.load(helpOnly, filter(nodes, withRole("page tab", "filler"))...)
		l.ButtonRows = r.buttonRows(nodes)
		l.Chooses = slices.ContainsFunc(nodes, func(n *node) bool { return n.name == "GtkFileChooserWidget" })
		if top := first(nodes, func(n *node) bool { return n.editable() || n.in(action.Lists) }); top != nil && top.editable() {
			l.Saves = r.toolkit != qt && slices.ContainsFunc(l.ButtonRows, func(t desktop.ButtonRow) bool { return t.Marked })
		}
		r.readFields(&l, nodes)
		r.readPanes(&l, nodes, min(rows, maxRows))
		l.Chooses = l.Chooses || r.toolkit == gtk4 && len(l.Rows) > 0 && isAddress(l.Rows[0][len(l.Rows[0])-1])
		if c := first(nodes, func(n *node) bool { return n.is("push button") && n.has(stateDefault) }); c != nil {
			l.Default = c.name
		}
		if l.Unsure {
			l.Status = r.statusOf(nodes, q)
		}
		ok = true
	})
	return l, ok, err
}

func isAddress(text string) bool {
	scheme, _, hasScheme := strings.Cut(text, ":/")
	return strings.HasPrefix(text, "/") || hasScheme && !strings.Contains(scheme, " ")
}

func (r *reader) readFields(l *desktop.FolderListing, nodes []*node) {
	for _, n := range nodes {
		switch {
		case n.is("combo box"):
			l.Choices = append(l.Choices, n.name)
			l.Addresses = append(l.Addresses, n.name)
		case n.is("label"):
			l.Addresses = append(l.Addresses, n.name)
		case n.is("text", "entry") && n.editable() && !n.has(stateMultiline):
			l.Entries = append(l.Entries, r.entry(n))
		case n.is("page tab", "filler"):
			l.Addresses = append(l.Addresses, n.help) // a tab's tooltip
		}
	}
	// KDE keeps the address in a list that is hidden while its buttons show.
	isKDEBar := func(n *node) bool { return r.toolkit == qt && slices.ContainsFunc(n.children, withRole("check box")) }
	for _, bar := range filter(nodes, isKDEBar) {
		r.load(role|nameOnly, bar.children...)
		for _, hidden := range filter(bar.children, withRole("combo box")) {
			l.Addresses = append(l.Addresses, hidden.name)
		}
	}
	l.Addresses = slices.DeleteFunc(l.Addresses, func(text string) bool { return !isAddress(text) })
}

func (r *reader) entry(n *node) desktop.Line {
	var length, start, end, selections int32
	r.get(n.ref, "Text", "CharacterCount", &length)
	r.get(n.ref, "Text", "CaretOffset", &start)
	r.call(n.ref, "Text.GetNSelections", &selections)
	r.wait()
	e := desktop.Line{Handle: n.String(), Focused: n.has(stateFocused), InChoice: n.enclosing("combo box") != nil}
	// GTK 4 does not take -1 for the end.
	r.call(n.ref, "Text.GetText", &e.Text, int32(0), min(length, maxFieldText))
	if end = start; selections > 0 {
		r.call(n.ref, "Text.GetSelection", []any{&start, &end}, int32(0))
	}
	r.wait()
	e.Start, e.End = int(min(start, end)), int(max(start, end))
	if n.parent != nil {
		if beside := r.names(filter(n.parent.children, withRole("push button"))); len(beside) == 1 {
			e.Beside = beside[0]
		}
	}
	return e
}

// buttonRows includes the buttons that a path bar has no room to show.
func (r *reader) buttonRows(nodes []*node) (rows []desktop.ButtonRow) {
	isCrumb := withRole("push button", "toggle button")
	var bars []*node
	for _, n := range filter(nodes, isCrumb) {
		if n.parent != nil && !slices.Contains(bars, n.parent) {
			bars = append(bars, n.parent)
		}
	}
	r.load(role, childrenOf(bars)...)
	r.load(state|nameOnly, filter(childrenOf(bars), isCrumb)...)
	for _, bar := range bars {
		crumbs := filter(bar.children, isCrumb)
		if r.toolkit == gtk3 {
			crumbs = filter(crumbs, withRole("toggle button"))
			slices.Reverse(crumbs)
		}
		var row desktop.ButtonRow
		for _, crumb := range crumbs {
			name := crumb.name
			if r.toolkit == gtk4 {
				name = r.shownIn(crumb)
			}
			row.Handles = append(row.Handles, crumb.String())
			isDown := crumb.has(stateChecked) || crumb.has(statePressed)
			if !row.Marked && (name != "" || isDown) {
				isPathBar := len(bar.children) > 2 || r.toolkit == gtk4 && crumb.enclosing("scroll pane") != nil
				row.Names, row.Marked = append(row.Names, name), isDown && isPathBar
			}
		}
		if len(row.Names) > 0 {
			rows = append(rows, row)
		}
	}
	return rows
}

// shownIn gives the text inside a node of GTK 4, which may itself be named after its class.
func (r *reader) shownIn(n *node) string {
	if texts := r.names(filter(r.walk(n, anywhere), withRole("label"))); len(texts) > 0 {
		return texts[0]
	}
	return ""
}

// filePanes picks the lists of files from those of places.
func (r *reader) filePanes(nodes []*node) []*node {
	nodes = filter(nodes, func(n *node) bool { return n.enclosing("combo box") == nil })
	var found []*node
	if panes := filter(nodes, withRole("directory pane")); len(panes) > 0 {
		for _, pane := range panes {
			table := first(nodes, func(n *node) bool { return n.in(action.Lists) && n.enclosing("directory pane") == pane })
			found = append(found, cmp.Or(table, pane))
		}
	} else if found = filter(nodes, withRole("table", "tree", "tree table", "layered pane")); len(found) == 0 {
		// Qt's compact view is a list, as its side bar is.
		if found = filter(nodes, withRole("list")); len(found) > 1 {
			r.load(box, found...)
			found = []*node{slices.MaxFunc(found, func(a, b *node) int { return a.box.Min.X - b.box.Min.X })}
		}
	} else if len(found) > 1 && r.toolkit == gtk3 {
		found = filter(found, func(n *node) bool { return r.columns(n) != 1 })
	}
	if focused := filter(found, withState(stateFocused)); len(focused) == 1 {
		return focused
	}
	return found
}

func (r *reader) columns(list *node) int32 { return r.number(list.ref, "Table", "NColumns") }

func (r *reader) readPanes(l *desktop.FolderListing, nodes []*node, rows int) {
	found := r.filePanes(nodes)
	l.Unsure = len(found) == 0
	for _, pane := range found {
		l.Panes = append(l.Panes, pane.String())
		var listed, selected [][]*node
		var more, sure bool
		switch {
		case !pane.in(action.Lists):
		case r.toolkit == gtk3:
			listed, selected, more, sure = r.tableRows(pane, rows)
		default:
			listed, selected, more, sure = r.childRows(pane, rows)
		}
		l.Rows, l.Selected = append(l.Rows, r.rowTexts(listed)...), append(l.Selected, r.rowTexts(selected)...)
		l.Partial, l.Unsure = l.Partial || more, l.Unsure || !sure
	}
}

// tableRows gives the cells of a table's first rows and of its selected ones.
func (r *reader) tableRows(table *node, rows int) (listed, selected [][]*node, more, sure bool) {
	const mostColumns = 8
	var count int32
	var chosen []int32
	r.get(table.ref, "Table", "NRows", &count)
	r.call(table.ref, "Table.GetSelectedRows", &chosen)
	columns := min(r.columns(table), mostColumns)
	if sure = len(chosen) <= maxRows; !sure {
		chosen = nil
	}
	wanted := slices.Clone(chosen)
	for row := range min(count, int32(rows)) {
		wanted = append(wanted, row)
	}
	addresses := make([][]ref, len(wanted))
	for i, row := range wanted {
		addresses[i] = make([]ref, columns)
		for column := range columns {
			r.call(table.ref, "Table.GetAccessibleAt", &addresses[i][column], row, column)
		}
	}
	r.wait()
	cells := make([][]*node, len(wanted))
	for i := range cells {
		cells[i] = r.nodesAt(addresses[i])
	}
	return cells[len(chosen):], cells[:len(chosen)], int(count) > rows, sure
}

// childRows serves the toolkits whose items are a list's children. Under headers, these are cells, a row at a time.
func (r *reader) childRows(list *node, rows int) (listed, selected [][]*node, more, sure bool) {
	if r.load(childCount, list); list.count > 4*maxItemsToMeasure {
		return nil, nil, true, false
	}
	r.load(children, list)
	r.load(role, list.children[:min(len(list.children), maxTilesToMeasure)]...)
	if body := first(list.children, withRole("list box")); body != nil {
		return r.childRows(body, rows) // GTK 4 has its rows beside its headers
	}
	cells := filter(list.children, func(n *node) bool { return !n.is("table column header", "column header") })
	width := max(1, len(list.children)-len(cells))
	var firsts []*node
	for row := range slices.Chunk(cells, width) {
		firsts = append(firsts, row[0])
	}
	r.load(state, firsts...)
	for row := range slices.Chunk(cells, width) {
		if listed = append(listed, row[:1]); row[0].has(stateSelected) {
			selected = append(selected, row)
		}
	}
	// GTK 4 has nodes only for the items near those in view.
	if sure = len(selected) <= maxRows && (r.toolkit != gtk4 || len(listed) < maxRows); !sure {
		selected = nil
	}
	return listed[:min(rows, len(listed))], selected, len(listed) > rows, sure
}

// rowTexts gives each cell's text, in a few round trips for all of them.
func (r *reader) rowTexts(rows [][]*node) (texts [][]string) {
	const deepest = 8
	level := slices.Concat(rows...)
	for range deepest {
		if r.load(nameOnly, level...); r.toolkit != gtk3 {
			r.load(helpOnly|role, level...)
		}
		level = filter(level, func(n *node) bool { return n.name == "" || r.toolkit == gtk4 && !n.is("label") })
		r.load(children, level...)
		level = childrenOf(level)
	}
	var inside func(n *node) []string
	inside = func(n *node) (names []string) {
		if n.name != "" && (r.toolkit != gtk4 || n.is("label")) {
			return []string{n.name}
		}
		for _, child := range n.children {
			names = append(names, inside(child)...)
		}
		return names
	}
	for _, row := range slices.DeleteFunc(rows, func(row []*node) bool { return len(row) == 0 }) {
		var cells []string
		for _, cell := range row {
			cells = append(cells, inside(cell)...)
		}
		// GTK 4's chooser gives a file's path as its tooltip.
		tipped := first(slices.Concat(row, row[0].children), func(n *node) bool { return n.is("table cell") && isAddress(n.help) })
		if tipped != nil && len(cells) > 0 {
			cells = append(cells, path.Dir(tipped.help))
		}
		if len(cells) > 0 {
			texts = append(texts, cells)
		}
	}
	return texts
}

// statusOf is empty while a menu's item is highlighted, since Thunar then shows its description there.
func (r *reader) statusOf(nodes []*node, q desktop.Query) string {
	status := strings.Join(r.names(filter(nodes, withRole("status bar"))), " ")
	if status == "" || len(q.Popups) == 0 {
		return status
	}
	for _, top := range r.topLevels(q.Window.PID) {
		if r.load(role, top); top.is("window") || top == nodes[0] {
			open := r.walk(top, func(n *node) bool { return !n.in(action.Lists) && r.outsideClosedMenus(n) })
			lit := filter(open, func(n *node) bool { return n.in(action.MenuItems) && highlighted(n) })
			if r.load(helpOnly, lit...); slices.ContainsFunc(lit, func(n *node) bool { return n.help == status }) {
				return ""
			}
		}
	}
	return status
}

// mayChoose reports whether a dialog has a list, as a chooser does. It reads nothing that dialogText has not.
func (r *reader) mayChoose(dialog *node) bool {
	return slices.ContainsFunc(r.walk(dialog, mayHoldProse), inGroup(action.Lists))
}

// Link gives the address of the link that is, or is around, a control of a page.
func (b *Bus) Link(ctx context.Context, handles []string) (address string, err error) {
	r, done := b.read(ctx)
	defer done()
	for _, handle := range handles {
		n, ok := parseHandle(handle)
		if !ok {
			continue
		}
		if r.load(role, r.node(n)); r.node(n).is("link") {
			r.call(n, "Hyperlink.GetURI", &address, int32(0))
			r.wait()
		}
	}
	return address, r.err
}

// Line reads all that a field holds.
func (f *textField) Line(ctx context.Context) (desktop.Line, error) {
	r, done := f.bus.read(ctx)
	defer done()
	return r.entry(r.node(f.address)), r.err
}
