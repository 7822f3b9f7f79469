package testdesk

import (
	"cmp"
	"context"
	"fmt"
	"image"
	"iter"
	"slices"
	"strings"
	"time"

	"github.com/godbus/dbus/v5"
)

// This reader is separate from guard's own, so that a fault in that one cannot hide itself.

// Control is a showing control, as its toolkit reports it.
type Control struct {
	desk *Desk
	Bus  string
	Path dbus.ObjectPath
}

type address struct {
	Bus  string
	Path dbus.ObjectPath
}

// Wanted describes a control.
type Wanted struct {
	// Window is part of the title of the control's top-level; empty for any.
	Window string
	Role   string
	// Name is part of the control's name; empty for any.
	Name string
	// Exactly makes Name the whole of it.
	Exactly bool
	// Beside, if set, is a control of the same application.
	Beside Control
}

// Find waits for a control to show.
func (d *Desk) Find(wanted Wanted) (Control, error) {
	var found Control
	var box image.Rectangle
	err := Await(fmt.Sprintf("a %s named %q in the window %q", wanted.Role, wanted.Name, wanted.Window), func() bool {
		var ok bool
		found, ok = d.Lookup(wanted)
		// A window that has just mapped may still be finding its place.
		previous := box
		if ok {
			box = found.Box()
		}
		return ok && box == previous
	})
	return found, err
}

// Lookup finds a control that is showing now.
func (d *Desk) Lookup(wanted Wanted) (Control, bool) {
	for _, app := range d.applications() {
		if wanted.Beside.Bus != "" && wanted.Beside.Bus != app.Bus {
			continue
		}
		for _, window := range app.children() {
			if !strings.Contains(window.Name(), wanted.Window) {
				continue
			}
			if found, ok := window.search(wanted); ok {
				return found, true
			}
		}
	}
	return Control{}, false
}

const registry, rootPath = "org.a11y.atspi.Registry", "/org/a11y/atspi/accessible/root"

// applications leaves out GNOME Shell, whose labels would be taken for a program's.
func (d *Desk) applications() []Control {
	all := Control{d, registry, rootPath}.children()
	return slices.DeleteFunc(all, func(app Control) bool { return d.IsGNOME() && app.Name() == "gnome-shell" })
}

const showing = 25

// Showing visits the showing controls of every application, each before its children.
func (d *Desk) Showing() iter.Seq[Control] {
	return func(yield func(Control) bool) {
		for _, app := range d.applications() {
			if !app.visitShowing(false, yield) {
				return
			}
		}
	}
}

func (c Control) visitShowing(inPage bool, yield func(Control) bool) bool {
	// Asking a spreadsheet for its cells would hang it.
	const tooMany = 3000
	var count int32
	c.call("org.freedesktop.DBus.Properties.Get", &count, "org.a11y.atspi.Accessible", "ChildCount")
	if count > tooMany {
		return true
	}
	for i := range count {
		var a address
		c.call("org.a11y.atspi.Accessible.GetChildAtIndex", &a, i)
		child := Control{c.desk, a.Bus, a.Path}
		switch {
		case a.Bus == "":
		case child.has(showing):
			if !yield(child) || !child.visitShowing(inPage || child.Role() == "document web", yield) {
				return false
			}
		case inPage && child.Role() != "table row": // it may be empty or scrolled away, while what overflows it shows
			if !child.visitShowing(inPage, yield) {
				return false
			}
		}
	}
	return true
}

func (c Control) search(wanted Wanted) (Control, bool) {
	if !c.has(showing) {
		return Control{}, false
	}
	var role string
	c.call("org.a11y.atspi.Accessible.GetRoleName", &role)
	// Toolkits and versions spell some roles differently.
	role = cmp.Or(map[string]string{"button": "push button", "statusbar": "status bar"}[role], role)
	if role == wanted.Role && strings.Contains(c.Name(), wanted.Name) && (!wanted.Exactly || c.Name() == wanted.Name) {
		return c, true
	}
	for _, child := range c.children() {
		if found, ok := child.search(wanted); ok {
			return found, true
		}
	}
	return Control{}, false
}

// call leaves the result alone on an error, as for a control that has gone.
func (c Control) call(method string, result any, args ...any) {
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Second)
	defer cancel()
	_ = c.desk.accessibility.Object(c.Bus, c.Path).CallWithContext(ctx, method, 0, args...).Store(result)
}

func (c Control) children() []Control {
	var addresses []address
	c.call("org.a11y.atspi.Accessible.GetChildren", &addresses)
	children := make([]Control, len(addresses))
	for i, a := range addresses {
		children[i] = Control{c.desk, a.Bus, a.Path}
	}
	return children
}

func (c Control) has(state int) bool {
	var states []uint32
	c.call("org.a11y.atspi.Accessible.GetState", &states)
	return len(states) > 0 && states[0]&(1<<state) != 0
}

// Focused reports whether the control has the keyboard.
func (c Control) Focused() bool {
	const focused = 12
	return c.has(focused)
}

// Sensitive reports whether the control takes input.
func (c Control) Sensitive() bool {
	const sensitive = 24
	return c.has(sensitive)
}

// Name is the control's label.
func (c Control) Name() (name string) {
	c.call("org.freedesktop.DBus.Properties.Get", &name, "org.a11y.atspi.Accessible", "Name")
	return name
}

// Text is what a field holds.
func (c Control) Text() (text string) {
	c.call("org.a11y.atspi.Text.GetText", &text, int32(0), int32(-1))
	return text
}

// Box is in the toolkit's screen coordinates or, on Wayland, the compositor's.
func (c Control) Box() image.Rectangle {
	if c.desk.IsGNOME() {
		if box, ok := c.onWayland(); ok {
			return box
		}
	}
	return c.extents(onScreen)
}

const onScreen, inWindow = 0, 1

func (c Control) extents(origin uint32) image.Rectangle {
	var box struct{ X, Y, Width, Height int32 }
	c.call("org.a11y.atspi.Component.GetExtents", &box, origin)
	return image.Rect(int(box.X), int(box.Y), int(box.X+box.Width), int(box.Y+box.Height))
}

// Centre is the middle of Box.
func (c Control) Centre() image.Point {
	box := c.Box()
	return box.Min.Add(box.Max).Div(2)
}

// InPlainTitleBar is true of a button in the bar that GTK 3 draws where no window manager does, which holds nothing else but the title.
func (c Control) InPlainTitleBar() bool {
	chain := c.ancestry()
	const fromBar = 2 // the button, a filler, the bar; then the window and the application
	if len(chain) != fromBar+3 || chain[fromBar].Role() != "panel" || slices.Index(chain[fromBar+1].children(), chain[fromBar]) != 0 {
		return false
	}
	return chain[fromBar].visitShowing(false, func(part Control) bool {
		return part.Role() == "filler" || part.Role() == "label" || slices.Contains([]string{"Minimize", "Maximize", "Restore", "Close"}, part.Name())
	})
}
