package desktop

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"guard/action"
	"guard/internal/places"
	"guard/internal/proc"
	"guard/risk"
)

// No window says for certain which folder it lists: a path bar may begin with a nickname, and an agent can type in
// a location field without going there. So every folder that it may be is a candidate, the one that it listed at the
// last step too. Those that the title, the listing or the process's watches rule out are dropped, and the rest are all judged.

// folderWindow is a window that lists a folder: a file manager's, or a chooser.
type folderWindow struct {
	FolderListing
	pathReader
	desktop *Desktop
	window  Window
	// last is what the last step in the window left.
	last visit
	// folders are those that it may list; none if that cannot be established.
	folders []string
	// remote is set if that may be on another machine.
	remote  bool
	watches proc.Watches
}

// sampleRows is enough rows to tell one folder from another.
const sampleRows = 4

// readFolder gives nil for a window that is not described.
func (r fileFinder) readFolder(ctx context.Context, w Window, rows int) (*folderWindow, error) {
	tree, err := r.desktop.controlTree(ctx)
	if err != nil {
		return nil, nil //nolint:nilerr // the target is blind, and says why
	}
	listing, ok, err := tree.Folder(ctx, Query{Window: w, Focused: r.Focus == w.ID, Popups: r.Popups}, rows)
	if !ok || err != nil {
		return nil, err
	}
	return &folderWindow{
		FolderListing: listing, pathReader: pathReaderOf(w.PID), desktop: r.desktop,
		window: w, last: r.desktop.lastVisit(w), watches: proc.WatchesOf(w.PID),
	}, nil
}

func (v *folderWindow) locateChooser() {
	var candidates []string
	for _, buttons := range v.ButtonRows {
		// The root's button may have a name or none.
		if buttons.Marked {
			candidates = append(candidates, buttons.From("/"), buttons.From("/"+buttons.Names[0]))
			if first := buttons.Names[0]; first == filepath.Base(v.home()) || risk.Mentions(first).Has(risk.Home) {
				candidates = append(candidates, buttons.From(v.home()))
			}
		}
	}
	candidates = append(filter(candidates, places.IsFolder), v.addressed(v.Addresses)...)
	// Then the window has only a field for the folder, or has one in place of its path bar.
	if len(candidates) == 0 && len(v.Entries) > 0 {
		candidates = v.last.Folders
		if v.hasFolderField() {
			candidates = slices.Concat(candidates, v.addressed(v.texts()[:1]))
		}
	}
	v.confirm(candidates)
}

// hasFolderField is true of a chooser, such as LibreOffice's own, whose first field is all that tells its folder.
func (v *folderWindow) hasFolderField() bool {
	return len(v.Entries) > 1 && len(v.Addresses) == 0 && !v.Chooses && !v.Entries[0].InChoice &&
		!slices.ContainsFunc(v.ButtonRows, func(t ButtonRow) bool { return t.Marked })
}

func (v *folderWindow) locateManager() {
	title := v.window.Title
	begins := func(name string) bool { return title == name || strings.HasPrefix(title, name+" ") }
	fresh := v.addressed(slices.Concat(v.Addresses, v.texts()))
	candidates := filter(slices.Concat(fresh, v.last.Folders), func(folder string) bool {
		nicknamed := folder == v.home() && risk.Mentions(title).Has(risk.Home) ||
			slices.Contains(fresh, folder) && (folder == "/" || v.remote || strings.HasSuffix(folder, "/Trash/files"))
		return nicknamed || begins(filepath.Base(folder)) || begins(folder)
	})
	candidates = append(candidates, v.mentioned(title)...)
	for _, buttons := range v.ButtonRows {
		if !begins(buttons.Names[len(buttons.Names)-1]) {
			continue
		}
		for _, start := range append(v.bookmarks("user-places.xbel"), "/", "/"+buttons.Names[0], v.home()) {
			if folder := buttons.From(start); places.IsFolder(folder) && (len(buttons.Names) > 1 || v.watches.Has(folder)) {
				candidates = append(candidates, folder)
			}
		}
	}
	v.confirm(candidates)
}

func (v *folderWindow) texts() (texts []string) {
	for _, entry := range v.Entries {
		texts = append(texts, entry.Text)
	}
	return texts
}

// addressed gives the folders that texts name in full.
func (v *folderWindow) addressed(texts []string) (folders []string) {
	for _, text := range texts {
		path, local, isURI := v.fromURI(text)
		switch {
		case isURI && !local && path != "/":
			folders, v.remote = append(folders, filepath.Clean(path)), true
		case isURI && local && places.IsFolder(path):
			folders = append(folders, filepath.Clean(path))
		case filepath.IsAbs(text) && places.IsFolder(text):
			folders = append(folders, filepath.Clean(text))
		}
	}
	return folders
}

func (v *folderWindow) confirm(candidates []string) {
	v.folders = distinct(slices.Clone(candidates))
	if v.remote {
		return
	}
	if watched := filter(v.folders, v.watches.Has); len(watched) > 0 {
		v.folders = watched
	}
	// Search results are in no one folder, so a listing only chooses between candidates.
	if listed := filter(v.folders, func(folder string) bool {
		return slices.ContainsFunc(v.Rows, func(row []string) bool { return places.Exists(filepath.Join(folder, row[0])) })
	}); len(listed) > 0 {
		v.folders = listed
	}
}

// pathsOf gives the files that a row may stand for; none if it cannot be told.
func (v *folderWindow) pathsOf(row []string) []string {
	name := row[0]
	folders := v.folders
	// A tree lists the folders that are unfolded in it too.
	for _, parent := range v.folders {
		folders = append(slices.Clip(folders), v.unfolded(parent)...)
	}
	// Among recent files and search results, a cell gives the folder, in full or from the home or the folder searched.
	for _, cell := range row[1:] {
		folders = append(slices.Clip(folders), v.readings(cell, slices.Concat(v.folders, v.last.Folders, []string{v.home()}))...)
	}
	paths := within(folders, name)
	if len(v.folders) == 0 {
		paths = append(paths, v.recent(name)...)
		if slices.ContainsFunc(row[1:], func(cell string) bool { return risk.Mentions(cell).Has(risk.Home) }) {
			paths = append(paths, filepath.Join(v.home(), name))
		}
	}
	if paths = filter(paths, places.Exists); v.remote {
		paths = append(paths, within(v.folders, name)...)
	}
	return distinct(paths)
}

func (v *folderWindow) unfolded(parent string) (folders []string) {
	for _, row := range v.Rows {
		folder := filepath.Join(parent, row[0])
		if info, err := os.Lstat(folder); err == nil && info.IsDir() && len(folder) > len(parent) && v.watches.Has(folder) {
			folders = slices.Concat(folders, []string{folder}, v.unfolded(folder))
		}
	}
	return folders
}

// selection is what is selected in a window, or what a step is aimed at there.
type selection struct {
	// Paths are the files that it may be.
	Paths []string `json:"paths,omitempty"`
	// Lost has the names that could not be placed.
	Lost []string `json:"lost,omitempty"`
	// Unsure is set if the window does not say, so that Paths has all that it lists.
	Unsure bool `json:"-"`
}

// maxEntries bounds what is judged of a folder or an archive.
const maxEntries = 5000

func (v *folderWindow) selectionOf(rows ...[]string) (s selection) {
	for _, row := range rows {
		paths := v.pathsOf(row)
		if s.Paths = append(s.Paths, paths...); len(paths) == 0 {
			s.Lost = append(s.Lost, row[0])
		}
	}
	return s
}

// told gives the selection if the window says what it is.
func (v *folderWindow) told() (s selection, ok bool) {
	const quotes = `"“”„«»「」`
	if !v.Unsure {
		return v.selectionOf(v.Selected...), true
	}
	if strings.IndexAny(v.Status, quotes) != 0 {
		return s, risk.Mentions(v.Status).Has(risk.FreeSpace)
	}
	// A name may hold quotes and all that follows them here, so it may end at any.
	rest := string([]rune(v.Status)[1:])
	for end, r := range rest {
		if name := rest[:end]; strings.ContainsRune(quotes, r) && name != "" && !strings.Contains(name, "/") {
			s.Paths = slices.Concat(s.Paths, v.pathsOf([]string{name}), v.pathsOf([]string{strings.Trim(name, " \u00a0\u202f")}))
		}
	}
	if s.Paths = distinct(s.Paths); len(s.Paths) == 0 {
		s.Lost = []string{strings.TrimSpace(rest[:max(0, strings.IndexAny(rest, quotes))])}
	}
	return s, true
}

// selected takes anything that the window lists for selected, where it does not say.
func (v *folderWindow) selected(ctx context.Context, inMenu bool) selection {
	if s, ok := v.told(); ok {
		return s
	}
	if inMenu && v.Status == "" && v.last.Selection != nil {
		return *v.last.Selection
	}
	// A status bar gives files a count and a size, and parts them from folders with a bar.
	return v.everything(ctx, strings.Count(v.Status, ":") > 1 && !strings.Contains(v.Status, "|"))
}

// everything is all that the window lists.
func (v *folderWindow) everything(ctx context.Context, onlyFiles bool) selection {
	s := selection{Unsure: true}
	inThunar := strings.EqualFold(ProgramName(v.window.PID), "thunar")
	hides := inThunar && !v.desktop.xfceSetting(ctx, v.Environment, "thunar", "/last-show-hidden")
	for _, folder := range v.folders {
		entries, err := os.ReadDir(folder)
		if err != nil || len(entries) > maxEntries {
			s.Lost = []string{""}
			continue
		}
		for _, entry := range entries {
			if (!hides || entry.Name()[0] != '.') && (!onlyFiles || !entry.IsDir()) {
				s.Paths = append(s.Paths, filepath.Join(folder, entry.Name()))
			}
		}
	}
	if len(v.folders) == 0 {
		s.Lost = []string{""}
	}
	return s
}

// unplaced gives a use for the names that have no path. Only reading what can be no credential needs none.
func (s selection) unplaced(use action.Use) (files []action.File) {
	for _, name := range s.Lost {
		if name != "" {
			files = append(files, used(use, filepath.Join(elsewhere, name))...)
		}
		if use != action.Opened || risk.MayBeCredential(name) {
			files = append(files, used(use, "")...)
		}
	}
	return files
}

func (s selection) opened() []action.File {
	return append(visited(s.Paths...), s.unplaced(action.Opened)...)
}

// handled gives a use for folders as wholes. A hidden one's name is what marks the credentials in it, and
// a copy or a new name would lose the mark, so what it holds is judged too.
func (s selection) handled(use action.Use, home string) []action.File {
	files := append(used(use, s.Paths...), s.unplaced(use)...)
	const deepest = 3
	level := filter(s.Paths, func(path string) bool {
		return strings.Contains(strings.TrimPrefix(path, home), "/.") || places.Within(home, path)
	})
	for range deepest {
		var next []string
		for _, folder := range filter(level, places.IsFolder) {
			entries, _ := os.ReadDir(folder) // what guard cannot list, the program cannot copy
			for _, entry := range entries[:min(len(entries), max(0, maxEntries-len(files)-len(next)))] {
				next = append(next, filepath.Join(folder, entry.Name()))
			}
		}
		files, level = append(files, used(action.Opened, next...)...), next
	}
	return files
}

func (s selection) names() []string { return append(baseNames(s.Paths), s.Lost...) }
