package x11

import (
	"image"
	"slices"
	"time"

	"guard/internal/desktop"
)

const (
	// focusPatience is how long the system has to hand the focus back.
	focusPatience = 2 * time.Second
	// fallbackPatience is how long the window manager has to choose the right window by itself.
	fallbackPatience = 300 * time.Millisecond
)

// borrowedFocus remembers who had the keyboard before the prompt. Its errors
// need no handling: the gate refuses if the focus ends up anywhere else.
type borrowedFocus struct {
	display *Display
	owner   desktop.Window
	// earlier is the windows from before the prompt.
	earlier []desktop.Window
	// frame is where the prompt was last seen with the focus.
	frame image.Rectangle
	// taken is set once a third window has had the focus.
	taken bool
}

func borrowFocus(displayName string) (desktop.BorrowedFocus, error) {
	display, err := Open(displayName)
	if err != nil {
		return nil, err
	}
	f := &borrowedFocus{display: display}
	f.owner, _ = display.FocusWindow()
	f.earlier, _ = display.Clients()
	return f, nil
}

// Watch looks once at who has the focus while the prompt is up.
func (f *borrowedFocus) Watch(presenterPID int) {
	switch holder, err := f.display.FocusWindow(); {
	case err != nil || holder.ID == f.owner.ID || !holder.TakesFocus():
	case holder.PID == presenterPID:
		f.frame = holder.Frame
	default:
		f.taken = true
	}
}

// GiveBack is for when the presenting process has ended. It asks for the focus
// only if it must, since that also raises the window.
func (f *borrowedFocus) GiveBack() {
	defer f.display.Close()
	within(focusPatience, f.frameIsGone)
	if f.taken || !f.owner.TakesFocus() || within(fallbackPatience, f.isBack) {
		return
	}
	holder, _ := f.display.FocusWindow()
	if holder.TakesFocus() && !f.isEarlier(holder) {
		return
	}
	if f.display.Activate(f.owner) == nil {
		within(focusPatience, f.isBack)
	}
}

// frameIsGone matters because the window manager's frame outlives the window.
func (f *borrowedFocus) frameIsGone() bool {
	windows, _ := f.display.Clients()
	return !slices.ContainsFunc(windows, func(w desktop.Window) bool { return w.Frame == f.frame && !f.isEarlier(w) })
}

func (f *borrowedFocus) isBack() bool {
	holder, err := f.display.FocusWindow()
	return err == nil && holder.ID == f.owner.ID
}

func (f *borrowedFocus) isEarlier(w desktop.Window) bool {
	return slices.ContainsFunc(f.earlier, func(earlier desktop.Window) bool { return earlier.ID == w.ID })
}

// within reports whether the condition came to hold in time.
func within(limit time.Duration, condition func() bool) bool {
	for giveUp := time.Now().Add(limit); !condition(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(giveUp) {
			return false
		}
	}
	return true
}
