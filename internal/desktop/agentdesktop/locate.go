package agentdesktop

import (
	"context"
	"image"
	"slices"
	"strings"
)

// maxWindowsRead bounds the snapshots that one look takes.
const maxWindowsRead = 6

const menuTakesKey = "an open menu takes the key"

// locateRef reads an element, and then finds it in its application's windows
// and surfaces: the read itself has no ancestors, and names the application's
// main window, which need not be the element's.
func (r reader) locateRef(ctx context.Context, ref, snapshotID string) (seen sight, focused bool, err error) {
	live, err := r.element(ctx, ref, snapshotID)
	if err != nil {
		return sight{}, false, err
	}
	windows, err := r.windows(ctx, live.App)
	if err != nil {
		return sight{}, false, err
	}
	main := live.Window
	main.App = live.App
	if i := slices.IndexFunc(windows, func(w window) bool { return w.ID == main.ID }); i >= 0 {
		main = windows[i]
	}
	bounds := live.Tree.Bounds.rectangle()
	windows = slices.DeleteFunc(windows, func(w window) bool { return w.ID == main.ID || !bounds.Overlaps(w.Bounds.rectangle()) })
	windows = append([]window{main}, windows...)
	if err := refusePrompt(windows...); err != nil {
		return sight{}, false, err
	}
	matches, err := r.search(ctx, windows, live.Tree)
	switch {
	case err != nil:
		return sight{}, false, err
	case len(matches) == 0:
		seen = sightOf(main, []*node{live.Tree})
		seen.target.Blind = "the element was not found in its window, so its surroundings are not known"
	case slices.ContainsFunc(matches, func(m sight) bool { return m.setting() != matches[0].setting() }):
		seen = matches[0]
		seen.target.Blind = "several windows have such an element in the same place"
	default:
		seen = matches[0]
	}
	return seen, live.Tree.is("focused"), nil
}

// search looks in the surfaces only if no window has the element.
func (r reader) search(ctx context.Context, windows []window, element *node) (matches []sight, err error) {
	identity := element.identity()
	in := func(w window, contents snapshot) {
		if path := contents.Tree.find(func(n *node) bool { return n.identity() == identity }); path != nil {
			match := sightOf(w, path)
			if contents.Truncated && match.target.InDialog {
				match.target.Blind = "the dialog could be read only in part"
			}
			matches = append(matches, match)
		}
	}
	for _, w := range windows[:min(len(windows), maxWindowsRead)] {
		contents, err := r.contents(ctx, w.App, w.ID, "")
		if err != nil {
			return nil, err
		}
		in(w, contents)
	}
	for _, surface := range []string{"menu", "sheet", "alert", "popover", "menubar"} {
		if len(matches) > 0 {
			break
		}
		contents, err := r.contents(ctx, windows[0].App, "", surface)
		if err != nil {
			return nil, err
		}
		in(windows[0], contents)
	}
	return matches, nil
}

// locateFocus finds what a key would reach in an application or, with no name, in the focused one.
func (r reader) locateFocus(ctx context.Context, app, windowID string) (sight, error) {
	windows, err := r.windows(ctx, app)
	if err != nil {
		return sight{}, err
	}
	focused := slices.IndexFunc(windows, func(w window) bool { return w.Focused })
	i := focused
	if windowID != "" {
		i = slices.IndexFunc(windows, func(w window) bool { return w.ID == windowID })
	} else if i < 0 && app != "" && len(windows) > 0 {
		i = 0
	}
	if i < 0 {
		return blindSight(window{App: app}, nil, "no window was found to take the key"), refusePrompt(windows...)
	}
	w := windows[i]
	if err := refusePrompt(w); err != nil {
		return sight{}, err
	}
	contents, err := r.contents(ctx, w.App, w.ID, "")
	if err != nil {
		return sight{}, err
	}
	menu, err := r.contents(ctx, w.App, "", "menu")
	if err != nil {
		return sight{}, err
	}
	if menu.Tree != nil {
		return blindSight(w, menu.Tree, menuTakesKey), nil
	}
	path := contents.Tree.find(func(n *node) bool { return n.is("focused") })
	// A sheet takes the keys, though the control behind it may still count as focused.
	if sheet := contents.Tree.find(func(n *node) bool { return n.Role == "sheet" }); sheet != nil && !slices.Contains(path, sheet[0]) {
		path = sheet
	}
	if path == nil {
		return blindSight(w, contents.Tree, "no control says that it has the keyboard focus"), nil
	}
	seen := sightOf(w, path)
	seen.target.FocusUnsure = len(windows) > 1 && i != focused
	return seen, nil
}

// locatePoint is always blind: the program has no hit test, and does not list
// the Dock, the menu bar or menus. The likeliest control can still name a risk.
func (r reader) locatePoint(ctx context.Context, point image.Point) (sight, error) {
	const why = "the real program cannot say what is topmost at a point"
	windows, err := r.windows(ctx, "")
	if err != nil {
		return sight{}, err
	}
	windows = slices.DeleteFunc(windows, func(w window) bool { return !w.shows(point) })
	if err := refusePrompt(windows...); err != nil {
		return sight{}, err
	}
	seen := blindSight(window{}, nil, why)
	if len(windows) > 0 {
		contents, err := r.contents(ctx, windows[0].App, windows[0].ID, "")
		if err != nil {
			return sight{}, err
		}
		seen = blindSight(windows[0], contents.Tree, why)
		menu, err := r.contents(ctx, windows[0].App, "", "menu")
		if err != nil {
			return sight{}, err
		}
		for _, tree := range []*node{contents.Tree, menu.Tree} {
			if path := tree.find(func(n *node) bool { return point.In(n.Bounds.rectangle()) }); path != nil {
				seen = sightOf(windows[0], path)
			}
		}
	}
	const mark = 12
	seen.target.Blind, seen.target.Bounds = why, image.Rectangle{Min: point, Max: point}.Inset(-mark)
	return seen, nil
}

// locateWindow finds the window that a command about windows or applications names.
func (r reader) locateWindow(ctx context.Context, app, windowID, title string) (sight, error) {
	windows, err := r.windows(ctx, app)
	if err != nil {
		return sight{}, err
	}
	windows = slices.DeleteFunc(windows, func(w window) bool {
		return windowID != "" && w.ID != windowID || !strings.Contains(strings.ToLower(w.Title), strings.ToLower(title)) || app+windowID+title == "" && !w.Focused
	})
	w := window{App: app}
	if len(windows) > 0 {
		w = windows[0]
	}
	if err := refusePrompt(append(windows, w)...); err != nil {
		return sight{}, err
	}
	contents := snapshot{}
	if w.ID != "" {
		contents, err = r.contents(ctx, w.App, w.ID, "")
	}
	seen := blindSight(w, contents.Tree, "")
	seen.target.Role, seen.target.Name = "frame", w.Title
	return seen, err
}
