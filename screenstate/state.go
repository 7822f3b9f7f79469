// Package screenstate decides whether the screen is still the one that a
// person approved. It compares three layers, any of which refuses: facts about
// the window and its controls, the window's pixels, and the whole screen's
// perceptual hash, which alone would miss 10.00 becoming 70.00.
package screenstate

import (
	"image"
	"slices"

	"guard/action"
)

// State is the screen at one moment. It lives in memory only.
type State struct {
	Window Window
	// Focus identifies the window that has the keyboard.
	Focus uint32
	// Target identifies the control that the action is aimed at.
	Target string
	// Controls describes each showing control: role, name, text and state.
	Controls []string
	// Pixels holds the target's window and then its owner, in screen coordinates.
	Pixels []*image.RGBA
	// Caret is the text caret's box, where it is known.
	Caret image.Rectangle
	// Field is the focused field, if its text and caret position are among
	// Controls. One caret-shaped difference inside it is taken for the blink.
	Field image.Rectangle
	// Transient lists the tooltips and scroll bars, which come and go by
	// themselves. Give them only when Controls describes the window.
	Transient []image.Rectangle
	// Screen is the Hash of the whole screen.
	Screen uint64
}

// Window is the identity of the window that input would reach.
type Window struct {
	ID     uint32
	PID    int
	Bounds image.Rectangle
	Title  string
}

// Change says what differs. It is the error of a check that refuses.
type Change struct {
	// Reason is WindowChanged, TargetChanged or ScreenChanged.
	Reason action.Reason
	// What quotes nothing from the screen.
	What string
}

func (c *Change) Error() string { return c.What }

// Compare returns nil if the states are the same, and else a *Change.
func Compare(before, after State) error {
	switch {
	case before.Window.ID != after.Window.ID || before.Window.PID != after.Window.PID:
		return &Change{action.WindowChanged, "a different window would receive the input"}
	case before.Window.Bounds != after.Window.Bounds:
		return &Change{action.WindowChanged, "the window moved or changed size"}
	case before.Window.Title != after.Window.Title:
		return &Change{action.WindowChanged, "the window's title changed"}
	case before.Focus != after.Focus:
		return &Change{action.WindowChanged, "the keyboard focus moved to another window"}
	case before.Target != after.Target:
		return &Change{action.TargetChanged, "a different control would receive the input"}
	case !slices.Equal(before.Controls, after.Controls):
		return &Change{action.ScreenChanged, "the text or state of a control in the window changed"}
	}
	if err := comparePixels(before, after); err != nil {
		return err
	}
	return compareHashes(before.Screen, after.Screen)
}
