package screenstate_test

import (
	"bytes"
	"errors"
	"flag"
	"image"
	"image/color"
	"image/draw"
	"image/png"
	"math"
	"os"
	"testing"
	"time"

	"pgregory.net/rapid"

	"guard/action"
	"guard/screenstate"
)

func TestMain(m *testing.M) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
	m.Run()
}

func TestFitKeepsTheShapeAndNeverEnlarges(t *testing.T) {
	for _, c := range [][3]image.Point{
		{{2560, 1600}, {1280, 800}, {1280, 800}},
		{{1920, 1080}, {1280, 800}, {1280, 720}},
		{{1920, 1080}, {1366, 768}, {1366, 768}},
		{{1080, 1920}, {1280, 800}, {450, 800}},
		{{1024, 768}, {1280, 800}, {1024, 768}},
		{{1920, 1080}, {}, {1920, 1080}},
	} {
		if got := screenstate.Fit(image.Rectangle{Max: c[0]}, c[1]).Sent; got != c[2] {
			t.Errorf("%v within %v: got %v, want %v", c[0], c[1], got, c[2])
		}
	}
}

func TestParseSize(t *testing.T) {
	for _, text := range []string{"1280x800", "1280 X 800", "1280×800"} {
		if got, err := screenstate.ParseSize(text); err != nil || got != image.Pt(1280, 800) {
			t.Errorf("%q: got %v, %v", text, got, err)
		}
	}
	for _, text := range []string{"", "1280", "0x800", "1280x-1", "1x2x3", "40000x1"} {
		if _, err := screenstate.ParseSize(text); !errors.Is(err, action.ErrInvalid) {
			t.Errorf("%q: got %v", text, err)
		}
	}
}

func TestWhatIsOffThePictureIsRefused(t *testing.T) {
	scale := screenstate.Fit(image.Rect(0, 0, 2560, 1600), image.Pt(1280, 800))
	if got, err := scale.ToReal(image.Pt(400, 300)); err != nil || got != image.Pt(800, 600) {
		t.Errorf("got %v, %v", got, err)
	}
	if got, err := scale.ToRealArea(image.Rect(640, 400, 1280, 800)); err != nil || got != image.Rect(1280, 800, 2560, 1600) {
		t.Errorf("got %v, %v", got, err)
	}
	for _, p := range []image.Point{{1280, 0}, {0, 800}, {-1, 0}, {2000, 1000}, {math.MaxInt32, 1}} {
		_, pointErr := scale.ToReal(p)
		_, areaErr := scale.ToRealArea(image.Rectangle{p, p.Add(image.Pt(1, 1))})
		if !errors.Is(pointErr, action.ErrInvalid) || !errors.Is(areaErr, action.ErrInvalid) {
			t.Errorf("%v: got %v and %v", p, pointErr, areaErr)
		}
	}
}

func pointWithin(t *rapid.T, name string, least int, most image.Point) image.Point {
	return image.Pt(rapid.IntRange(least, most.X).Draw(t, name+" x"), rapid.IntRange(least, most.Y).Draw(t, name+" y"))
}

func anyScale(t *rapid.T, most image.Point) screenstate.Scale {
	screen := image.Rectangle{Max: pointWithin(t, "size", 1, most)}.Add(pointWithin(t, "corner", 0, image.Pt(3, 3)))
	return screenstate.Fit(screen, pointWithin(t, "limit", 1, most))
}

func TestPointsSurviveTheRoundTrip(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		scale := anyScale(t, image.Pt(8000, 8000))
		sent := pointWithin(t, "point", 0, scale.Sent.Sub(image.Pt(1, 1)))
		onScreen, err := scale.ToReal(sent)
		if err != nil || !onScreen.In(scale.Real) || scale.ToSent(onScreen) != sent {
			t.Fatalf("%+v: %v became %v, %v", scale, sent, onScreen, err)
		}
		if _, err := scale.ToReal(scale.ToSent(scale.Real.Max.Sub(image.Pt(1, 1)))); err != nil {
			t.Fatal(err)
		}
	})
}

// average is the exact mean of what one pixel of the picture covers.
func average(screen *image.RGBA, s screenstate.Scale, p image.Point, channel int) (mean float64) {
	share := func(source, at, from, to int) float64 {
		return max(0, float64(min((source+1)*to, (at+1)*from)-max(source*to, at*from))) / float64(from)
	}
	for y := range s.Real.Dy() {
		for x := range s.Real.Dx() {
			value := screen.Pix[screen.PixOffset(s.Real.Min.X+x, s.Real.Min.Y+y)+channel]
			mean += float64(value) * share(x, p.X, s.Real.Dx(), s.Sent.X) * share(y, p.Y, s.Real.Dy(), s.Sent.Y)
		}
	}
	return mean
}

func TestPNGDecodesToTheAverageOfEachArea(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		scale := anyScale(t, image.Pt(14, 9))
		screen := image.NewRGBA(image.Rectangle{Max: scale.Real.Max})
		screen.Pix = rapid.SliceOfN(rapid.Byte(), len(screen.Pix), len(screen.Pix)).Draw(t, "pixels")
		encoded, err := scale.PNG(screen)
		if err != nil {
			t.Fatal(err)
		}
		decoded, err := png.Decode(bytes.NewReader(encoded))
		if err != nil || decoded.Bounds().Size() != scale.Sent {
			t.Fatalf("got %v, want a picture of %v", err, scale.Sent)
		}
		tolerance := 8.0 // weights have 8 bits
		if scale.Sent == scale.Real.Size() {
			tolerance = 1e-9
		}
		for i := range scale.Sent.X * scale.Sent.Y {
			p := image.Pt(i%scale.Sent.X, i/scale.Sent.X)
			got := decoded.At(p.X, p.Y).(color.RGBA)
			for channel, value := range []uint8{got.R, got.G, got.B} {
				if want := average(screen, scale, p, channel); math.Abs(float64(value)-want) > tolerance || got.A != 255 {
					t.Fatalf("%v is %v, want %v in channel %d", p, got, want, channel)
				}
			}
		}
	})
}

func TestPNGOfAScreenThatShrankIsAnError(t *testing.T) {
	if _, err := screenstate.Fit(image.Rect(0, 0, 20, 20), image.Point{}).PNG(image.NewRGBA(image.Rect(0, 0, 10, 10))); err == nil {
		t.Error("got a picture")
	}
}

// BenchmarkPNG compares a 1080p screen of real captures with image/png at its fastest.
func BenchmarkPNG(b *testing.B) {
	capture, err := os.ReadFile("../../testdata/screens/changed-list-scrolled/before.png")
	if err != nil {
		b.Fatal(err)
	}
	tile, err := png.Decode(bytes.NewReader(capture))
	if err != nil {
		b.Fatal(err)
	}
	screen, size := image.NewRGBA(image.Rect(0, 0, 1920, 1080)), tile.Bounds().Size()
	for y := 0; y < 1080; y += size.Y {
		for x := 0; x < 1920; x += size.X {
			draw.Draw(screen, tile.Bounds().Add(image.Pt(x, y)), tile, image.Point{}, draw.Src)
		}
	}
	for name, limit := range map[string]image.Point{"whole": {}, "1280x720": {1280, 720}} {
		b.Run(name, func(b *testing.B) {
			var own, baseline time.Duration
			for b.Loop() {
				var plain bytes.Buffer
				start := time.Now()
				encoded, ownErr := screenstate.Fit(screen.Rect, limit).PNG(screen)
				middle := time.Now()
				if err := errors.Join(ownErr, (&png.Encoder{CompressionLevel: png.BestSpeed}).Encode(&plain, screen)); err != nil {
					b.Fatal(err)
				}
				own, baseline = own+middle.Sub(start), baseline+time.Since(middle)
				b.ReportMetric(float64(len(encoded))/float64(plain.Len()), "size-ratio")
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(own.Seconds()*1000/float64(b.N), "png-ms")
			b.ReportMetric(own.Seconds()/baseline.Seconds(), "png-ratio")
		})
	}
}
