package screenstate_test

import (
	"fmt"
	"image"
	"image/draw"
	"math/rand/v2"
	"testing"

	"golang.org/x/image/font"
	"golang.org/x/image/font/gofont/gobold"
	"golang.org/x/image/font/gofont/goregular"
	"golang.org/x/image/font/opentype"
	"golang.org/x/image/math/fixed"

	"guard/screenstate"
)

func webPage() screenstate.Page {
	return screenstate.Page{
		Areas: []image.Rectangle{image.Rect(0, 50, 800, 600)}, Near: []image.Rectangle{image.Rect(0, 0, 150, 150)},
		Words:    []image.Rectangle{image.Rect(600, 60, 700, 80), image.Rect(610, 480, 630, 500)},
		Pictures: []image.Rectangle{image.Rect(600, 460, 780, 580)}, Canvases: []image.Rectangle{image.Rect(0, 500, 200, 600)},
	}
}

func TestOnlyPatchesFarFromTheTargetAreForgiven(t *testing.T) {
	picture := image.Rect(300, 200, 500, 300)
	for name, c := range map[string]struct {
		marks []image.Rectangle
		same  bool
	}{
		"a picture":                 {[]image.Rectangle{picture}, true},
		"and its dot":               {[]image.Rectangle{picture, image.Rect(300, 310, 308, 318)}, true},
		"and a stroke beside it":    {[]image.Rectangle{picture, image.Rect(300, 310, 302, 322)}, false},
		"one that reaches near":     {[]image.Rectangle{image.Rect(149, 149, 500, 300)}, false},
		"one behind text":           {[]image.Rectangle{image.Rect(500, 55, 750, 90)}, false},
		"an image behind text":      {[]image.Rectangle{image.Rect(600, 460, 780, 580)}, true},
		"a highlight on an image":   {[]image.Rectangle{image.Rect(605, 475, 640, 505)}, false},
		"one outside the page":      {[]image.Rectangle{image.Rect(300, 10, 500, 45)}, false},
		"one on a still canvas":     {[]image.Rectangle{image.Rect(10, 510, 60, 560)}, false},
		"one that is most of it":    {[]image.Rectangle{image.Rect(210, 100, 800, 600)}, false},
		"a frame round a thumbnail": {[]image.Rectangle{image.Rect(300, 200, 400, 203), image.Rect(300, 200, 303, 300)}, false},
	} {
		before := screenstate.State{Pixels: frame(), Page: webPage()}
		after := screenstate.State{Pixels: frame(c.marks...)}
		if change := screenstate.Compare(before, after); (change == nil) != c.same || screenstate.Still(before, after) {
			t.Errorf("%s: got %v", name, change)
		}
	}
}

func TestNoChangeOfTextPassesForAPicture(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 6))
	const signs = " 0123456789-lIOBMW€"
	for _, data := range [][]byte{goregular.TTF, gobold.TTF} {
		typeface, err := opentype.Parse(data)
		if err != nil {
			t.Fatal(err)
		}
		for _, size := range []float64{8, 9, 10, 11, 12, 14, 16, 20, 28, 40, 64, 100} {
			face, err := opentype.NewFace(typeface, &opentype.FaceOptions{Size: size, DPI: 72})
			if err != nil {
				t.Fatal(err)
			}
			written := func(text string) []*image.RGBA {
				pixels := image.NewRGBA(image.Rect(300, 200, 560, 330))
				draw.Draw(pixels, pixels.Rect, image.White, image.Point{}, draw.Src)
				(&font.Drawer{Dst: pixels, Src: image.Black, Face: face, Dot: fixed.P(310, 300)}).DrawString(text)
				return []*image.RGBA{pixels}
			}
			for range 60 {
				all := []rune(signs)
				was, is := fmt.Sprintf("1%c", all[random.IntN(len(all))]), fmt.Sprintf("1%c", all[random.IntN(len(all))])
				before := screenstate.State{Pixels: written(was), Page: webPage()}
				if was != is && screenstate.Compare(before, screenstate.State{Pixels: written(is)}) == nil {
					t.Errorf("%q became %q unnoticed at %v pixels", was, is, size)
				}
			}
		}
	}
}

func TestSomethingLargeMayKeepMovingOnlyFarAwayInAPage(t *testing.T) {
	far, near, player := image.Rect(300, 200, 600, 400), image.Rect(140, 140, 600, 400), image.Rect(250, 160, 700, 450)
	for name, c := range map[string]struct {
		moving, then     image.Rectangle
		pictures, canvas []image.Rectangle
		same             bool
	}{
		"far":                      {moving: far, then: image.Rect(310, 210, 312, 220), same: true},
		"near":                     {moving: near, then: image.Rect(310, 210, 312, 220)},
		"elsewhere in its video":   {moving: far, then: image.Rect(650, 420, 652, 430), pictures: []image.Rectangle{player}, same: true},
		"a letter on the canvas":   {moving: far, then: image.Rect(650, 420, 652, 430), canvas: []image.Rectangle{player}},
		"a ball across the canvas": {moving: far, then: image.Rect(650, 410, 680, 440), canvas: []image.Rectangle{player}, same: true},
	} {
		page := webPage()
		page.Pictures, page.Canvases = c.pictures, c.canvas
		motion := watched(func(n int) []image.Rectangle { return []image.Rectangle{c.moving}[:n%2] }).Motion(page)
		change := screenstate.Compare(screenstate.State{Pixels: frame(), Page: page, Motion: motion}, screenstate.State{Pixels: frame(c.then)})
		if (change == nil) != c.same {
			t.Errorf("%s: got %v, leaving out %v", name, change, motion)
		}
	}
}
