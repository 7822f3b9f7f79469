package screenstate

import (
	"cmp"
	"image"
	"maps"
	"slices"
	"time"
)

// Motion is what was seen to keep moving before a person was asked. Its pixels are not compared.
type Motion struct {
	// Spots are small, as a spinner or a pulsing button is.
	Spots []image.Rectangle
	// Lines follow a large, thin shape, such as the marching ants round a selection.
	Lines []image.Rectangle
	// Scenes are of any size, as a video is, and far from the target in a web page.
	Scenes []image.Rectangle
}

// Boxes lists all that is left out.
func (m Motion) Boxes() []image.Rectangle { return slices.Concat(m.Spots, m.Lines, m.Scenes) }

const (
	// cellSide is the grain of a watch. Single pixels do not do: no two turns of a spinner touch the same ones.
	cellSide = 4
	// cellReach joins the dots of a spinner, and the dashes of a line.
	cellReach = 2
	// largestSpot is an area, and thickestLine the mean width of a line's boxes.
	largestSpot  = 160 * 160
	thickestLine = 32
	// At most one part in leftOutShare of the windows is left out.
	leftOutShare = 4
)

// Watch tells what keeps moving from what changes once, over frames of the same windows.
type Watch struct {
	// Quiet is the longest pause in a motion, and the longest fade that is none.
	Quiet time.Duration

	frame               []*image.RGBA
	cells               map[image.Point]period
	seen, changed, grew time.Time
}

// period is when something was first and last seen to change.
type period struct{ first, last time.Time }

// See takes the next frame, and reports whether more would tell nothing new.
func (w *Watch) See(frame []*image.RGBA, at time.Time) (done bool) {
	if w.cells == nil || !sameAreas(w.frame, frame) {
		w.frame, w.cells, w.changed, w.grew = frame, map[image.Point]period{}, at, at
	}
	for i := range frame {
		last := image.Pt(-1, -1)
		eachDifference(w.frame[i], frame[i], 0, func(point image.Point) {
			cell := point.Div(cellSide)
			if cell == last {
				return
			}
			last = cell
			s, known := w.cells[cell]
			if !known {
				s.first, w.grew = at, at
			}
			if !s.last.Equal(at) {
				s.last, w.changed = at, at
				w.cells[cell] = s
			}
		})
	}
	w.frame, w.seen = frame, at
	return at.Sub(w.changed) > w.Quiet || w.changed.Sub(w.grew) > w.Quiet
}

// Motion gives what may be left out: nothing that touches one of kept, and nothing large but far away in a page.
func (w *Watch) Motion(page Page, kept ...image.Rectangle) (m Motion) {
	var moving []image.Rectangle
	for left := maps.Clone(w.cells); len(left) > 0; {
		cells, when := takeShape(left)
		var box image.Rectangle
		for _, cell := range cells {
			box = box.Union(around(cell))
		}
		if when.last.Sub(when.first) <= w.Quiet || w.seen.Sub(when.last) > w.Quiet {
			continue
		}
		moving = append(moving, box)
		if area(box) <= largestSpot {
			m.Spots = append(m.Spots, box)
		} else if shown := page.clip(box); box.In(shown.Inset(-2*cellSide)) && page.isFar(shown) {
			m.Scenes = append(m.Scenes, shown)
		} else if lines := strips(cells); area(lines...) <= min(thickestLine*2*(box.Dx()+box.Dy()), area(box)/2) {
			m.Lines = append(m.Lines, lines...)
		}
	}
	touches := func(box image.Rectangle) bool { return slices.ContainsFunc(kept, box.Overlaps) }
	whole := slices.DeleteFunc(page.scenes(moving), touches)
	dropped := func(box image.Rectangle) bool {
		return touches(box) || slices.ContainsFunc(whole, func(scene image.Rectangle) bool { return box.In(scene.Inset(-2 * cellSide)) })
	}
	m.Spots, m.Lines = slices.DeleteFunc(m.Spots, dropped), slices.DeleteFunc(m.Lines, touches)
	m.Scenes = append(slices.DeleteFunc(m.Scenes, dropped), whole...)
	var watched int
	for _, window := range w.frame {
		watched += area(window.Rect)
	}
	if leftOutShare*(area(m.Spots...)+area(m.Lines...)) > watched {
		return Motion{Scenes: m.Scenes}
	}
	return m
}

// takeShape removes any one cell, and all that are joined to it.
func takeShape(from map[image.Point]period) (cells []image.Point, when period) {
	take := func(cell image.Point) {
		s, ok := from[cell]
		if !ok {
			return
		}
		if len(cells) == 0 || s.first.Before(when.first) {
			when.first = s.first
		}
		if s.last.After(when.last) {
			when.last = s.last
		}
		cells = append(cells, cell)
		delete(from, cell)
	}
	for cell := range from {
		take(cell)
		break
	}
	for i := 0; i < len(cells); i++ {
		for y := -cellReach; y <= cellReach; y++ {
			for x := -cellReach; x <= cellReach; x++ {
				take(cells[i].Add(image.Pt(x, y)))
			}
		}
	}
	return cells, when
}

// around is a cell's pixels, with a margin of one cell.
func around(cell image.Point) image.Rectangle {
	return image.Rectangle{Min: cell.Mul(cellSide), Max: cell.Add(image.Pt(1, 1)).Mul(cellSide)}.Inset(-cellSide)
}

// strips covers cells with few boxes: it joins them along rows, and then equal runs down columns.
func strips(cells []image.Point) (boxes []image.Rectangle) {
	slices.SortFunc(cells, func(a, b image.Point) int { return cmp.Or(a.Y-b.Y, a.X-b.X) })
	var runs []image.Rectangle
	for _, cell := range cells {
		box, last := around(cell), len(runs)-1
		if last >= 0 && runs[last].Min.Y == box.Min.Y && runs[last].Overlaps(box) {
			runs[last] = runs[last].Union(box)
		} else {
			runs = append(runs, box)
		}
	}
	slices.SortStableFunc(runs, func(a, b image.Rectangle) int { return cmp.Or(a.Min.X-b.Min.X, a.Max.X-b.Max.X) })
	for _, run := range runs {
		last := len(boxes) - 1
		if last >= 0 && boxes[last].Min.X == run.Min.X && boxes[last].Max.X == run.Max.X && boxes[last].Overlaps(run) {
			boxes[last] = boxes[last].Union(run)
		} else {
			boxes = append(boxes, run)
		}
	}
	return boxes
}

func area(boxes ...image.Rectangle) (sum int) {
	for _, box := range boxes {
		sum += box.Dx() * box.Dy()
	}
	return sum
}

// Marches reports whether anything moved on the lines between two frames. Ants that have gone are a selection that has.
func (m Motion) Marches(before, after []*image.RGBA) (moved bool) {
	for i := 0; i < len(before) && sameAreas(before, after); i++ {
		eachDifference(before[i], after[i], noiseFloor, func(point image.Point) { moved = moved || slices.ContainsFunc(m.Lines, point.In) })
	}
	return moved
}
