//go:build !darwin || cgo

package card

import (
	"image"
	"image/color"
	"image/draw"
	"math"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/theme"
	"golang.org/x/image/font"
	"golang.org/x/image/font/opentype"
	"golang.org/x/image/math/fixed"

	"guard/action"
)

// The indicator's measures, in points.
const (
	tabHeight   = 20
	tabBaseline = 14
	tabPadding  = 10
	tabRadius   = 7
	tabDotSize  = 8
	tabTextSize = 11
)

// Indicator draws a tab that hangs from the screen's edge, in the prompt's colours.
func Indicator(hotkey action.Chord, halted bool, scale float32) *image.RGBA {
	title, hint := "Agent guarded", hotkey.String()+" halts"
	ground, dot, muted := color.RGBA{0x26, 0x28, 0x2e, 0xff}, color.RGBA{0x4c, 0xc3, 0x8a, 0xff}, color.RGBA{0xb4, 0xb8, 0xc3, 0xff}
	if halted {
		title, hint = "Agent halted", "“guard resume” lifts it"
		ground, dot, muted = color.RGBA{0xb4, 0x23, 0x2a, 0xff}, color.RGBA{0xff, 0xff, 0xff, 0xff}, color.RGBA{0xff, 0xe3, 0xe0, 0xff}
	}
	pixels := func(points int) int { return int(math.Round(float64(points) * float64(scale))) }
	bold, regular := tabFace(theme.DefaultTextBoldFont(), scale), tabFace(theme.DefaultTextFont(), scale)
	titleAt := pixels(tabPadding + tabDotSize + 6)
	hintAt := titleAt + font.MeasureString(bold, title).Ceil() + pixels(tabPadding)
	tab := image.NewRGBA(image.Rect(0, 0, hintAt+font.MeasureString(regular, hint).Ceil()+pixels(tabPadding), pixels(tabHeight)))

	// The window is cut to this shape, so its edge cannot be blended.
	outline := rounded{image.Rect(0, -pixels(tabRadius), tab.Rect.Dx(), tab.Rect.Dy()), pixels(tabRadius)}
	for y := range tab.Rect.Dy() {
		for x := range tab.Rect.Dx() {
			if outline.cover(x, y) >= 0.5 {
				tab.SetRGBA(x, y, ground)
			}
		}
	}
	size, corner := pixels(tabDotSize), image.Pt(pixels(tabPadding), pixels((tabHeight-tabDotSize)/2))
	sign := rounded{image.Rect(0, 0, size, size).Add(corner), size / 2}
	if halted {
		sign.radius = 1 // a square, so that the state does not rest on colour
	}
	draw.DrawMask(tab, sign.Rectangle, image.NewUniform(dot), image.Point{}, sign, sign.Min, draw.Over)
	(&font.Drawer{Dst: tab, Src: image.White, Face: bold, Dot: fixed.P(titleAt, pixels(tabBaseline))}).DrawString(title)
	(&font.Drawer{Dst: tab, Src: image.NewUniform(muted), Face: regular, Dot: fixed.P(hintAt, pixels(tabBaseline))}).DrawString(hint)
	return tab
}

func tabFace(bundled fyne.Resource, scale float32) font.Face {
	parsed, err := opentype.Parse(bundled.Content())
	if err != nil {
		panic(err) // the font is compiled in
	}
	made, _ := opentype.NewFace(parsed, &opentype.FaceOptions{Size: tabTextSize * float64(scale), DPI: 72}) // it never fails
	return made
}

// rounded is a mask in the shape of a rectangle with round corners.
type rounded struct {
	image.Rectangle
	radius int
}

// cover is how much of a pixel lies inside.
func (r rounded) cover(x, y int) float64 {
	beyond := func(at, low, high int) float64 {
		return max(float64(low+r.radius-at)-0.5, float64(at-high+r.radius)+0.5, 0)
	}
	return min(max(float64(r.radius)+0.5-math.Hypot(beyond(x, r.Min.X, r.Max.X), beyond(y, r.Min.Y, r.Max.Y)), 0), 1)
}

func (r rounded) At(x, y int) color.Color { return color.Alpha{A: uint8(255 * r.cover(x, y))} }

func (r rounded) RGBA64At(x, y int) color.RGBA64 {
	return color.RGBA64Model.Convert(r.At(x, y)).(color.RGBA64)
}
