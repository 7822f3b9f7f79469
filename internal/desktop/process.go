package desktop

import "image"

// Process owns the window that the step lands in.
func (s *scene) Process() int { return s.Window.PID }

// Picture shows the window or, for a dialog, its owner, which is still there after the step.
func (s *scene) Picture() (*image.RGBA, error) {
	w, owned := OwnerOf(s.desktop.display, s.Window)
	if !owned {
		w = s.Window
	}
	return s.desktop.display.Image(w.Visible)
}

// FocusedProcess owns the window that has the keyboard; 0 if none has.
func (d *Desktop) FocusedProcess() int {
	defer d.use()()
	w, _ := d.display.FocusWindow() // one that is closing counts as none
	return w.PID
}
