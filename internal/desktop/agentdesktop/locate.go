package agentdesktop

import (
	"context"
	"errors"
	"image"
	"slices"
	"strings"
)

// wholeDepth is the deepest that the program reads.
const wholeDepth = "50"

// reader makes guard's own reads, in the session of the command being judged.
type reader struct {
	program program
	judged  Command
}

type window struct {
	ID      string
	Title   string
	App     string `json:"app_name"`
	PID     int
	Bounds  box
	Focused bool `json:"is_focused"`
	// Minimized and Visible are nil when not known.
	Minimized, Visible *bool
}

func (w window) shows(point image.Point) bool {
	hidden := w.Minimized != nil && *w.Minimized || w.Visible != nil && !*w.Visible
	return !hidden && point.In(w.Bounds.rectangle())
}

func indexOf(windows []window, id string) int {
	return slices.IndexFunc(windows, func(w window) bool { return w.ID == id })
}

func indexOfFocused(windows []window) int {
	return slices.IndexFunc(windows, func(w window) bool { return w.Focused })
}

type snapshot struct {
	App       string
	Window    window
	Truncated bool
	Tree      *node
}

// command takes flags as names and values in turn, and leaves out those with no value.
func (r reader) command(name string, flags ...string) Command {
	c := Command{Name: name, Flags: map[string]string{}}
	flags = append(flags, "session", r.judged.Flags["session"], "agent-id", r.judged.Flags["agent-id"])
	for pair := range slices.Chunk(flags, 2) {
		if pair[1] != "" {
			c.Flags[pair[0]] = pair[1]
		}
	}
	return c
}

func (r reader) snapshot(ctx context.Context, flags ...string) (s snapshot, err error) {
	c := r.command("snapshot", flags...)
	c.Flags["include-bounds"] = ""
	if err = r.program.query(ctx, c, &s); err == nil && s.Tree == nil {
		err = errors.New("the real agent-desktop gave a snapshot with no tree")
	}
	return s, err
}

// contents reads a window or, if one is named, a surface. Its Tree is nil if the program says that it cannot.
func (r reader) contents(ctx context.Context, app, windowID, surface string) (snapshot, error) {
	s, err := r.snapshot(ctx, "app", app, "window-id", windowID, "surface", surface, "max-depth", wholeDepth)
	if _, declined := errors.AsType[*Failure](err); declined {
		return snapshot{}, nil
	}
	return s, err
}

// windowAndMenu reads a window, and the menu that its application has open. Either may be nil.
func (r reader) windowAndMenu(ctx context.Context, w window) (tree, menu *node, err error) {
	contents, err := r.contents(ctx, w.App, w.ID, "")
	if err != nil {
		return nil, nil, err
	}
	surface, err := r.contents(ctx, w.App, "", "menu")
	return contents.Tree, surface.Tree, err
}

// windows lists an application's windows, or with no name all, frontmost first.
func (r reader) windows(ctx context.Context, app string) (windows []window, err error) {
	err = r.program.query(ctx, r.command("list-windows", "app", app), &windows)
	return windows, err
}

// maxWindowsRead bounds the snapshots that one look takes.
const maxWindowsRead = 6

const menuTakesKey = "an open menu takes the key"

// locateRef reads an element, and then finds it in its application's windows
// and surfaces: the read itself has no ancestors, and names the application's
// main window, which need not be the element's.
func (r reader) locateRef(ctx context.Context, ref, snapshotID string) (seen finding, err error) {
	// "get" would give what the element was at the snapshot.
	live, err := r.snapshot(ctx, "root", ref, "snapshot", snapshotID, "max-depth", "1")
	if err != nil {
		return seen, err
	}
	windows, err := r.windows(ctx, live.App)
	if err != nil {
		return seen, err
	}
	main := live.Window
	main.App = live.App
	if i := indexOf(windows, main.ID); i >= 0 {
		main = windows[i]
	}
	bounds := live.Tree.Bounds.rectangle()
	windows = slices.DeleteFunc(windows, func(w window) bool {
		return w.ID == main.ID || !bounds.Overlaps(w.Bounds.rectangle())
	})
	windows = append([]window{main}, windows...)
	if err := refusePrompt(windows...); err != nil {
		return seen, err
	}
	matches, err := r.search(ctx, windows, live.Tree)
	switch {
	case err != nil:
		return seen, err
	case len(matches) == 0:
		seen = findingOf(main, []*node{live.Tree})
		seen.target.Blind = "the element was not found in its window, so its surroundings are not known"
	case slices.ContainsFunc(matches, func(m finding) bool { return m.setting() != matches[0].setting() }):
		seen = matches[0]
		seen.target.Blind = "several windows have such an element in the same place"
	default:
		seen = matches[0]
	}
	seen.focused = live.Tree.is("focused")
	return seen, nil
}

// search looks in the surfaces only if no window has the element.
func (r reader) search(ctx context.Context, windows []window, element *node) (matches []finding, err error) {
	identity := element.identity()
	in := func(w window, contents snapshot) {
		if path := contents.Tree.find(func(n *node) bool { return n.identity() == identity }); path != nil {
			match := findingOf(w, path)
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
func (r reader) locateFocus(ctx context.Context, app, windowID string) (finding, error) {
	windows, err := r.windows(ctx, app)
	if err != nil {
		return finding{}, err
	}
	focused := indexOfFocused(windows)
	i := focused
	if windowID != "" {
		i = indexOf(windows, windowID)
	} else if i < 0 && app != "" && len(windows) > 0 {
		i = 0
	}
	if i < 0 {
		return blindFinding(window{App: app}, nil, "no window was found to take the key"), refusePrompt(windows...)
	}
	w := windows[i]
	if err := refusePrompt(w); err != nil {
		return finding{}, err
	}
	tree, menu, err := r.windowAndMenu(ctx, w)
	if err != nil {
		return finding{}, err
	}
	if menu != nil {
		return blindFinding(w, menu, menuTakesKey), nil
	}
	path := tree.find(func(n *node) bool { return n.is("focused") })
	// A sheet takes the keys, though the control behind it may still count as focused.
	sheet := tree.find(func(n *node) bool { return n.Role == "sheet" })
	if sheet != nil && !slices.Contains(path, sheet[0]) {
		path = sheet
	}
	if path == nil {
		return blindFinding(w, tree, "no control says that it has the keyboard focus"), nil
	}
	seen := findingOf(w, path)
	seen.target.FocusUnsure = len(windows) > 1 && i != focused
	return seen, nil
}

// locatePoint is always blind: the program has no hit test, and does not list
// the Dock, the menu bar or menus. The likeliest control can still name a risk.
func (r reader) locatePoint(ctx context.Context, point image.Point) (finding, error) {
	const why = "the real program cannot say what is topmost at a point"
	windows, err := r.windows(ctx, "")
	if err != nil {
		return finding{}, err
	}
	windows = slices.DeleteFunc(windows, func(w window) bool { return !w.shows(point) })
	if err := refusePrompt(windows...); err != nil {
		return finding{}, err
	}
	seen := blindFinding(window{}, nil, why)
	if len(windows) > 0 {
		contents, menu, err := r.windowAndMenu(ctx, windows[0])
		if err != nil {
			return finding{}, err
		}
		seen = blindFinding(windows[0], contents, why)
		for _, tree := range []*node{contents, menu} {
			if path := tree.find(func(n *node) bool { return point.In(n.Bounds.rectangle()) }); path != nil {
				seen = findingOf(windows[0], path)
			}
		}
	}
	const mark = 12
	seen.target.Blind, seen.target.Bounds = why, image.Rectangle{Min: point, Max: point}.Inset(-mark)
	return seen, nil
}

// locateWindow finds the window that a command about windows or applications names.
func (r reader) locateWindow(ctx context.Context, app, windowID, title string) (finding, error) {
	windows, err := r.windows(ctx, app)
	if err != nil {
		return finding{}, err
	}
	windows = slices.DeleteFunc(windows, func(w window) bool {
		if app+windowID+title == "" {
			return !w.Focused
		}
		return windowID != "" && w.ID != windowID || !strings.Contains(strings.ToLower(w.Title), strings.ToLower(title))
	})
	w := window{App: app}
	if len(windows) > 0 {
		w = windows[0]
	}
	if err := refusePrompt(append(windows, w)...); err != nil {
		return finding{}, err
	}
	contents := snapshot{}
	if w.ID != "" {
		contents, err = r.contents(ctx, w.App, w.ID, "")
	}
	seen := blindFinding(w, contents.Tree, "")
	seen.target.Role, seen.target.Name = "frame", w.Title
	return seen, err
}
