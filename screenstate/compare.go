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
	// Ring is the reach of the focused control, in a toolkit whose focus ring goes
	// by itself. One ring-shaped difference inside it is taken for that.
	Ring image.Rectangle
	// Motion is left out, and so must be shown to the person.
	Motion Motion
	// Page is set where a web page's pictures may change.
	Page Page
	// Transient lists the tooltips and scroll bars, which come and go by
	// themselves. Give them only when Controls describes the window.
	Transient []image.Rectangle
	// Covered lists the places where nothing of the window shows: guard's indicators, and corners that are rounded off.
	Covered []image.Rectangle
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
	// Area holds the pixels that differ; it is empty if something else does.
	Area image.Rectangle
}

func (c *Change) Error() string { return c.What }

// Compare returns nil if the states are the same, and else a *Change.
func Compare(before, after State) error {
	switch {
	case before.Window.ID != after.Window.ID || before.Window.PID != after.Window.PID:
		return &Change{Reason: action.WindowChanged, What: "a different window would receive the input"}
	case before.Window.Bounds != after.Window.Bounds:
		return &Change{Reason: action.WindowChanged, What: "the window moved or changed size"}
	case before.Window.Title != after.Window.Title:
		return &Change{Reason: action.WindowChanged, What: "the window's title changed"}
	case before.Focus != after.Focus:
		return &Change{Reason: action.WindowChanged, What: "the keyboard focus moved to another window"}
	case before.Target != after.Target:
		return &Change{Reason: action.TargetChanged, What: "a different control would receive the input"}
	case !slices.Equal(before.Controls, after.Controls):
		return &Change{Reason: action.ScreenChanged, What: "the text or state of a control in the window changed"}
	}
	if err := comparePixels(before, after, noiseFloor); err != nil {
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
	// A focus ring is 2 pixels wide, and 4 at twice the scale.
	ringWidth, maxRingRadius = 5, 24
)

// Still is a stricter Compare, for two looks in quick succession: a slow pulse changes by a level or two.
func Still(before, after State) bool {
	before.Page = Page{}
	return Compare(before, after) == nil && comparePixels(before, after, 0) == nil
}

func comparePixels(before, after State, floor byte) error {
	if !sameAreas(before.Pixels, after.Pixels) {
		return &Change{Reason: action.WindowChanged, What: "the window or its owner moved or changed size"}
	}
	masks := slices.Concat(before.Transient, after.Transient, before.Covered, after.Covered, before.Motion.Boxes())
	if !before.Caret.Empty() {
		masks = append(masks, before.Caret.Inset(-caretMargin))
	}
	// changedIn is the smallest box round the unmasked pixels that differ, and that pass the test.
	changedIn := func(test func(image.Point) bool) (box image.Rectangle) {
		for i := range before.Pixels {
			eachDifference(before.Pixels[i], after.Pixels[i], floor, func(point image.Point) {
				if !point.In(box) && test(point) && !slices.ContainsFunc(masks, point.In) {
					box = box.Union(image.Rectangle{Min: point, Max: point.Add(image.Pt(1, 1))})
				}
			})
		}
		return box
	}
	changed := changedIn(func(image.Point) bool { return true })
	if !changed.Empty() && len(before.Page.Areas) > 0 && !isCaret(changed, before.Field) {
		masks = append(masks, before.Page.patches(before.Pixels[0], after.Pixels[0], masks, before.Motion)...)
		changed = changedIn(func(image.Point) bool { return true })
	}
	isRing := func() bool { return fitsRing(changed, before.Ring) && changedIn(insideRing(changed)).Empty() }
	if changed.Empty() || isCaret(changed, before.Field) || isRing() {
		return nil
	}
	what := fmt.Sprintf("the window's pixels changed in the %s area at %d,%d", sizeText(changed.Size()), changed.Min.X, changed.Min.Y)
	return &Change{Reason: action.ScreenChanged, What: what, Area: changed}
}

func sameAreas(a, b []*image.RGBA) bool {
	return slices.EqualFunc(a, b, func(a, b *image.RGBA) bool { return a.Rect == b.Rect })
}

// isCaret goes by shape, since Qt and Chromium do not say where their caret is.
func isCaret(changed, field image.Rectangle) bool {
	return changed.In(field) && changed.Dx() <= maxCaretWidth && changed.Dy() >= caretSlenderness*changed.Dx()
}

// fitsRing is false of a letter or an icon, which may be hollow too but is far smaller than its control.
func fitsRing(changed, reach image.Rectangle) bool {
	size := changed.Size()
	return changed.In(reach) && 3*size.X >= reach.Dx() && 3*size.Y >= reach.Dy() && min(size.X, size.Y) >= 4*ringWidth
}

// insideRing tests for what a ring with that box encloses. Its corners may be as round as a pill's.
func insideRing(box image.Rectangle) func(image.Point) bool {
	radius := min(box.Dx()/2, box.Dy()/2, maxRingRadius)
	core, hole := box.Inset(radius), radius-ringWidth
	return func(p image.Point) bool {
		x, y := max(core.Min.X-p.X, p.X+1-core.Max.X, 0), max(core.Min.Y-p.Y, p.Y+1-core.Max.Y, 0)
		return x*x+y*y < hole*hole
	}
}

// eachDifference visits the pixels that differ by more than floor in a channel.
func eachDifference(a, b *image.RGBA, floor byte, visit func(image.Point)) {
	differs := func(a, b byte) bool { return max(a, b)-min(a, b) > floor }
	area := a.Rect
	for y := area.Min.Y; y < area.Max.Y; y++ {
		rowA := a.Pix[a.PixOffset(area.Min.X, y):][:4*area.Dx()]
		rowB := b.Pix[b.PixOffset(area.Min.X, y):][:4*area.Dx()]
		if bytes.Equal(rowA, rowB) {
			continue
		}
		for i := 0; i < len(rowA); i += 4 {
			if differs(rowA[i], rowB[i]) || differs(rowA[i+1], rowB[i+1]) || differs(rowA[i+2], rowB[i+2]) {
				visit(image.Pt(area.Min.X+i/4, y))
			}
		}
	}
}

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
