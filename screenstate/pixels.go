package screenstate

import (
	"bytes"
	"fmt"
	"image"
	"slices"

	"guard/action"
)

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
	return &Change{action.ScreenChanged, fmt.Sprintf("the window's pixels changed in the %dx%d area at %d,%d",
		changed.Dx(), changed.Dy(), changed.Min.X, changed.Min.Y)}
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
			if point := image.Pt(area.Min.X+i/4, y); !slices.ContainsFunc(masks, point.In) {
				box = box.Union(image.Rectangle{Min: point, Max: point.Add(image.Pt(1, 1))})
			}
		}
	}
	return box
}

func differs(a, b byte) bool { return max(a, b)-min(a, b) > noiseFloor }
