package desktop

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"guard/action"
	"guard/risk"
)

// A rule or a mandate names a program. Where it is not certain which program
// gets the input, the target is blind, so that the step is never sent unasked.

// forwarders connect to the X server on behalf of programs elsewhere.
var forwarders = []string{"ssh", "sshd", "sshd-session", "socat"}

// programOf names a window's program by its process. Where that tells nothing,
// the name is only what the window claims, which lets a rule forbid it.
func (d *Desktop) programOf(w Window) (name string, claimed bool) {
	if w.Kind == NoWindow {
		return "", false
	}
	if name = ProgramName(w.PID); name != unknownProgram && !slices.Contains(forwarders, name) {
		return name, false
	}
	return cmp.Or(strings.ToLower(d.display.Class(w)[0]), name), true
}

// noteGuest names another program whose window, inside this one or as its popup, may get the input.
func (d *Desktop) noteGuest(seen *sight, q Query) error {
	t, receiver := &seen.Target, seen.receiver()
	// A host passes keys on to its guest, unless a field of its own has them.
	if receiver.Kind == NoWindow || q.Element != "" || q.Point == nil && t.Editable {
		return nil
	}
	guests, err := d.display.Guests(receiver, q.Point)
	if receiver.PID != seen.Window.PID {
		guests = slices.Insert(guests, 0, receiver.PID)
	}
	for _, pid := range slices.Backward(guests) {
		guest := ProgramName(pid)
		if guest == t.App {
			continue
		}
		why := fmt.Sprintf("a window of %s is inside one of %s, and either may get the input", guest, t.App)
		*t = action.Target{App: guest, Window: t.Window, Blind: why}
		if risk.IsBareTerminal(guest) {
			t.Role, t.Running = "terminal", unknownProgram
		}
		seen.Field = nil
		break
	}
	return err
}
