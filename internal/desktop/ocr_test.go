package desktop

import (
	"image"
	"image/color"
	"image/draw"
	"strings"
	"testing"
	"unicode/utf8"

	"golang.org/x/image/font"
	"golang.org/x/image/font/gofont/goregular"
	"golang.org/x/image/font/opentype"
	"golang.org/x/image/math/fixed"
)

var (
	light, dark = color.RGBA{246, 245, 244, 255}, color.RGBA{36, 36, 36, 255}
	grey, red   = color.RGBA{130, 130, 130, 255}, color.RGBA{200, 30, 40, 255}
)

func canvas(background color.Color) *image.RGBA {
	picture := image.NewRGBA(image.Rect(100, 100, 900, 240))
	draw.Draw(picture, picture.Rect, image.NewUniform(background), image.Point{}, draw.Src)
	return picture
}

// paintButton draws a bordered button whose left is at x, and gives its box.
func paintButton(t testing.TB, picture *image.RGBA, x int, text string, size int, ink, face color.Color) image.Rectangle {
	t.Helper()
	parsed, err := opentype.Parse(goregular.TTF)
	if err != nil {
		t.Fatal(err)
	}
	letters, err := opentype.NewFace(parsed, &opentype.FaceOptions{Size: float64(size), DPI: 72})
	if err != nil {
		t.Fatal(err)
	}
	pen := font.Drawer{Dst: picture, Src: image.NewUniform(ink), Face: letters, Dot: fixed.P(x+2*size, 170+size/3)}
	box := image.Rect(x, 170-size, x+4*size+pen.MeasureString(text).Ceil(), 170+size)
	draw.Draw(picture, box.Inset(-1), image.NewUniform(grey), image.Point{}, draw.Src)
	draw.Draw(picture, box, image.NewUniform(face), image.Point{}, draw.Src)
	pen.DrawString(text)
	return box
}

func centre(box image.Rectangle) image.Point { return box.Min.Add(box.Max).Div(2) }

func read(t testing.TB, picture *image.RGBA, point image.Point) labelAt {
	t.Helper()
	label, err := recognise(t.Context(), picture, point)
	if err != nil {
		t.Fatal(err)
	}
	return label
}

func TestReadsTheButtonUnderThePoint(t *testing.T) {
	for name, c := range map[string]struct {
		size                  int
		ink, face, background color.RGBA
	}{
		"light": {14, dark, light, light}, "dark": {14, light, dark, dark}, "coloured": {14, light, red, light},
		"small": {9, dark, light, light}, "large": {32, dark, light, dark}, "faint": {14, grey, light, light},
	} {
		if testing.Short() && name != "coloured" {
			continue
		}
		picture := canvas(c.background)
		cancel := paintButton(t, picture, 120, "Cancel", c.size, c.ink, c.face)
		erase := paintButton(t, picture, cancel.Max.X+4, "Delete account", c.size, c.ink, c.face)
		for point, want := range map[image.Point]string{
			centre(cancel): "Cancel", centre(erase): "Delete account", image.Pt(erase.Min.X+2, 170): "Delete account",
		} {
			if got := read(t, picture, point); got.Text != want || got.Cut {
				t.Errorf("%s, at %v: got %+v, want %q", name, point, got, want)
			}
		}
	}
}

func TestALongLineGivesOnlyALabelsWorth(t *testing.T) {
	picture := canvas(light)
	box := paintButton(t, picture, 120, "first of all here is a long line with something in the middle and then more words until last", 14, dark, light)
	got := read(t, picture, centre(box))
	if !got.Cut || utf8.RuneCountInString(got.Text) > longestLabel || !strings.Contains(got.Text, "something") {
		t.Errorf("got %+v", got)
	}
}

func TestWithoutTesseract(t *testing.T) {
	t.Setenv("PATH", "")
	picture := canvas(light)
	box := paintButton(t, picture, 120, "Delete", 14, dark, light)
	if _, err := recognise(t.Context(), picture, centre(box)); err == nil {
		t.Error("a label was read")
	}
	// Where there is no text, it is not even started.
	for _, point := range []image.Point{{700, 170}, {0, 0}} {
		if got := read(t, picture, point); got != (labelAt{}) {
			t.Errorf("at %v: got %+v", point, got)
		}
	}
}

func TestUsesTheInstalledLanguagesThatGuardReads(t *testing.T) {
	for installed, want := range map[string]string{"osd rus eng kor": "eng+rus", "deu": "deu", "": "eng"} {
		if got := usableLanguages(strings.Fields(installed)); got != want {
			t.Errorf("with %q: got %q, want %q", installed, got, want)
		}
	}
}

func FuzzTable(f *testing.F) {
	f.Add("5\t1\t1\t1\t1\t1\t16\t16\t90\t30\t96.5\tDelete\n5\t1\t1\t1\t1\t2\t120\t16\t90\t30\t91\t"+strings.Repeat("x", 50)+"\n", 20)
	f.Fuzz(func(t *testing.T, table string, column int) {
		if text, _ := wordsAround(parseWords(table), column); utf8.RuneCountInString(text) > longestLabel {
			t.Errorf("%q is too long", text)
		}
	})
}

func BenchmarkRead(b *testing.B) {
	picture := canvas(light)
	box := paintButton(b, picture, 120, "Delete account", 14, dark, light)
	for b.Loop() {
		read(b, picture, centre(box))
	}
}
