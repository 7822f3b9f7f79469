package screenstate_test

import (
	"image"
	"image/draw"
	"slices"
	"testing"
	"time"

	"guard/screenstate"
)

func frame(marks ...image.Rectangle) []*image.RGBA {
	pixels := image.NewRGBA(image.Rect(0, 0, 800, 600))
	for _, mark := range marks {
		draw.Draw(pixels, mark, image.White, image.Point{}, draw.Src)
	}
	return []*image.RGBA{pixels}
}

// watched shows a watch a frame each 50 ms.
func watched(film func(n int) []image.Rectangle) *screenstate.Watch {
	w := &screenstate.Watch{Quiet: 350 * time.Millisecond}
	for n := range 40 {
		if w.See(frame(film(n)...), time.Unix(0, 0).Add(time.Duration(n)*50*time.Millisecond)) {
			break
		}
	}
	return w
}

func spinner(n int) []image.Rectangle {
	corners := []image.Point{{100, 100}, {110, 100}, {110, 110}, {100, 110}}
	return []image.Rectangle{image.Rect(0, 0, 6, 6).Add(corners[n%4])}
}

// ants go round 200,200 to 600,500, a step each 200 ms.
func ants(n int) (marks []image.Rectangle) {
	for along := n / 4 % 8; along < 396; along += 8 {
		marks = append(marks, image.Rect(200+along, 200, 204+along, 201), image.Rect(200+along, 500, 204+along, 501))
		if along < 296 {
			marks = append(marks, image.Rect(200, 200+along, 201, 204+along), image.Rect(600, 200+along, 601, 204+along))
		}
	}
	return marks
}

func TestOnlyWhatKeepsMovingIsLeftOut(t *testing.T) {
	digit, video := image.Rect(400, 350, 402, 352), image.Rect(300, 100, 600, 400)
	during := func(from, to int, box image.Rectangle) func(int) []image.Rectangle {
		return func(n int) []image.Rectangle {
			if n >= from && n < to && n%2 == 1 {
				return append(spinner(n), box)
			}
			return spinner(n)
		}
	}
	for name, c := range map[string]struct {
		film  func(int) []image.Rectangle
		kept  []image.Rectangle
		after []image.Rectangle
		same  bool
	}{
		"a spinner":                  {film: spinner, after: spinner(2), same: true},
		"a spinner that stops":       {film: spinner, same: true},
		"a change beside it":         {film: spinner, after: append(spinner(2), image.Rect(125, 105, 126, 106))},
		"a spinner that is kept":     {film: spinner, kept: []image.Rectangle{image.Rect(90, 90, 101, 101)}, after: spinner(2)},
		"what changed for a moment":  {film: during(1, 6, digit), after: append(spinner(2), digit)},
		"what changes all the while": {film: during(0, 99, digit), after: append(spinner(2), digit), same: true},
		"a video":                    {film: during(0, 99, video), after: append(spinner(2), video)},
		"marching ants":              {film: ants, after: ants(21), same: true},
		"a change within the ants":   {film: ants, after: append(ants(21), digit)},
	} {
		before := screenstate.State{Pixels: frame(c.film(0)...), Motion: watched(c.film).Motion(screenstate.Page{}, c.kept...)}
		if change := screenstate.Compare(before, screenstate.State{Pixels: frame(c.after...)}); (change == nil) != c.same {
			t.Errorf("%s: got %v, leaving out %v", name, change, before.Motion)
		}
	}
}

func TestAntsThatHaveGoneDoNotMarch(t *testing.T) {
	m := watched(ants).Motion(screenstate.Page{})
	if !m.Marches(frame(ants(0)...), frame(ants(4)...)) || m.Marches(frame(spinner(0)...), frame(spinner(1)...)) {
		t.Errorf("with %v", m)
	}
}

func TestOnlyARingsShapeOnTheFocusedControlIsForgiven(t *testing.T) {
	ring := func(box image.Rectangle) []image.Rectangle {
		a, b := box.Min, box.Max
		return []image.Rectangle{image.Rect(a.X, a.Y, b.X, a.Y+2), image.Rect(a.X, b.Y-2, b.X, b.Y), image.Rect(a.X, a.Y, a.X+2, b.Y), image.Rect(b.X-2, a.Y, b.X, b.Y)}
	}
	button := image.Rect(100, 100, 200, 134)
	for name, c := range map[string]struct {
		marks []image.Rectangle
		same  bool
	}{
		"a ring":            {ring(button), true},
		"on another":        {ring(button.Add(image.Pt(110, 0))), false},
		"and a dot within":  {append(ring(button), image.Rect(150, 120, 151, 121)), false},
		"a letter O":        {ring(image.Rect(140, 110, 152, 124)), false},
		"another colour":    {[]image.Rectangle{button}, false},
		"and a dot outside": {slices.Concat(ring(button), spinner(0), []image.Rectangle{image.Rect(300, 300, 301, 301)}), false},
	} {
		before := screenstate.State{Pixels: frame(c.marks...), Ring: button.Inset(-12)}
		if change := screenstate.Compare(before, screenstate.State{Pixels: frame()}); (change == nil) != c.same {
			t.Errorf("%s: got %v", name, change)
		}
	}
}
