package screenstate_test

import (
	"encoding/json"
	"errors"
	"flag"
	"image"
	"image/color"
	"image/draw"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"guard/action"
	"guard/screenstate"
)

// Harmless pairs that saved pixels cannot tell from harmful ones. Live, guard
// puts the pointer back and waits, which undoes the hovers.
var harmlessButRefused = []string{
	"same-focus-ring-gtk", "same-focus-ring-web", "same-hover-left-other-gtk", "same-hover-other-web",
	"same-hover-target-gtk", "same-hover-target-qt", "same-hover-target-web",
	"same-overlay-scrollbar", "same-timestamp-in-window",
	// This one has a second window, which moves the screen's hash by 12.
	"same-window-lost-focus-gtk",
}

func TestRealPairs(t *testing.T) {
	cases, err := filepath.Glob("../testdata/screens/*/case.json")
	if err != nil || len(cases) != 36 {
		t.Fatalf("found %d pairs: %v", len(cases), err)
	}
	for _, path := range cases {
		dir := filepath.Dir(path)
		t.Run(filepath.Base(dir), func(t *testing.T) {
			var c struct {
				Expect, Why           string
				Window, Caret, Target [4]int
			}
			data, err := os.ReadFile(path)
			if err := errors.Join(err, json.Unmarshal(data, &c)); err != nil {
				t.Fatal(err)
			}
			before, after, err := screenstate.Pair{
				Before: dir + "/before.png", After: dir + "/after.png", Facts: dir + "/facts.json", Window: box(c.Window), Caret: box(c.Caret),
			}.Load()
			if err != nil {
				t.Fatal(err)
			}
			wantChange := c.Expect == "changed" || slices.Contains(harmlessButRefused, filepath.Base(dir))
			if change := screenstate.Compare(before, after); (change != nil) != wantChange {
				t.Errorf("%s: got %v", c.Why, change)
			}
			before.Field, before.Ring = box(c.Window), box(c.Target).Inset(-18)
			if c.Expect == "changed" && screenstate.Compare(before, after) == nil {
				t.Errorf("%s: it passes for a caret or a focus ring", c.Why)
			}
		})
	}
}

func box(b [4]int) image.Rectangle { return image.Rect(b[0], b[1], b[0]+b[2], b[1]+b[3]) }

var window = image.Rect(100, 50, 160, 90)

func painted(marks ...image.Rectangle) screenstate.State {
	pixels := image.NewRGBA(window)
	for _, mark := range marks {
		draw.Draw(pixels, mark, image.White, image.Point{}, draw.Src)
	}
	return screenstate.State{Pixels: []*image.RGBA{pixels}}
}

func TestAnyPixelPastTheNoiseFloorRefuses(t *testing.T) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		t.Fatal(err)
	}
	rapid.Check(t, func(t *rapid.T) {
		x, y := rapid.IntRange(100, 159).Draw(t, "x"), rapid.IntRange(50, 89).Draw(t, "y")
		var channels [3]uint8
		level := rapid.Uint8().Draw(t, "level")
		channels[rapid.IntRange(0, 2).Draw(t, "channel")] = level
		before, after := painted(), painted()
		before.Caret = image.Rect(120, 60, 121, 77)
		after.Pixels[0].SetRGBA(x, y, color.RGBA{channels[0], channels[1], channels[2], 0})
		masked := x >= 119 && x < 122 && y >= 59 && y < 78
		if change := screenstate.Compare(before, after); (change != nil) != (level > 8 && !masked) {
			t.Fatalf("got %v", change)
		}
	})
}

func TestOnlyACaretsShapeInTheFocusedFieldIsForgiven(t *testing.T) {
	caret := image.Rect(120, 60, 121, 77)
	for name, c := range map[string]struct {
		marks []image.Rectangle
		same  bool
	}{
		"a caret":           {[]image.Rectangle{caret}, true},
		"outside the field": {[]image.Rectangle{caret.Add(image.Pt(35, 0))}, false},
		"two bars":          {[]image.Rectangle{caret, caret.Add(image.Pt(9, 0))}, false},
		"a full stop":       {[]image.Rectangle{image.Rect(120, 74, 122, 76)}, false},
	} {
		before := painted()
		before.Field = image.Rect(105, 55, 150, 85)
		if change := screenstate.Compare(before, painted(c.marks...)); (change == nil) != c.same {
			t.Errorf("%s: got %v", name, change)
		}
	}
}

func TestEachLayerRefusesAloneWithItsReason(t *testing.T) {
	for name, c := range map[string]struct {
		after  screenstate.State
		reason action.Reason
	}{
		"id":       {screenstate.State{Window: screenstate.Window{ID: 1}}, action.WindowChanged},
		"process":  {screenstate.State{Window: screenstate.Window{PID: 1}}, action.WindowChanged},
		"bounds":   {screenstate.State{Window: screenstate.Window{Bounds: window}}, action.WindowChanged},
		"title":    {screenstate.State{Window: screenstate.Window{Title: "x"}}, action.WindowChanged},
		"focus":    {screenstate.State{Focus: 1}, action.WindowChanged},
		"owner":    {painted(), action.WindowChanged},
		"target":   {screenstate.State{Target: "x"}, action.TargetChanged},
		"controls": {screenstate.State{Controls: []string{"x"}}, action.ScreenChanged},
		"hash":     {screenstate.State{Screen: 1<<11 - 1}, action.ScreenChanged},
	} {
		if change, ok := errors.AsType[*screenstate.Change](screenstate.Compare(screenstate.State{}, c.after)); !ok || change.Reason != c.reason {
			t.Errorf("%s: got %v", name, change)
		}
	}
}

func TestTheHashSeesAChangeAwayFromTheWindow(t *testing.T) {
	before, after, err := screenstate.Pair{
		Before: "../testdata/screens/same-nothing/before.png", After: "../testdata/screens/changed-selected-row/before.png",
		Window: image.Rect(0, 0, 20, 20),
	}.Load()
	if err != nil {
		t.Fatal(err)
	}
	if screenstate.Compare(before, after) == nil {
		t.Error("another screen passed")
	}
	if after.Screen = before.Screen; screenstate.Compare(before, after) != nil {
		t.Error("the corner differs too, so this does not test the hash")
	}
}
