package x11

import (
	"fmt"
	"image"
	"slices"

	"github.com/jezek/xgb/xproto"
)

// Kind says what a window is for.
type Kind int

// The kinds.
const (
	// Root is the bare screen, where there is no window.
	Root Kind = iota
	Normal
	Dialog
	// Panel is a dock or a notification: it takes clicks but not the focus.
	Panel
	// Popup is a menu or list that bypasses the window manager.
	Popup
	Tooltip
	// DragIcon follows the pointer during a drag.
	DragIcon
)

// Window is an application's top-level window at one moment.
type Window struct {
	ID uint32
	// Top is the child of the root that holds the window: its frame, if it has one.
	Top  uint32
	Kind Kind
	// PID is the owning process according to the server; 0 for a remote client.
	PID   int
	Title string
	// Bounds is the client area, Frame adds the window manager's decoration,
	// and Visible leaves out a shadow that the client draws itself.
	Bounds, Frame, Visible image.Rectangle
	// Owner is the window that a dialog or menu belongs to, or 0.
	Owner uint32
	// unmanaged is set for a window that bypasses the window manager.
	unmanaged bool
}

// WindowAt is the window that input at the point would reach. A point in
// Frame but outside Bounds is on the window manager's decoration.
func (d *Display) WindowAt(point image.Point) (Window, error) {
	path, err := d.pathAt(point)
	if err != nil {
		return Window{}, err
	}
	return d.describe(path...)
}

// DropWindow is the window that a drag ending at the point would drop on: the
// topmost there, apart from the drag's own icon.
func (d *Display) DropWindow(point image.Point) (Window, error) {
	window, err := d.WindowAt(point)
	if err != nil || window.Kind != DragIcon {
		return window, err
	}
	tree, err := xproto.QueryTree(d.conn, d.root).Reply()
	if err != nil {
		return Window{}, fmt.Errorf("cannot list windows: %w", err)
	}
	for _, top := range slices.Backward(tree.Children) {
		if window, err := d.describe(top); err == nil && window.Kind != DragIcon && d.layer(window).takes(point) {
			return window, nil
		}
	}
	return Window{}, nil
}

// Window describes the top-level window that holds the window id. It fails
// unless that window is showing.
func (d *Display) Window(id uint32) (Window, error) {
	path, err := d.pathTo(xproto.Window(id))
	if err != nil {
		return Window{}, err
	}
	return d.describe(path...)
}

// FocusWindow is the window that keys reach, unless a client has grabbed the keyboard.
func (d *Display) FocusWindow() (Window, error) { return d.FocusWindowOr(Window{}) }

// FocusWindowOr is FocusWindow for a caller that has just described a window, which is likely to be the one.
func (d *Display) FocusWindowOr(known Window) (Window, error) {
	path, err := d.focusPath()
	switch {
	case err != nil:
		return Window{}, err
	case slices.Contains(path, xproto.Window(known.ID)):
		return known, nil
	default:
		return d.describe(path...)
	}
}

// FocusIsWithin reports whether the keyboard focus is on the window or on a child of it, where toolkits put it.
func (d *Display) FocusIsWithin(w Window) bool {
	reply, err := xproto.GetInputFocus(d.conn).Reply()
	if err != nil || w.ID == 0 {
		return false
	}
	if uint32(reply.Focus) == w.ID {
		return true
	}
	tree, err := xproto.QueryTree(d.conn, reply.Focus).Reply()
	return err == nil && uint32(tree.Parent) == w.ID
}

// Overlays lists the showing windows that bypass the window manager, topmost first.
func (d *Display) Overlays() ([]Window, error) { return d.showing(true) }

// Clients lists the other showing windows, topmost first.
func (d *Display) Clients() ([]Window, error) { return d.showing(false) }

func (d *Display) showing(bypassingManager bool) ([]Window, error) {
	windows, err := d.viewable(func(attributes *xproto.GetWindowAttributesReply) bool {
		return (attributes.OverrideRedirect || !bypassingManager) && attributes.Class == xproto.WindowClassInputOutput
	})
	// Toolkits park tiny helper windows at or beyond the screen's corner.
	return slices.DeleteFunc(windows, func(w Window) bool {
		return w.unmanaged != bypassingManager || w.Bounds.Max.X <= 2 || w.Bounds.Max.Y <= 2
	}), err
}

// viewable describes the wanted children of the root, topmost first.
func (d *Display) viewable(wanted func(*xproto.GetWindowAttributesReply) bool) ([]Window, error) {
	tree, err := xproto.QueryTree(d.conn, d.root).Reply()
	if err != nil {
		return nil, fmt.Errorf("cannot list windows: %w", err)
	}
	var windows []Window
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
