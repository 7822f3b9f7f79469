package screenstate

import (
	"image"
	"slices"
)

// Page is the layout of a web page whose text is among a State's Controls. Far from the target, its pictures may change.
//
// The tree may lack some text, such as a canvas's. So a change is forgiven by its shape, which must be one that no letter has.
type Page struct {
	// Areas are where pages show. With none, nothing is forgiven.
	Areas []image.Rectangle
	// Near surrounds the target, and Words has the places of text and of fields.
	Near, Words []image.Rectangle
	// Pictures are images and videos.
	Pictures, Canvases []image.Rectangle
}

const (
	// Reach is how far from the target is still near.
	Reach = 100
	// A letter under 150 pixels high has no stroke as thick as patchSide.
	patchSide = 24
	// A dot, such as those under a carousel, is at least dotSide wide and high.
	dotSide = 6
	// A picture that takes more than one part in subjectShare of its page is what the page is about.
	subjectShare = 2
)

// isFar reports whether all of a box is in a page, and none of it near the target.
func (p Page) isFar(box image.Rectangle) bool {
	return slices.ContainsFunc(p.Areas, box.In) && !slices.ContainsFunc(p.Near, box.Overlaps)
}

// clip gives the part of a box that shows.
func (p Page) clip(box image.Rectangle) image.Rectangle {
	if i := slices.IndexFunc(p.Areas, box.Overlaps); i >= 0 {
		return box.Intersect(p.Areas[i])
	}
	return image.Rectangle{}
}

// FarPictures lists the pictures that may be replaced.
func (p Page) FarPictures() (far []image.Rectangle) {
	for _, picture := range p.Pictures {
		if box := p.clip(picture); min(box.Dx(), box.Dy()) >= patchSide && p.isFar(box) && subjectShare*area(box) <= area(p.Areas...) {
			far = append(far, box)
		}
	}
	return far
}

// patches gives the boxes of the differences that are forgiven.
func (p Page) patches(before, after *image.RGBA, masks []image.Rectangle, motion Motion) (boxes []image.Rectangle) {
	// A canvas that was still shows data.
	still := slices.DeleteFunc(slices.Clone(p.Canvases), func(canvas image.Rectangle) bool {
		return slices.ContainsFunc(motion.Boxes(), canvas.Overlaps)
	})
	d := differenceOf(before, after, masks)
	for i := range d.square {
		if d.square[i] == 0 {
			continue
		}
		s := d.take(i)
		isPatch := s.thickness >= patchSide && 3*len(s.points) >= area(s.box) || s.isDot(before, after)
		// Behind text, a new colour may be a highlight. A new picture is none, and a carousel has its arrows there.
		isPicture := s.thickness >= patchSide && slices.ContainsFunc(p.Pictures, func(box image.Rectangle) bool {
			return s.box.In(box.Inset(-1)) && 2*area(s.box) > area(p.clip(box))
		})
		if isPatch && p.isFar(s.box) && !s.touches(still) && (isPicture || !s.touches(p.Words)) {
			boxes = append(boxes, s.box)
		}
	}
	if subjectShare*area(boxes...) > area(p.Areas...) {
		return nil
	}
	return boxes
}

// difference has, for each pixel, the side of the largest square of changed pixels that ends there, up to patchSide.
type difference struct {
	area   image.Rectangle
	square []uint8
}

func differenceOf(before, after *image.RGBA, masks []image.Rectangle) difference {
	d := difference{area: before.Rect.Inset(-1)} // so that each changed pixel has all its neighbours
	d.square = make([]uint8, area(d.area))
	width := d.area.Dx()
	eachDifference(before, after, noiseFloor, func(point image.Point) {
		if !slices.ContainsFunc(masks, point.In) {
			i := (point.Y-d.area.Min.Y)*width + point.X - d.area.Min.X
			d.square[i] = min(patchSide, 1+min(d.square[i-1], d.square[i-width], d.square[i-width-1]))
		}
	})
	return d
}

// shape is changed pixels that touch.
type shape struct {
	points    []image.Point
	box       image.Rectangle
	thickness uint8
}

// take removes the shape that has a pixel.
func (d difference) take(start int) (s shape) {
	width := d.area.Dx()
	var queue []int
	add := func(i int) {
		if d.square[i] > 0 {
			point := d.area.Min.Add(image.Pt(i%width, i/width))
			s.points, s.thickness = append(s.points, point), max(s.thickness, d.square[i])
			s.box = s.box.Union(image.Rectangle{Min: point, Max: point.Add(image.Pt(1, 1))})
			d.square[i], queue = 0, append(queue, i)
		}
	}
	for add(start); len(queue) > 0; queue = queue[1:] {
		for _, step := range [...]int{-1, 1, -width, width} {
			add(queue[0] + step)
		}
	}
	return s
}

func (s shape) touches(boxes []image.Rectangle) bool {
	return slices.ContainsFunc(boxes, func(box image.Rectangle) bool {
		return box.Overlaps(s.box) && slices.ContainsFunc(s.points, func(point image.Point) bool { return point.In(box) })
	})
}

// isDot is true of a filled disc or square that goes from one colour to another. Small, dense letters have many shades.
func (s shape) isDot(before, after *image.RGBA) bool {
	short, long := min(s.box.Dx(), s.box.Dy()), max(s.box.Dx(), s.box.Dy())
	if short < dotSide || long > 2*short || 10*len(s.points) < 7*area(s.box) || 2*int(s.thickness) <= short {
		return false
	}
	middle, plain := s.box.Min.Add(s.box.Max).Div(2), 0
	was, is := before.RGBAAt(middle.X, middle.Y), after.RGBAAt(middle.X, middle.Y)
	for _, p := range s.points {
		if before.RGBAAt(p.X, p.Y) == was && after.RGBAAt(p.X, p.Y) == is {
			plain++
		}
	}
	return 2*plain >= len(s.points)
}

// scenes widens what keeps moving, far from the target, to the picture that it is in. Of a canvas, which may have
// text elsewhere, all is left out only if it swarms with things that move.
func (p Page) scenes(moving []image.Rectangle) (scenes []image.Rectangle) {
	const swarm = 8
	for i, picture := range slices.Concat(p.Pictures, p.Canvases) {
		box, inside := p.clip(picture), 0
		for _, m := range moving {
			if m.In(box.Inset(-2 * cellSide)) {
				inside++
			}
		}
		if (inside >= swarm || inside > 0 && i < len(p.Pictures)) && p.isFar(box) {
			scenes = append(scenes, box)
		}
	}
	return scenes
}
