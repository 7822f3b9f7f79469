package desktop

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"guard/internal/places"
	"guard/internal/proc"
	"guard/risk"
)

// No window says for certain which folder it lists: a path bar may begin with a nickname, and an agent can type in
// a location field without going there. So every folder that it may be is a candidate, the one that it listed at the
// last step too. Those that the title, the listing or the process's watches rule out are dropped, and the rest are all judged.

// folderView is a window that lists a folder: a file manager's, or a chooser.
type folderView struct {
	FolderListing
	namer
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

// readView gives nil for a window that is not described.
func (r filer) readView(ctx context.Context, w Window, rows int) (*folderView, error) {
	tree, err := r.desktop.accessibility(ctx)
	if err != nil {
		return nil, nil //nolint:nilerr // the target is blind, and says why
	}
	listing, ok, err := tree.Folder(ctx, Query{Window: w, Focused: r.Focus == w.ID, Popups: r.Popups}, rows)
	if !ok || err != nil {
		return nil, err
	}
	return &folderView{
		FolderListing: listing, namer: namerOf(w.PID), desktop: r.desktop,
		window: w, last: r.desktop.lastVisit(w), watches: proc.WatchesOf(w.PID),
	}, nil
}

func (v *folderView) locateChooser() {
	var candidates []string
	for _, trail := range v.Trails {
		// The root's button may have a name or none.
		if trail.Marked {
			candidates = append(candidates, trail.From("/"), trail.From("/"+trail.Names[0]))
			if first := trail.Names[0]; first == filepath.Base(v.home()) || risk.Mentions(first).Has(risk.Home) {
				candidates = append(candidates, trail.From(v.home()))
			}
		}
	}
	candidates = append(those(candidates, places.IsFolder), v.addressed(v.Addresses)...)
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
func (v *folderView) hasFolderField() bool {
	return len(v.Entries) > 1 && len(v.Addresses) == 0 && !v.Chooses && !v.Entries[0].InChoice &&
		!slices.ContainsFunc(v.Trails, func(t Trail) bool { return t.Marked })
}

func (v *folderView) locateManager() {
	title := v.window.Title
	begins := func(name string) bool { return title == name || strings.HasPrefix(title, name+" ") }
	fresh := v.addressed(slices.Concat(v.Addresses, v.texts()))
	candidates := those(slices.Concat(fresh, v.last.Folders), func(folder string) bool {
		nicknamed := folder == v.home() && risk.Mentions(title).Has(risk.Home) ||
			slices.Contains(fresh, folder) && (folder == "/" || v.remote || strings.HasSuffix(folder, "/Trash/files"))
		return nicknamed || begins(filepath.Base(folder)) || begins(folder)
	})
	candidates = append(candidates, v.mentioned(title)...)
	for _, trail := range v.Trails {
		if !begins(trail.Names[len(trail.Names)-1]) {
			continue
		}
		for _, start := range append(v.bookmarks("user-places.xbel"), "/", "/"+trail.Names[0], v.home()) {
			if folder := trail.From(start); places.IsFolder(folder) && (len(trail.Names) > 1 || v.watches.Has(folder)) {
				candidates = append(candidates, folder)
			}
		}
	}
	v.confirm(candidates)
}

func (v *folderView) texts() (texts []string) {
	for _, entry := range v.Entries {
		texts = append(texts, entry.Text)
	}
	return texts
}

// addressed gives the folders that texts name in full.
func (v *folderView) addressed(texts []string) (folders []string) {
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

func (v *folderView) confirm(candidates []string) {
	v.folders = distinct(slices.Clone(candidates))
	if v.remote {
		return
	}
	if watched := those(v.folders, v.watches.Has); len(watched) > 0 {
		v.folders = watched
	}
	// Search results are in no one folder, so a listing only chooses between candidates.
	if listed := those(v.folders, func(folder string) bool {
		return slices.ContainsFunc(v.Rows, func(row []string) bool { return places.Exists(filepath.Join(folder, row[0])) })
	}); len(listed) > 0 {
		v.folders = listed
	}
}

// pathsOf gives the files that a row may stand for; none if it cannot be told.
func (v *folderView) pathsOf(row []string) []string {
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
	if paths = those(paths, places.Exists); v.remote {
		paths = append(paths, within(v.folders, name)...)
	}
	return distinct(paths)
}

func (v *folderView) unfolded(parent string) (folders []string) {
	for _, row := range v.Rows {
		folder := filepath.Join(parent, row[0])
		if info, err := os.Lstat(folder); err == nil && info.IsDir() && len(folder) > len(parent) && v.watches.Has(folder) {
			folders = slices.Concat(folders, []string{folder}, v.unfolded(folder))
		}
	}
	return folders
}
