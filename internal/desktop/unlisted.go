package desktop

import (
	"context"
	"os"

	"guard/risk"
)

// enlistChooser makes Chromium's file chooser known to the tree, and reports whether the window is one.
// GTK describes it, but Chromium lists only its own windows, so it has to be made to announce itself.
// A note spares later steps, in whichever process, doing that again.
func (d *Desktop) enlistChooser(ctx context.Context, tree Tree, q Query) bool {
	if q.Window.Kind != Dialog || !risk.Browser.Has(ProgramName(q.Window.PID)) {
		return false
	}
	note := d.state + ".chooser"
	noted, _ := os.ReadFile(note) // there may be none
	if tree.Enlist(ctx, []string{string(noted)}) != "" {
		return true
	}
	listener, err := tree.Listen(ctx)
	if err != nil {
		return false
	}
	// The program has heard of the listener once it has answered anything.
	tree.Addresses(ctx, q)
	d.display.Refocus(q.Window, q.Focused)
	handle := tree.Enlist(ctx, listener.Close(ctx, repaintPatience, false))
	if handle != "" {
		_ = os.WriteFile(note, []byte(handle), 0o600) // the next step then finds it again
	}
	return handle != ""
}
