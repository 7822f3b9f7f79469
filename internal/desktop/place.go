package desktop

import (
	"image"
	"slices"

	"guard/action"
	"guard/internal/desktop/x11"
	"guard/screenstate"
)

// place is where input would go, as far as X11 knows. Finding it needs no
// other client, so it can be checked under a server grab.
type place struct {
	// window is the application's window, also when one of its popups takes the input.
	window x11.Window
	// popups are the open menus that take the input, topmost first.
	popups []x11.Window
	// focus is the window that has the keyboard.
	focus uint32
	// diverted is set when a grab sends keys somewhere that cannot be seen.
	diverted bool
}

// receiver is the window that gets the events.
func (p place) receiver() x11.Window {
	if len(p.popups) > 0 {
		return p.popups[0]
	}
	return p.window
}

func (p place) identity() screenstate.Window {
	w := p.receiver()
	if p.diverted {
		return screenstate.Window{PID: w.PID}
	}
	return screenstate.Window{ID: w.ID, PID: w.PID, Bounds: w.Bounds, Title: p.window.Title}
}

// compare is the part of the check that every step gets. Titles tick and focus
// wanders while a program works, so they count only against an approval.
func (p place) compare(now place) error {
	before, after := p.identity(), now.identity()
	before.Title, after.Title = "", ""
	return screenstate.Compare(screenstate.State{Window: before}, screenstate.State{Window: after})
}

func (d *Desktop) locate(a action.Action) (place, error) {
	switch {
	case a.Op.Points():
		return d.locatePoint(a.At)
	case addressed(a.Op):
		return d.locateElement(addressOf(a))
	default:
		return d.locateKeyboard()
	}
}

func (d *Desktop) locatePoint(point image.Point) (place, error) {
	window, err := d.display.WindowAt(point)
	if err != nil {
		return place{}, err
	}
	if err := d.refuseCoveredMenu(window, point); err != nil {
		return place{}, err
	}
	focus, err := d.display.FocusWindowOr(window)
	if err != nil {
		return place{}, err
	}
	p := place{window: window, focus: focus.ID}
	if window.Kind != x11.Popup {
		return p, nil
	}
	if owner, ok := d.ownerOf(window); ok {
		p.window, p.popups = owner, []x11.Window{window}
	} else if focus.PID == window.PID && focus.ID != window.ID {
		p.window, p.popups = focus, []x11.Window{window}
	}
	return p, nil
}

// refuseCoveredMenu refuses a point where another program's window lies over an
// open menu. The menu's grab takes the click, and its toolkit may fire the hidden item.
func (d *Desktop) refuseCoveredMenu(top x11.Window, point image.Point) error {
	if _, pointerGrabbed, err := d.display.Grabs(); err != nil || !pointerGrabbed {
		return err
	}
	overlays, err := d.display.Overlays()
	if slices.ContainsFunc(overlays, func(w x11.Window) bool {
		hidden := w.Kind == x11.Popup && w.PID != top.PID && point.In(w.Visible)
		// What a window manager has under an application's menu is a row of tabs or a bar.
		return hidden && (top.Kind != x11.Popup || w.PID != d.display.ManagerPID())
	}) {
		return &screenstate.Change{Reason: action.WindowChanged, What: "another program's open menu is hidden under this point and would take the input; close it first"}
	}
	return err
}

// ownerOf passes over the parent menus of a submenu.
func (d *Desktop) ownerOf(w x11.Window) (x11.Window, bool) {
	const maxNesting = 16
	for range maxNesting {
		if w.Owner == 0 {
			break
		}
		owner, err := d.display.Window(w.Owner)
		if err != nil || owner.ID == 0 {
			break
		}
		if owner.Kind != x11.Popup {
			return owner, true
		}
		w = owner
	}
	return x11.Window{}, false
}

func (d *Desktop) locateKeyboard() (place, error) {
	window, err := d.display.FocusWindow()
	if err != nil {
		return place{}, err
	}
	p := place{window: window, focus: window.ID}
	// Chromium's menus take keys while grabbing only the pointer.
	keyboardGrabbed, pointerGrabbed, err := d.display.Grabs()
	if err != nil || !keyboardGrabbed && !pointerGrabbed {
		return p, err
	}
	overlays, err := d.display.Overlays()
	if err != nil {
		return place{}, err
	}
	p.popups = slices.DeleteFunc(overlays, func(w x11.Window) bool {
		return w.Kind != x11.Popup || w.PID != window.PID || w.ID == window.ID
	})
	p.diverted = keyboardGrabbed && len(p.popups) == 0
	return p, nil
}

// decoration names the part of the window manager's frame under the point.
func (d *Desktop) decoration(w x11.Window, point image.Point) action.Control {
	bar := image.Rect(w.Frame.Min.X, w.Frame.Min.Y, w.Frame.Max.X, w.Bounds.Min.Y)
	switch part, box := d.display.PartAt(w, point); part {
	case "":
	case x11.Caption:
		return action.Control{Role: "title bar", Bounds: bar}
	default:
		return action.Control{Role: "window decoration", Name: string(part), Bounds: box}
	}
	// Window managers put their buttons, each about as wide as the bar is high, at either end.
	const buttonRoom = 6
	middle := image.Rectangle{Min: bar.Min.Add(image.Pt(buttonRoom*bar.Dy(), 0)), Max: bar.Max.Sub(image.Pt(buttonRoom*bar.Dy(), 0))}
	if point.In(middle) {
		return action.Control{Role: "title bar", Bounds: bar}
	}
	return action.Control{Role: "window decoration"}
}
