package desktop

import (
	"image"
	"slices"
	"testing"

	"guard/action"
)

func TestThePixelsUnderAClickAreBound(t *testing.T) {
	drawn, declared := image.Rect(41, 64, 1745, 1200), image.Rect(41, 64, 893, 770)
	place := Place{Window: Window{Kind: Normal, Bounds: drawn, Frame: drawn, Visible: declared}}
	for at, want := range map[image.Point]image.Rectangle{{100, 170}: declared, {1700, 170}: drawn} {
		s := scene{desktop: &Desktop{}, action: action.Action{Op: action.Click, At: at}}
		if got := s.areas(place); !slices.Equal(got, []image.Rectangle{want}) {
			t.Errorf("a click at %v binds %v, want %v", at, got, want)
		}
	}
}

func TestOnlyARoundedCornerThatHidesNothingIsLeftOut(t *testing.T) {
	visible := image.Rect(100, 100, 500, 400)
	shadowed, menu := Window{Bounds: visible.Inset(-20), Visible: visible}, image.Rect(480, 50, 600, 200)
	s := scene{action: action.Action{Op: action.Click, At: image.Pt(110, 390)}}
	cuts := s.corners([]Window{{Bounds: menu, Visible: menu}, shadowed})
	for what, c := range map[string]struct {
		at      image.Point
		leftOut bool
	}{
		"the top left":          {image.Pt(100, 100), true},
		"the bottom right":      {image.Pt(499, 395), true},
		"inside the curve":      {image.Pt(105, 105), false},
		"under the menu":        {image.Pt(499, 100), false},
		"beside the click":      {image.Pt(100, 399), false},
		"a corner of no shadow": {menu.Min, false},
	} {
		if slices.ContainsFunc(cuts, c.at.In) != c.leftOut {
			t.Errorf("%s: left out should be %v", what, c.leftOut)
		}
	}
}
