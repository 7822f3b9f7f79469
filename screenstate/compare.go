// Package screenstate decides whether the screen is still the one that a
// person approved. It compares three layers, any of which refuses: facts about
// the window and its controls, the window's pixels, and the whole screen's
// perceptual hash, which alone would miss 10.00 becoming 70.00.
//
// Start at State and Compare. Scale is the screen as an agent is sent it, and Pair reads states from saved files.
package screenstate

import (
	"bytes"
	"fmt"
	"image"
	"image/draw"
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

const (
	// noiseFloor covers Chromium's repaint noise of 2 levels; real changes
	// start to be missed at 28. No count of pixels is forgiven: 1 becoming l is five.
	noiseFloor = 8
	// caretMargin is small because 8 pixels were enough to hide a changed digit.
	caretMargin = 1
	// A caret is at least this many times as tall as it is wide.
	caretSlenderness = 5
	maxCaretWidth    = 6
)

func comparePixels(before, after State) error {
	if !slices.EqualFunc(before.Pixels, after.Pixels, func(a, b *image.RGBA) bool { return a.Rect == b.Rect }) {
		return &Change{action.WindowChanged, "the window or its owner moved or changed size"}
	}
	masks := slices.Concat(before.Transient, after.Transient)
	if !before.Caret.Empty() {
		masks = append(masks, before.Caret.Inset(-caretMargin))
	}
	var changed image.Rectangle
	for i := range before.Pixels {
		changed = changed.Union(difference(before.Pixels[i], after.Pixels[i], masks))
	}
	if changed.Empty() || isCaret(changed, before.Field) {
		return nil
	}
	return &Change{action.ScreenChanged, fmt.Sprintf("the window's pixels changed in the %s area at %d,%d",
		sizeText(changed.Size()), changed.Min.X, changed.Min.Y)}
}

// isCaret goes by shape, since Qt and Chromium do not say where their caret is.
func isCaret(changed, field image.Rectangle) bool {
	return changed.In(field) && changed.Dx() <= maxCaretWidth && changed.Dy() >= caretSlenderness*changed.Dx()
}

// difference is the smallest box around every unmasked pixel that differs.
func difference(a, b *image.RGBA, masks []image.Rectangle) image.Rectangle {
	var box image.Rectangle
	area := a.Rect
	for y := area.Min.Y; y < area.Max.Y; y++ {
		rowA := a.Pix[a.PixOffset(area.Min.X, y):][:4*area.Dx()]
		rowB := b.Pix[b.PixOffset(area.Min.X, y):][:4*area.Dx()]
		if bytes.Equal(rowA, rowB) {
			continue
		}
		for i := 0; i < len(rowA); i += 4 {
			if !differs(rowA[i], rowB[i]) && !differs(rowA[i+1], rowB[i+1]) && !differs(rowA[i+2], rowB[i+2]) {
				continue
			}
			point := image.Pt(area.Min.X+i/4, y)
			if !slices.ContainsFunc(masks, point.In) {
				box = box.Union(image.Rectangle{Min: point, Max: point.Add(image.Pt(1, 1))})
			}
		}
	}
	return box
}

func differs(a, b byte) bool { return max(a, b)-min(a, b) > noiseFloor }

// Copy gives an area of a picture in memory of its own, at the same coordinates.
func Copy(source image.Image, area image.Rectangle) *image.RGBA {
	return CopyTo(area.Min, source, area)
}

// CopyTo is Copy with the area's top left moved to corner.
func CopyTo(corner image.Point, source image.Image, area image.Rectangle) *image.RGBA {
	copied := image.NewRGBA(area.Sub(area.Min).Add(corner))
	draw.Draw(copied, copied.Rect, source, area.Min, draw.Src)
	return copied
}
