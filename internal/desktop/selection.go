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

func (v *folderView) selectionOf(rows ...[]string) (s selection) {
	for _, row := range rows {
		paths := v.pathsOf(row)
		if s.Paths = append(s.Paths, paths...); len(paths) == 0 {
			s.Lost = append(s.Lost, row[0])
		}
	}
	return s
}

// told gives the selection if the window says what it is.
func (v *folderView) told() (s selection, ok bool) {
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
func (v *folderView) selected(ctx context.Context, inMenu bool) selection {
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
func (v *folderView) everything(ctx context.Context, onlyFiles bool) selection {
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
	level := those(s.Paths, func(path string) bool {
		return strings.Contains(strings.TrimPrefix(path, home), "/.") || places.Within(home, path)
	})
	for range deepest {
		var next []string
		for _, folder := range those(level, places.IsFolder) {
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
