package desktop

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"reflect"
	"slices"

	"guard/action"
	"guard/risk"
)

// This file, and those that it calls, find the files that a step picks or names, rather than has open.

// fileUse is what a step does with files that it picks or names, rather than with an open document.
type fileUse struct {
	// target is what it was worked out for.
	target  action.Target
	files   []action.File
	chooser bool
	// runs is set if Return in a location field would start a program.
	runs bool
	// fetches is set if the step may enter a formula that fetches an address.
	fetches bool
	// peeked is what the step would paste.
	peeked *peeked
	// visit, if set, is what the step leaves for the next.
	visit *visit
}

// fileFinder works out one step's fileUse.
type fileFinder struct {
	*scene
	t      action.Target
	peeked *peeked
}

// peeked is a clipboard in some of its forms. It goes to no agent.
type peeked struct {
	forms []string
	text  string
	err   error
}

// findFiles costs nothing outside file managers, spreadsheets, dialogs with a list, and steps that may open a file by its name.
func (s *scene) findFiles(ctx context.Context, t action.Target) (f fileUse, err error) {
	r := fileFinder{s, t, cmp.Or(s.picked.peeked, &peeked{})}
	isDialog := t.InDialog || s.Window.Kind == Dialog
	switch isManager := risk.FileManager.Has(t.App); {
	case t.Role == "terminal":
	case isManager && !isDialog:
		f, err = r.inManager(ctx)
	case t.Origin == "" && (risk.InChooser(t) || s.Lists && r.speaksOfFiles()):
		if f, err = r.inChooser(ctx); err != nil || f.chooser || !isManager {
			break
		}
		fallthrough
	case isDialog && t.Origin == "":
		if f, err = r.inDialog(ctx, isManager); err == nil && f.visit == nil && len(f.files) == 0 {
			f.files, err = r.byName(ctx)
		}
	default:
		f.files, err = r.byName(ctx)
	}
	if err == nil && !f.chooser {
		var reached []action.File
		reached, f.fetches, err = r.throughDocument(ctx)
		f.files = append(f.files, reached...)
	}
	f.target, f.files, f.peeked = t, distinct(f.files), r.peeked
	return f, err
}

// speaksOfFiles spares a reading to the many dialogs that have a list and choose no file.
func (r fileFinder) speaksOfFiles() bool {
	said := risk.Says(r.Window.Title) | risk.HandlingOf(r.action, r.t, "")
	return said&^risk.Leaves != 0 || r.t.Blind != "" || r.action.Chord.Mods == action.Alt
}

// checkFiles refuses a step whose address or files are no longer those that were judged.
func (s *scene) checkFiles(ctx context.Context) error {
	if err := s.checkAddress(ctx); err != nil {
		return err
	}
	isActedOn := func(f action.File) bool { return f.Use != action.Browsed }
	onlySelects := !slices.ContainsFunc(s.picked.files, isActedOn) && !s.picked.chooser && !s.inPopup() && risk.Selects(s.picked.target) &&
		s.action.Op != action.Drag && risk.HandlingOf(s.action, s.picked.target, "") == 0
	opensMenu := s.action.Op == action.Click && s.picked.target.Role == "menu" && !s.inPopup() && len(s.picked.target.Reaches) == 0
	if len(s.picked.files) == 0 && (s.picked.visit == nil || opensMenu) || onlySelects {
		return nil
	}
	now, err := s.findFiles(ctx, s.picked.target)
	if err == nil && (!slices.Equal(now.files, s.picked.files) || now.fetches != s.picked.fetches) {
		return targetChanged("the files that it would act on changed")
	}
	return err
}

// peek reads the clipboard once for a step. While that is being sent, another watch has it.
func (r fileFinder) peek(ctx context.Context, forms ...string) (string, error) {
	if p := r.peeked; p.forms == nil {
		p.forms = forms
		p.text, p.err = r.desktop.peek(ctx, forms)
	}
	return r.peeked.text, r.peeked.err
}

// peek gives the clipboard in each of the forms that it has, a line apart.
func (d *Desktop) peek(ctx context.Context, forms []string) (text string, err error) {
	watch, err := d.display.Watch(action.Copied)
	if err != nil {
		return "", err
	}
	defer watch.Close()
	for _, form := range forms {
		content, err := watch.Read(ctx, form)
		if err != nil {
			return "", err
		}
		text += string(content.Data) + "\n"
	}
	return text, nil
}

// ownerFolder reads the file manager or chooser that the dialog belongs to; nil if it is neither's.
func (r fileFinder) ownerFolder(ctx context.Context) (*folderWindow, error) {
	owner, owned := OwnerOf(r.desktop.display, r.Window)
	isManager := owned && owner.Kind != Dialog && risk.FileManager.Has(ProgramName(owner.PID))
	if !isManager && (!owned || len(r.desktop.lastVisit(owner).Folders) == 0) {
		return nil, nil
	}
	v, err := r.readFolder(ctx, owner, sampleRows)
	switch {
	case v == nil:
	case isManager:
		v.locateManager()
	default:
		v.locateChooser()
	}
	return v, err
}

func (r fileFinder) isOn(handles []string) bool {
	return slices.ContainsFunc(handles, func(handle string) bool { return slices.Contains(r.Enclosing, handle) })
}

func (r fileFinder) isOnPathBar(v *folderWindow) bool {
	for _, buttons := range v.ButtonRows {
		last := buttons.Names[len(buttons.Names)-1]
		if r.isOn(buttons.Handles) && (buttons.Marked || slices.Contains(baseNames(v.folders), last)) {
			return true
		}
	}
	return false
}

// aimedAt is the selection, unless the step is on an item that is not part of it.
func (r fileFinder) aimedAt(ctx context.Context, v *folderWindow) selection {
	inMenu := r.inPopup()
	row := rowOf(r.t)
	isThisRow := func(cells []string) bool { return slices.Contains(cells, row[0]) }
	switch {
	case inMenu && v.last.Aside != nil:
		return *v.last.Aside
	case inMenu || r.t.Editable:
	case !r.isOn(v.Panes) && r.isAside():
		return r.aside(v)
	case r.action.Op.Points() && r.isOn(v.Panes) && len(row) > 0 && !slices.ContainsFunc(v.Selected, isThisRow):
		return v.selectionOf(row)
	}
	return v.selected(ctx, inMenu)
}

// rowOf gives the texts of the item that a control is, or is part of.
func rowOf(t action.Target) []string {
	if len(t.Row) > 0 {
		return filter(t.Row, func(cell string) bool { return cell != "" })
	}
	for _, c := range append([]action.Control{t.Control}, t.Ancestors...) {
		if c.Name != "" && slices.Contains([]action.Role{"table cell", "list item", "icon", "label"}, c.Role) {
			return []string{c.Name}
		}
	}
	return nil
}

// isAside is true, outside the pane of files, of a right click and of a tree's item.
// A list of places leaves its keys to that pane.
func (r fileFinder) isAside() bool {
	return r.action.Op == action.RightClick || risk.Selects(r.t) && !isIn(r.t, "list box")
}

// aside guesses at the folder that a side bar or a path bar shows only the name of.
func (r fileFinder) aside(v *folderWindow) selection {
	name := append(rowOf(r.t), r.t.Name)[0]
	// The item that has the focus is the one that was gone to.
	if !r.action.Op.Points() && slices.Contains(baseNames(v.folders), name) {
		return selection{Paths: v.folders}
	}
	return selection{Paths: v.foldersNamed(name), Lost: []string{""}}
}

// visitAfter is what the step leaves, given what it does.
func (r fileFinder) visitAfter(v *folderWindow, does risk.Handling) *visit {
	next := v.last
	if len(v.folders) > 0 {
		next.Folders = v.folders
	}
	a, inMenu := r.action, r.inPopup()
	if told, ok := v.told(); ok && v.Unsure {
		next.Selection = &told
	} else if !inMenu {
		next.Selection = nil
	}
	if !inMenu && a.Op != action.Move {
		if next.Aside = nil; !r.isOn(v.Panes) && r.isAside() {
			next.Aside = new(r.aside(v))
		}
		if a.Op.Points() && r.isOn(v.Panes) {
			next.Selection = nil // the click may change it
		}
	}
	names := does.Has(risk.Renames) || does.Has(risk.Creates) && (r.t.InDialog || risk.ProfileOf(r.t.App).NamesInPlace)
	switch ends := a.Op.Clicks() || a.Op == action.Key && (a.Chord.Key == "Return" || a.Chord.Key == "Escape"); {
	case names && !r.t.Editable && !slices.ContainsFunc(v.Entries, asksForName):
		next.Naming = true
	case ends:
		next.Naming = false
	}
	return &next
}

// visit is what a step in a file manager or a chooser leaves for the next one there, which may run in another process.
type visit struct {
	Window uint32 `json:"window"`
	PID    int    `json:"pid"`
	// Folders outlast a location field that is being edited, or a path bar that is put away.
	Folders []string `json:"folders,omitempty"`
	// Selection outlasts a status bar that describes a menu's item.
	Selection *selection `json:"selection,omitempty"`
	// Aside is what a menu or a dialog is about if it came from a side bar or a path bar, and so not the selection.
	Aside *selection `json:"aside,omitempty"`
	// Naming is set while an item's name may be being edited in place.
	Naming bool `json:"naming,omitempty"`
}

func (d *Desktop) visitsPath() string { return d.state + ".folders" }

func (d *Desktop) visits() (all []visit) {
	data, _ := os.ReadFile(d.visitsPath())
	_ = json.Unmarshal(data, &all) // there may be none
	return all
}

func (d *Desktop) lastVisit(w Window) visit {
	for _, v := range d.visits() {
		if v.Window == w.ID && v.PID == w.PID {
			return v
		}
	}
	return visit{Window: w.ID, PID: w.PID}
}

// noteVisit forgets the windows that have closed.
func (d *Desktop) noteVisit(v visit) error {
	all := d.visits()
	if slices.ContainsFunc(all, func(old visit) bool { return reflect.DeepEqual(old, v) }) {
		return nil
	}
	all = filter(all, func(old visit) bool {
		w, err := d.display.Window(old.Window)
		return old.Window != v.Window && err == nil && w.PID == old.PID
	})
	if err := overwrite(d.visitsPath(), append(all, v)); err != nil {
		return fmt.Errorf("cannot note the folder for the next step: %w", err)
	}
	return nil
}
