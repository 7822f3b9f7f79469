//go:build !darwin || cgo

package x11

import (
	"image"
	"slices"
	"strings"

	"github.com/jezek/xgb/shape"
	"github.com/jezek/xgb/xproto"

	"guard/confirm"
)

// Badge is a picture at the top of the first monitor. Input passes through it.
type Badge struct {
	conn    *Conn
	window  *window
	monitor image.Rectangle
}

// ShowBadge puts a picture, drawn at the display's scale, above every window.
func ShowBadge(conn *Conn, class string, draw func(scale float32) *image.RGBA) (*Badge, error) {
	b := &Badge{conn: conn, monitor: monitors(conn)[0]}
	place, err := surveyScreen(conn, confirm.Request{Outline: b.monitor})
	if err != nil {
		return nil, err
	}
	picture := draw(place.scale)
	corner := b.monitor.Min.Add(image.Pt((b.monitor.Dx()-picture.Rect.Dx())/2, 0))
	if b.window, err = newWindow(conn, class, picture, corner); err != nil {
		return nil, err
	}
	b.window.setShape(shape.SkInput, nil)
	// Without a type, a window that bypasses the window manager is taken for a menu.
	var atoms [2]xproto.Atom
	for i, name := range []string{"_NET_WM_WINDOW_TYPE", "_NET_WM_WINDOW_TYPE_NOTIFICATION"} {
		reply, err := xproto.InternAtom(conn.X, false, uint16(len(name)), name).Reply()
		if err != nil {
			return nil, err
		}
		atoms[i] = reply.Atom
	}
	value := order.AppendUint32(nil, uint32(atoms[1]))
	xproto.ChangeProperty(conn.X, xproto.PropModeReplace, b.window.id, atoms[0], xproto.AtomAtom, 32, 1, value)
	b.window.show()
	_, err = conn.Now(b.window.id)
	return b, err
}

// Displaced reports whether the badge is gone, out of place or under an
// application's window. Menus, prompts and screen lockers may lie over it.
func (b *Badge) Displaced() bool {
	w := b.window
	tree, err := xproto.QueryTree(w.x, w.root).Reply()
	if err != nil || w.visibleBounds(w.id) != w.bounds || monitors(b.conn)[0] != b.monitor {
		return true
	}
	return slices.ContainsFunc(tree.Children[slices.Index(tree.Children, w.id)+1:], func(above xproto.Window) bool {
		attributes, err := xproto.GetWindowAttributes(w.x, above).Reply()
		return err == nil && !attributes.OverrideRedirect && w.visibleBounds(above).Overlaps(w.bounds)
	})
}

// PromptIsUp reports whether any guard's card is on the display.
func PromptIsUp(conn *Conn) bool {
	tree, err := xproto.QueryTree(conn.X, conn.Screen.Root).Reply()
	if err != nil {
		return false
	}
	cookies := make([]xproto.GetPropertyCookie, len(tree.Children))
	for i, child := range tree.Children {
		cookies[i] = xproto.GetProperty(conn.X, false, child, xproto.AtomWmClass, xproto.AtomString, 0, 16)
	}
	return slices.ContainsFunc(cookies, func(cookie xproto.GetPropertyCookie) bool {
		class, err := cookie.Reply()
		return err == nil && strings.HasPrefix(string(class.Value), confirm.WindowClass+"\x00")
	})
}

// Remove takes the badge off the screen.
func (b *Badge) Remove() {
	w := b.window
	// xgb keeps the error of an unchecked request for ever, and another client may have destroyed the window.
	_ = xproto.DestroyWindowChecked(w.x, w.id).Check()
	xproto.FreeGC(w.x, w.pen)
	xproto.FreePixmap(w.x, w.picture)
}
