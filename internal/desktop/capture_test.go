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
