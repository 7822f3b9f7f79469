package desktop

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"guard/action"
	"guard/internal/places"
	"guard/risk"
)

// This file covers the fields and dialogs in which a file gets its name.

// focused is the field that the step is in.
func (r fileFinder) focused(v *folderWindow) Line {
	if i := slices.IndexFunc(v.Entries, r.isThisField); i >= 0 {
		return v.Entries[i]
	}
	if i := slices.IndexFunc(v.Entries, func(e Line) bool { return e.Focused }); i >= 0 {
		return v.Entries[i]
	}
	return Line{}
}

func asksForName(e Line) bool {
	return e.Beside != "" && (e.Focused || e.Text != "") && risk.Mentions(e.Beside).Has(risk.Renames|risk.Creates)
}

// inNameField covers a name that is edited in the window itself: in a popover with a button, or in place.
func (r fileFinder) inNameField(ctx context.Context, v *folderWindow, does risk.Handling) (files []action.File, ok bool) {
	a := r.action
	for _, entry := range v.Entries {
		if !asksForName(entry) {
			continue
		}
		purpose := risk.Says(entry.Beside)
		// A popover's controls are often misplaced, or its focus is not told.
		if !does.Has(risk.Accepts|purpose) && a.Chord.Key != "Return" && (!r.inPopup() || !a.Op.Clicks() || r.t.Editable) {
			return nil, entry.Focused
		}
		if files = v.named(entry.Text); purpose.Has(risk.Renames) {
			files = append(files, v.selected(ctx, true).handled(action.Taken, v.home())...)
		}
		return files, true
	}
	// An editor in a list is no part of the tree, and renames when the focus leaves it. So each edit is judged by its result.
	inPlace := r.t.Editable && (r.isOn(v.Panes) || v.last.Naming && !slices.ContainsFunc(v.Entries, r.isThisField))
	types := a.Op == action.Type || a.Op == action.Key && (mayEdit(a.Chord) || a.Chord.Key == "Return")
	unseen := types && v.last.Naming && !r.t.Editable && !r.inPopup()
	if !inPlace && !unseen || a.Chord.Key == "Escape" {
		return nil, false
	}
	var entry Line
	if inPlace && r.Field != nil {
		entry, _ = r.Field.Line(ctx) // without it the name is not known
	}
	return append(r.edited(v, entry, does), v.selected(ctx, true).handled(action.Taken, v.home())...), true
}

// named is where a new name puts a file.
func (v *folderWindow) named(text string) []action.File {
	if len(v.folders) == 0 {
		return used(action.Placed, "", filepath.Join(elsewhere, text))
	}
	return used(action.Placed, v.readings(text, v.folders)...)
}

// edited is where a field's name would put a file after the step.
func (r fileFinder) edited(v *folderWindow, entry Line, does risk.Handling) []action.File {
	a, text := r.action, []rune(entry.Text)
	start, end := min(max(entry.Start, 0), len(text)), min(max(entry.End, 0), len(text))
	typed := a.Text
	char, isChar := a.Chord.Char()
	switch plain := a.Chord.Mods&^action.Shift == 0; {
	case entry.Handle == "":
		return used(action.Placed, "")
	case a.Op == action.Type:
	case a.Op == action.SetValue:
		start, end = 0, len(text)
	case a.Op == action.Key && a.Chord.Key == "space" && plain:
		typed = " "
	case a.Op == action.Key && isChar && a.Chord.Mods == 0:
		typed = string(char)
	case a.Op == action.Key && a.Chord == action.Chord{Key: "BackSpace"} && a.Hold == 0:
		start = max(0, min(start, end-1))
	case a.Op == action.Key && a.Chord == action.Chord{Key: "Delete"} && a.Hold == 0:
		end = min(len(text), max(end, start+1))
	case a.Op == action.Key && mayEdit(a.Chord), a.Op == action.MiddleClick, a.Op == action.Drag,
		r.inPopup() && does.Has(risk.Pastes|risk.Cuts|risk.Deletes):
		return used(action.Placed, "")
	default:
		return v.named(entry.Text)
	}
	return v.named(string(text[:start]) + typed + string(text[end:]))
}

func mayEdit(c action.Chord) bool {
	return !slices.Contains([]string{"", "Return", "Escape", "Tab", "Left", "Right", "Up", "Down", "Home", "End"}, c.Key) &&
		c.Mods&action.Alt == 0 && !slices.Contains([]string{"ctrl+a", "ctrl+c", "ctrl+w"}, c.String())
}

// inDialog covers the dialogs that a file manager or a chooser brings up to rename, create or delete something.
func (r fileFinder) inDialog(ctx context.Context, isManager bool) (f fileUse, err error) {
	owner, err := r.ownerFolder(ctx)
	if err != nil || owner == nil && !isManager {
		return f, err
	}
	d, err := r.readFolder(ctx, r.Window, maxEntries)
	if d == nil {
		return f, err
	}
	if owner == nil {
		owner = &folderWindow{desktop: r.desktop, pathReader: d.pathReader, FolderListing: FolderListing{Unsure: true}}
	} else {
		f.visit = new(owner.last)
		f.visit.Naming = false // the name is asked for here
	}
	f.files = r.answered(ctx, owner, d)
	return f, nil
}

func (r fileFinder) answered(ctx context.Context, owner, d *folderWindow) []action.File {
	purpose, does := risk.Says(d.window.Title)|risk.Says(d.Default), risk.HandlingOf(r.action, r.t, d.Default)
	// A window of properties stays while its owner goes elsewhere, and says where its file is.
	if said := filter(d.addressed(d.Addresses), places.IsFolder); len(said) > 0 && purpose.Has(risk.Inspects) {
		owner.folders = said
	}
	accepts := does.Has(risk.Accepts | risk.Renames | risk.Creates | risk.Copies)
	switch {
	case purpose.Has(risk.Inspects):
		return r.inProperties(ctx, owner, d, does)
	case does.Has(risk.Deletes), accepts && purpose.Has(risk.Deletes):
		if s := owner.subjectOf(ctx, strings.ReplaceAll(r.t.DialogText, "\n", " ")); !s.Unsure && len(s.Lost) == 0 {
			return s.handled(action.Taken, owner.home())
		}
		return nil // the command that brought it up was judged
	case !accepts && r.t.Blind == "", !(purpose | does).Has(risk.Renames | risk.Creates | risk.Copies | risk.Pastes):
		return nil
	case len(d.Rows) > 0 && purpose.Has(risk.Renames):
		return bulkRenamed(owner, d)
	}
	var files []action.File
	if purpose.Has(risk.Renames) {
		old := owner.subjectOf(ctx, d.window.Title)
		files, owner.folders = old.handled(action.Taken, owner.home()), slices.Concat(owner.folders, parentsOf(old.Paths))
	} else if aside := owner.last.Aside; aside != nil && len(aside.Lost) > 0 {
		files, owner.folders = used(action.Placed, ""), slices.Concat(owner.folders, aside.Paths)
	}
	if len(d.Entries) > 0 {
		files = append(files, owner.named(d.Entries[0].Text)...)
	}
	return files
}

// inProperties judges each edit of the name, since that renames the file as soon as the focus leaves it.
func (r fileFinder) inProperties(ctx context.Context, owner, d *folderWindow, does risk.Handling) []action.File {
	subject := owner.subjectOf(ctx, d.window.Title)
	files := used(action.Browsed, subject.Paths...)
	if does == risk.Leaves || subject.Unsure {
		files = nil
	}
	if len(d.Entries) == 0 {
		return files
	}
	name := d.Entries[0]
	if len(subject.Paths) > 0 && !subject.Unsure {
		owner.folders = parentsOf(subject.Paths)
	}
	placed := owner.named(name.Text)
	if name.Handle == r.Handle || name.Focused && r.inPopup() {
		placed = r.edited(owner, name, does)
	} else if does == risk.Leaves && slices.Contains(subject.names(), name.Text) {
		return nil
	}
	placed = filter(placed, func(f action.File) bool { return !slices.Contains(subject.Paths, f.Path) })
	if len(placed) == 0 || len(subject.Paths) == 0 && !r.t.Editable {
		return files
	}
	return slices.Concat(files, placed, subject.handled(action.Taken, owner.home()))
}

// subjectOf finds the file that a dialog's title or text names, or else takes the selection.
func (v *folderWindow) subjectOf(ctx context.Context, title string) (s selection) {
	if v.last.Aside != nil {
		return *v.last.Aside
	}
	paths := slices.Clone(v.folders)
	for _, folder := range v.folders {
		entries, _ := os.ReadDir(folder) // then the selection will do
		for _, entry := range entries {
			paths = append(paths, filepath.Join(folder, entry.Name()))
		}
	}
	const before, after = ` "“„«「'`, ` "”“»」'`
	for _, path := range paths {
		head, tail, found := strings.Cut(title, filepath.Base(path))
		if found && (head == "" || strings.ContainsAny(lastRune(head), before)) && (tail == "" || strings.IndexAny(tail, after) == 0) {
			s.Paths = append(s.Paths, path)
		}
	}
	// The title's own words may be a file's name too, so the selection still counts if it is known.
	told, _ := v.told()
	inTitle := func(path string) bool { return len(s.Paths) == 0 || strings.Contains(title, filepath.Base(path)) }
	s.Paths = distinct(append(s.Paths, filter(told.Paths, inTitle)...))
	if len(s.Paths) == 0 {
		return v.selected(ctx, true)
	}
	return s
}

// bulkRenamed reads a table of old names and new ones.
func bulkRenamed(owner, d *folderWindow) (files []action.File) {
	for _, row := range d.Rows {
		if len(row) > 1 {
			files = slices.Concat(files, owner.selectionOf(row[:1]).handled(action.Taken, owner.home()), owner.named(row[len(row)-1]))
		}
	}
	if d.Partial {
		files = append(files, used(action.Placed, "")...)
	}
	return files
}

func parentsOf(paths []string) (parents []string) {
	for _, path := range paths {
		parents = append(parents, filepath.Dir(path))
	}
	return distinct(parents)
}

func (r fileFinder) isThisField(e Line) bool { return e.Handle == r.Handle }
