//go:build cgo && portable && !darwin

package card

import (
	"image"
	"slices"
	"time"

	"guard/internal/desktop/x11"
)

// fallbackPatience is how long the window manager has to choose the right window by itself.
const fallbackPatience = 300 * time.Millisecond

// borrowedFocus remembers who had the keyboard before the prompt. Its errors
// need no handling: the gate refuses if the focus ends up anywhere else.
type borrowedFocus struct {
	display *x11.Display
	owner   x11.Window
	// earlier is the windows from before the prompt.
	earlier []x11.Window
	// frame is where the prompt was last seen with the focus.
	frame image.Rectangle
	// taken is set once a third window has had the focus.
	taken bool
}

func borrowFocus(displayName string) (*borrowedFocus, error) {
	display, err := x11.Open(displayName)
	if err != nil {
		return nil, err
	}
	f := &borrowedFocus{display: display}
	f.owner, _ = display.FocusWindow()
	f.earlier, _ = display.Clients()
	return f, nil
}

// watch looks once at who has the focus while the prompt is up.
func (f *borrowedFocus) watch(presenterPID int) {
	switch holder, err := f.display.FocusWindow(); {
	case err != nil || holder.ID == f.owner.ID || !isApplication(holder):
	case holder.PID == presenterPID:
		f.frame = holder.Frame
	default:
		f.taken = true
	}
}

// giveBack is for when the presenting process has ended. It asks for the focus
// only if it must, since that also raises the window.
func (f *borrowedFocus) giveBack() {
	defer f.display.Close()
	within(focusPatience, f.frameIsGone)
	if f.taken || !isApplication(f.owner) || within(fallbackPatience, f.isBack) {
		return
	}
	holder, _ := f.display.FocusWindow()
	if isApplication(holder) && !f.isEarlier(holder) {
		return
	}
	if f.display.Activate(f.owner) == nil {
		within(focusPatience, f.isBack)
	}
}

// frameIsGone matters because the window manager's frame outlives the window.
func (f *borrowedFocus) frameIsGone() bool {
	windows, _ := f.display.Clients()
	return !slices.ContainsFunc(windows, func(w x11.Window) bool { return w.Frame == f.frame && !f.isEarlier(w) })
}

func (f *borrowedFocus) isBack() bool {
	holder, err := f.display.FocusWindow()
	return err == nil && holder.ID == f.owner.ID
}

func (f *borrowedFocus) isEarlier(w x11.Window) bool {
	return slices.ContainsFunc(f.earlier, func(earlier x11.Window) bool { return earlier.ID == w.ID })
}

func isApplication(w x11.Window) bool { return w.Kind == x11.Normal || w.Kind == x11.Dialog }
