//go:build !darwin || cgo

package x11

import (
	"image"
	"image/color"
	"math"

	"github.com/jezek/xgb/shape"
)

// arrow is the cursor's picture: # is its edge and . its inside.
var arrow = [...]string{
	"#",
	"##",
	"#.#",
	"#..#",
	"#...#",
	"#....#",
	"#.....#",
	"#......#",
	"#.......#",
	"#........#",
	"#.........#",
	"#..........#",
	"#......#####",
	"#...#..#",
	"#..##..#",
	"#.#  #..#",
	"##   #..#",
	"      #..#",
	"      #..#",
	"       ##",
}

// cursor stands in for the real pointer, which stays where the agent left it.
type cursor struct {
	*window
	visible bool
}

func newCursor(conn *Conn, scale float32) (*cursor, error) {
	dot := max(1, int(math.Round(float64(scale))))
	picture := image.NewRGBA(image.Rect(0, 0, 12*dot, len(arrow)*dot))
	for y := range picture.Rect.Dy() {
		row := arrow[y/dot]
		for x := range len(row) * dot {
			switch row[x/dot] {
			case '#':
				picture.Set(x, y, color.Black)
			case '.':
				picture.Set(x, y, color.White)
			}
		}
	}
	w, err := newWindow(conn, "guard-cursor", picture, image.Point{})
	if err != nil {
		return nil, err
	}
	w.setShape(shape.SkInput, nil) // so that the real pointer never enters it
	return &cursor{window: w}, nil
}

func (c *cursor) moveTo(point image.Point) {
	c.bounds, c.visible = c.bounds.Add(point.Sub(c.bounds.Min)), true
	c.show()
}

func (c *cursor) raise() {
	if c.visible {
		c.show()
	}
}
