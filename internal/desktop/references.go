package desktop

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"guard/action"
	"guard/internal/places"
	"guard/risk"
)

// This file finds what a step in an editor or a spreadsheet reads, or fetches, besides the open document.

func (r fileFinder) throughDocument(ctx context.Context) (files []action.File, fetches bool, err error) {
	switch {
	case r.action.Op == action.Move:
	case r.isRevising() && !r.inPopup() && !risk.Editor.Has(r.t.App) && risk.GoesAhead(r.action, r.t):
		return r.inEditingForm(ctx)
	case risk.Editor.Has(r.t.App):
		files, err = r.inEditor(ctx)
	case r.t.App == "soffice.bin" && strings.HasSuffix(r.document.window.Title, "Calc"):
		return r.inSpreadsheet(ctx)
	}
	return files, false, err
}

// inEditingForm covers a path or an address in a field, from which the form may fill the document.
func (r fileFinder) inEditingForm(ctx context.Context) (files []action.File, fetches bool, err error) {
	v, err := r.readFolder(ctx, r.Window, 0)
	if v == nil {
		return nil, false, err
	}
	for _, text := range v.texts() {
		_, local, isURI := v.fromURI(text)
		computes, names := readExpression(text)
		fetches = fetches || computes || isURI && !local && !risk.QuotesAddresses(r.Window.Title)
		for _, name := range append(names, text) {
			files = append(files, visited(filter(v.readings(name, r.documentFolders()), places.Exists)...)...)
		}
		if slices.Contains(names, "") {
			files = append(files, used(action.Opened, "")...)
		}
	}
	return files, fetches, nil
}

// documentFolders are where a relative name is looked for.
func (r fileFinder) documentFolders() []string {
	folders := []string{workingFolder(r.Window.PID)}
	for _, file := range r.document.files {
		if file.Path != "" {
			folders = append(folders, filepath.Dir(file.Path))
		}
	}
	return distinct(folders)
}

// inEditor covers a name in the text, a side panel's list of files, and a search of a folder, which shows the lines that match.
func (r fileFinder) inEditor(ctx context.Context) (files []action.File, err error) {
	a, n := r.action, pathReaderOf(r.Window.PID)
	switch row := rowOf(r.t); {
	case risk.OpensSelectedText(a, r.t):
		return used(action.Opened, ""), nil
	case r.Window.ID != r.document.window.ID && risk.Mentions(r.Window.Title).Has(risk.Renames|risk.Inspects):
		return r.renamedInEditor(ctx)
	case risk.Selects(r.t) && len(row) > 0 && (clicksLeft(a.Op) || a.Chord.Key == "Return" || a.Chord.Key == "space"):
		// A panel does not say which folder it lists.
		return visited(append(filter(n.readings(row[0], r.documentFolders()), places.Exists), filepath.Join(elsewhere, row[0]))...), nil
	case r.Window.ID == r.document.window.ID && risk.SwitchesTab(a, r.t):
		return r.inOtherTabs(ctx)
	case !risk.MaySearch(a, r.t):
		return nil, nil
	}
	v, err := r.readFolder(ctx, r.Window, 0)
	if v == nil {
		return nil, err
	}
	for _, entry := range v.Entries {
		// A choice is where such a folder is typed; a plain field holds what is looked for.
		if folders := filter(n.readings(entry.Text, nil), places.IsFolder); entry.InChoice {
			files = append(files, selection{Paths: folders}.handled(action.Opened, n.home())...)
		}
	}
	return files, nil
}

// inOtherTabs lists what turning to another tab may show. A click says which.
func (r fileFinder) inOtherTabs(ctx context.Context) (files []action.File, err error) {
	tabs, err := r.desktop.tabsOf(ctx, r.Window)
	for _, tab := range tabs {
		switch name := strings.TrimLeft(tab.Name, "*"); {
		case tab.Current, name == "", r.action.Op == action.Click && tab.Name != r.t.Name:
		case filepath.IsAbs(tab.Description):
			files = append(files, used(action.Opened, tab.Description)...)
		default:
			files = append(files, used(action.Opened, filepath.Join(elsewhere, name))...)
		}
	}
	return files, err
}

// renamedInEditor covers a dialog in which an editor gives its document another name.
func (r fileFinder) renamedInEditor(ctx context.Context) ([]action.File, error) {
	d, err := r.readFolder(ctx, r.Window, 0)
	if d == nil || len(d.Entries) == 0 || !risk.HandlingOf(r.action, r.t, d.Default).Has(risk.Accepts|risk.Renames) {
		return nil, err
	}
	name := d.Entries[0].Text
	var files []action.File
	for _, file := range r.document.files {
		if file.Path != "" && filepath.Base(file.Path) != name {
			folder := filepath.Dir(file.Path)
			renamed := append(d.readings(name, []string{folder}), filepath.Join(folder, name))
			files = slices.Concat(files, used(action.Taken, file.Path), used(action.Placed, renamed...))
		}
	}
	if !slices.ContainsFunc(r.document.files, func(file action.File) bool { return file.Path != "" }) {
		files = used(action.Placed, "")
	}
	return files, nil
}

// inSpreadsheet reads a formula as it is entered, by whatever step, so it does not matter how it was put together.
func (r fileFinder) inSpreadsheet(ctx context.Context) (files []action.File, fetches bool, err error) {
	a, n := r.action, pathReaderOf(r.Window.PID)
	var text string
	read := readFormula
	switch reads := risk.ReadsClipboards(a, r.t); {
	case slices.Contains(reads, action.Selected):
		return used(action.Opened, ""), false, nil
	case len(reads) > 0:
		if text, err = r.peek(ctx, PlainText); err != nil {
			return used(action.Opened, ""), false, context.Cause(ctx)
		}
	}
	if r.Window.ID != r.document.window.ID && r.Field != nil && !r.Field.Secret() {
		// A dialog may work its formula out at each key.
		var line Line
		line, err = r.Field.Line(ctx)
		held := []rune(line.Text)
		if char, ok := a.Chord.Char(); ok && a.Chord.Types() {
			text += string(char)
		}
		text = string(held[:min(max(line.Start, 0), len(held))]) + text + a.Text + string(held[min(max(line.End, 0), len(held)):])
		read = readExpression
	} else if tree, unreadable := r.desktop.controlTree(ctx); unreadable == nil && risk.MayEnterCell(a, r.t) {
		var cell string
		cell, err = tree.CellInEdit(ctx, r.query(r.document.window))
		text += cell + a.Text
	} else if r.t.Role == "table" {
		text += a.Text // a cell that is out of view gets no editor
	}
	fetches, names := read(text)
	for _, name := range names {
		if name == "" {
			files = append(files, used(action.Opened, "")...)
		}
		files = append(files, used(action.Opened, n.readings(name, r.documentFolders())...)...)
	}
	return files, fetches, err
}
