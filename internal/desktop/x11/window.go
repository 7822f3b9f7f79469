package x11

import (
	"fmt"
	"image"
	"slices"

	"github.com/jezek/xgb/xproto"

	"guard/internal/desktop"
)

// WindowAt is the window that input at the point would reach. A point in
// Frame but outside Bounds is on the window manager's decoration.
func (d *Display) WindowAt(point image.Point) (desktop.Window, error) {
	path, err := d.pathAt(point)
	if err != nil {
		return desktop.Window{}, err
	}
	return d.describe(path...)
}

// DropWindow is the window that a drag ending at the point would drop on: the
// topmost there, apart from the drag's own icon.
func (d *Display) DropWindow(point image.Point) (desktop.Window, error) {
	window, err := d.WindowAt(point)
	if err != nil || window.Kind != desktop.DragIcon {
		return window, err
	}
	tree, err := xproto.QueryTree(d.conn, d.root).Reply()
	if err != nil {
		return desktop.Window{}, fmt.Errorf("cannot list windows: %w", err)
	}
	for _, top := range slices.Backward(tree.Children) {
		if window, err := d.describe(top); err == nil && window.Kind != desktop.DragIcon && d.layer(window).Takes(point) {
			return window, nil
		}
	}
	return desktop.Window{}, nil
}

// Window describes the top-level window that holds the window id. It fails
// unless that window is showing.
func (d *Display) Window(id uint32) (desktop.Window, error) {
	path, err := d.pathTo(xproto.Window(id))
	if err != nil {
		return desktop.Window{}, err
	}
	return d.describe(path...)
}

// FocusWindow is the window that keys reach, unless a client has grabbed the keyboard.
func (d *Display) FocusWindow() (desktop.Window, error) { return d.FocusWindowOr(desktop.Window{}) }

// FocusWindowOr is FocusWindow for a caller that has just described a window, which is likely to be the one.
func (d *Display) FocusWindowOr(known desktop.Window) (desktop.Window, error) {
	path, err := d.focusPath()
	switch {
	case err != nil:
		return desktop.Window{}, err
	case slices.Contains(path, xproto.Window(known.ID)):
		return known, nil
	default:
		return d.describe(path...)
	}
}

// Overlays lists the showing windows that bypass the window manager, topmost first.
func (d *Display) Overlays() ([]desktop.Window, error) { return d.showing(true) }

// Clients lists the other showing windows, topmost first.
func (d *Display) Clients() ([]desktop.Window, error) { return d.showing(false) }

func (d *Display) showing(bypassingManager bool) ([]desktop.Window, error) {
	windows, err := d.viewable(func(attributes *xproto.GetWindowAttributesReply) bool {
		return (attributes.OverrideRedirect || !bypassingManager) && attributes.Class == xproto.WindowClassInputOutput
	})
	// Toolkits park tiny helper windows at or beyond the screen's corner.
	return slices.DeleteFunc(windows, func(w desktop.Window) bool {
		return w.Unmanaged != bypassingManager || w.Bounds.Max.X <= 2 || w.Bounds.Max.Y <= 2
	}), err
}

// viewable describes the wanted children of the root, topmost first.
func (d *Display) viewable(wanted func(*xproto.GetWindowAttributesReply) bool) ([]desktop.Window, error) {
	tree, err := xproto.QueryTree(d.conn, d.root).Reply()
	if err != nil {
		return nil, fmt.Errorf("cannot list windows: %w", err)
	}
	var windows []desktop.Window
	for i, cookie := range slices.Backward(askEach(d, tree.Children, d.askAttributes)) {
		if attributes, err := cookie.Reply(); err != nil || attributes.MapState != xproto.MapStateViewable || !wanted(attributes) {
			continue
		}
		if window, err := d.describe(tree.Children[i]); err == nil {
			windows = append(windows, window)
		}
	}
	return windows, nil
}
