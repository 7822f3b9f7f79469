package atspi

import (
	"fmt"
	"image"
	"testing"

	"guard/action"
	"guard/internal/desktop"
)

func TestParseBinding(t *testing.T) {
	for _, c := range []struct {
		binding string
		showing bool
		want    string
	}{
		{"<Alt>d", true, "[alt+d]"},
		{"t;<Alt>e:t;<Primary>x", true, "[t ctrl+x]"},
		{"t;<Alt>e:t;<Primary><Shift>Delete", false, "[ctrl+shift+Delete]"},
		{"v;;", false, "[]"},
		{"Ctrl+Shift+Z", false, "[ctrl+shift+z]"},
		{"<VoidSymbol>", true, "[]"},
	} {
		if got := fmt.Sprint(parseBinding(c.binding, c.showing)); got != c.want {
			t.Errorf("%q: got %s, want %s", c.binding, got, c.want)
		}
	}
}

func FuzzParseBinding(f *testing.F) {
	f.Add("t;<Alt>e:t;<Primary>x", true)
	f.Add(";;", false)
	f.Fuzz(func(t *testing.T, binding string, showing bool) {
		for _, chord := range parseBinding(binding, showing) {
			if err := (action.Action{Op: action.Key, Chord: chord}).Validate(); err != nil {
				t.Fatalf("%q gave %q: %v", binding, chord, err)
			}
		}
	})
}

func TestProjectRefusesAWindowOfAnotherSize(t *testing.T) {
	area := image.Rect(600, 400, 1000, 700)
	w := desktop.Window{Bounds: area, Frame: area, Visible: area}
	if p, ok := project(image.Rect(0, 0, 195, 145), w); !ok || p.toScreen(image.Rect(10, 10, 20, 20)) != image.Rect(625, 425, 645, 445) {
		t.Errorf("a scaled, bordered, window-relative box gave %+v, %v", p, ok)
	}
	if p, ok := project(image.Rect(600, 400, 1000, 600), w); ok {
		t.Errorf("a shorter box gave %+v", p)
	}
}
