package skill

import (
	"cmp"
	"context"
	"reflect"
	"slices"
	"strconv"
	"time"

	"guard/internal/desktop"
	"guard/internal/desktop/agentdesktop"
	"guard/internal/safetext"
)

// The scripts look again straight after acting, so a snapshot waits for the effect.
const (
	reactionTime = 350 * time.Millisecond
	stillTime    = 150 * time.Millisecond
	settledAfter = 2 * time.Second
)

type snapshot struct {
	ID      string     `json:"snapshot_id"`
	App     string     `json:"app"`
	Window  windowInfo `json:"window"`
	Surface *surface   `json:"surface,omitempty"`
	Tree    *node      `json:"tree"`
}

type windowInfo struct {
	ID    string `json:"id"`
	Title string `json:"title"`
}

type surface struct {
	Type     string `json:"type"`
	WindowID string `json:"window_id"`
}

func windowID(w desktop.AppWindow) string { return "w-" + strconv.FormatUint(uint64(w.ID), 10) }

func (b *Own) snapshot(ctx context.Context, c agentdesktop.Command) (*snapshot, error) {
	if c.Has("root") && cmp.Or(c.Flags["surface"], "window") != "window" {
		return nil, fail("INVALID_ARGS", "--surface and --root exclude each other")
	}
	depth, err := strconv.Atoi(cmp.Or(c.Flags["max-depth"], "100"))
	if err != nil || depth < 0 {
		return nil, fail("INVALID_ARGS", "--max-depth needs a number that is not negative")
	}
	table, read := newRefTable(), func() (*snapshot, error) { return b.readWindow(ctx, c) }
	if c.Has("root") {
		var root refEntry
		if table, root, err = b.refs.find(c.Flags["root"], c.Flags["snapshot"]); err != nil {
			return nil, err
		}
		read = func() (*snapshot, error) { return b.readRegion(ctx, c, root) }
	}
	s, err := b.onceSettled(ctx, read)
	if err != nil {
		return nil, err
	}
	if s.Tree.cut(depth); c.Has("skeleton") {
		s.Tree.skeleton()
	}
	s.ID = table.id
	s.Tree.number(table)
	return s, b.refs.save(table)
}

// onceSettled reads until two readings agree, if it is the first to look since some input.
func (b *Own) onceSettled(ctx context.Context, read func() (*snapshot, error)) (*snapshot, error) {
	if b.refs.sinceLastSaved() < b.desktop.SinceInput() {
		return read()
	}
	started := time.Now()
	time.Sleep(reactionTime - b.desktop.SinceInput())
	s, err := read()
	for b.desktop.SinceInput() < settledAfter && time.Since(started) < settledAfter && ctx.Err() == nil {
		time.Sleep(stillTime)
		previous := s
		if s, err = read(); reflect.DeepEqual(s, previous) {
			break
		}
	}
	return s, err
}

func viewOf(c agentdesktop.Command) view {
	return view{interactiveOnly: c.Has("interactive-only"), compact: c.Has("compact"), withBounds: c.Has("include-bounds")}
}

func (b *Own) readRegion(ctx context.Context, c agentdesktop.Command, root refEntry) (*snapshot, error) {
	t, err := b.revive(ctx, root)
	if err != nil {
		return nil, err
	}
	windows, err := b.desktop.Windows("")
	main := outermost(t.window, windows)
	// A region may be asked for under a dialog's own id.
	if at := slices.IndexFunc(windows, func(w desktop.AppWindow) bool { return windowID(w) == c.Flags["window-id"] }); at >= 0 && outermost(windows[at], windows).ID == main.ID {
		main = windows[at]
	}
	tree := viewOf(c).convert(t.element, t.window)
	return &snapshot{App: main.App, Window: windowInfo{windowID(main), main.Title}, Tree: tree}, err
}

// scope finds the window that --app and --window-id name and, if there is
// one, the dialog on top of it.
func (b *Own) scope(c agentdesktop.Command) (main desktop.AppWindow, sheet *desktop.AppWindow, err error) {
	app, id := c.Flags["app"], c.Flags["window-id"]
	windows, err := b.desktop.Windows(app)
	if err != nil {
		return main, nil, err
	}
	at := slices.IndexFunc(windows, func(w desktop.AppWindow) bool { return windowID(w) == id || id == "" && (app != "" || w.Focused) })
	switch {
	case at < 0 && id == "" && app != "":
		return main, nil, fail("APP_NOT_FOUND", "no window on the screen belongs to %s", safetext.Quote(app, 80))
	case at < 0:
		return main, nil, fail("WINDOW_NOT_FOUND", "that window is not on the screen")
	case id == "":
		main = outermost(windows[at], windows)
	default:
		main = windows[at]
	}
	for _, w := range windows {
		if w.ID == main.ID {
			break // the rest lie beneath it
		}
		if outermost(w, windows).ID == outermost(main, windows).ID {
			return main, &w, nil
		}
	}
	return main, nil, nil
}

// outermost follows a dialog to the window that it belongs to.
func outermost(w desktop.AppWindow, windows []desktop.AppWindow) desktop.AppWindow {
	for range windows {
		at := slices.IndexFunc(windows, func(owner desktop.AppWindow) bool { return owner.ID == w.Owner })
		if at < 0 {
			break
		}
		w = windows[at]
	}
	return w
}

func (b *Own) readWindow(ctx context.Context, c agentdesktop.Command) (*snapshot, error) {
	main, sheet, err := b.scope(c)
	if err != nil {
		return nil, err
	}
	v, front := viewOf(c), *cmp.Or(sheet, &main)
	// The scripts act on the first surface that they meet, so the topmost goes first.
	var surfaces []*node
	menus, err := b.desktop.Menus(ctx, front)
	if err != nil {
		return nil, err
	}
	if len(menus) > 0 {
		surfaces = append(surfaces, &node{Role: "menu", Children: v.convertAll(desktop.MenuEntries(menus), front)})
	}
	if sheet != nil {
		n, err := b.readTree(ctx, v, *sheet)
		if err != nil {
			return nil, err
		}
		n.Role = "sheet"
		surfaces = append(surfaces, n)
	}
	s := &snapshot{App: main.App, Window: windowInfo{windowID(main), main.Title}}
	wanted := cmp.Or(c.Flags["surface"], "window")
	if wanted == "window" || wanted == "menubar" || wanted == "focused" && len(surfaces) == 0 {
		if s.Tree, err = b.readTree(ctx, v, main); err != nil {
			return nil, err
		}
		s.Tree.Role, s.Tree.Children = "window", append(surfaces, s.Tree.Children...)
		if wanted != "menubar" {
			return s, nil
		}
		surfaces = s.Tree.Children
	}
	at := slices.IndexFunc(surfaces, func(n *node) bool {
		return n.Role == wanted || wanted == "focused" || wanted == "alert" && n.Role == "sheet"
	})
	if at < 0 {
		return nil, fail("ELEMENT_NOT_FOUND", "the window has no %s open", safetext.Quote(wanted, 40))
	}
	s.Tree, s.Surface = surfaces[at], &surface{surfaces[at].Role, s.Window.ID}
	return s, nil
}

func (b *Own) readTree(ctx context.Context, v view, w desktop.AppWindow) (*node, error) {
	tree, err := b.desktop.Tree(ctx, w, "")
	if err == nil && tree == nil {
		err = fail("ACTION_NOT_SUPPORTED", "%s has no accessibility tree; `guard doctor` says how to turn one on", safetext.Quote(w.App, 80))
	}
	if err != nil {
		return nil, err
	}
	return v.convert(tree, w), nil
}
