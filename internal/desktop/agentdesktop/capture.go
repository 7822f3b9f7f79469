package agentdesktop

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"hash/crc32"
	"image"
	"image/png"
	"time"

	"guard/action"
	"guard/screenstate"
)

const (
	// repaintPatience lets an animation end, or the screen come back after the prompt.
	repaintPatience = 2 * time.Second
	// titleBarHeight, in points, is the strip that dims in an inactive window.
	titleBarHeight = 28
	// surroundings, in points, is how much is shown round a point that is in no window.
	surroundings = 100
)

// observation is all three layers of one moment.
type observation struct {
	screenstate.State
	found finding
	// outline is the target in the coordinates of Pixels.
	outline image.Rectangle
}

// Capture records the screen once it is still, since a frame from the middle
// of an animation would never be seen again.
func (s *scene) Capture(ctx context.Context) (screenstate.State, error) {
	seen, err := s.observe(ctx)
	for giveUp := time.Now().Add(repaintPatience); err == nil; {
		earlier := seen
		seen, err = s.observe(ctx)
		if err == nil && (screenstate.Compare(earlier.State, seen.State) == nil || time.Now().After(giveUp)) {
			s.found = seen.found
			s.found.target.Bounds = seen.outline
			return seen.State, nil
		}
	}
	return screenstate.State{}, err
}

// lookAgain returns a *screenstate.Change unless the step would still hit the same thing.
func (s *scene) lookAgain(ctx context.Context) (finding, error) {
	now, err := s.look(ctx)
	if failure, ok := errors.AsType[*Failure](err); ok {
		switch failure.Reply.Error.Code {
		case "STALE_REF", "ELEMENT_NOT_FOUND", "AMBIGUOUS_TARGET":
			err = changed(action.TargetChanged, "the control has gone or changed")
		case "WINDOW_NOT_FOUND", "APP_NOT_FOUND":
			err = changed(action.WindowChanged, "the window has gone")
		}
	}
	if err != nil {
		return finding{}, err
	}
	return now, s.found.compare(now)
}

// observe reads the facts last, so that they are the freshest when input follows.
func (s *scene) observe(ctx context.Context) (observation, error) {
	shown, hash, pictureErr := s.pictures(ctx)
	now, err := s.lookAgain(ctx)
	if err := cmp.Or(err, pictureErr); err != nil {
		return observation{}, err
	}
	w := now.window
	bounds := w.Bounds.rectangle()
	o := observation{found: now, outline: shown.pixelsOf(now.target.Bounds), State: screenstate.State{
		Window: screenstate.Window{ID: crc32.ChecksumIEEE([]byte(w.ID)), PID: w.PID, Bounds: bounds, Title: w.Title},
		Target: now.control, Controls: now.tree.facts(), Screen: hash,
	}}
	if shown.RGBA != nil {
		o.Pixels = []*image.RGBA{shown.RGBA}
	}
	if w.Focused != s.found.window.Focused {
		bounds.Max.Y = bounds.Min.Y + titleBarHeight
		o.Transient = append(o.Transient, shown.pixelsOf(bounds))
	}
	for n := range now.tree.all {
		if n.Role == "scrollbar" {
			o.Transient = append(o.Transient, shown.pixelsOf(n.Bounds.rectangle()))
		} else if n.Role == "textfield" && n.is("focused") {
			o.Field = shown.pixelsOf(n.Bounds.rectangle())
		}
	}
	return o, nil
}

// pictures gives the pixels that are shown and bound, if the step has a place, and the whole screen's hash.
func (s *scene) pictures(ctx context.Context) (shown picture, hash uint64, err error) {
	screen, err := s.screenPicture(ctx)
	if err == nil {
		hash, err = screenstate.Hash(screen.RGBA)
	}
	if err != nil {
		return picture{}, 0, err
	}
	if s.found.window.ID != "" {
		shown, err = s.reader.windowPicture(ctx, s.found.window)
		return shown, hash, err
	}
	at := s.action.At
	area := screen.pixelsOf(image.Rectangle{Min: at, Max: at}.Inset(-surroundings)).Intersect(screen.Rect)
	if s.invocation.Ref == "" && s.action.Op.Points() && !area.Empty() {
		shown = picture{screenstate.CopyTo(area.Min, screen.RGBA, area), screen.scale}
	}
	return shown, hash, nil
}

// maxPixels, a little over two 8K displays, bounds what is decoded.
const maxPixels = 80 << 20

// picture is a capture whose bounds are screen points times scale.
type picture struct {
	*image.RGBA
	scale float64
}

func (p picture) pixelsOf(points image.Rectangle) image.Rectangle {
	at := func(point int) int { return round(float64(point) * p.scale) }
	return image.Rect(at(points.Min.X), at(points.Min.Y), at(points.Max.X), at(points.Max.Y))
}

// screenshot takes the image as base64, so that guard puts no pixels on disk.
func (r reader) screenshot(ctx context.Context, flags ...string) (picture, error) {
	var shot struct {
		Data  []byte
		Scale float64 `json:"scale_factor"`
	}
	if err := r.program.query(ctx, r.command("screenshot", flags...), &shot); err != nil {
		return picture{}, err
	}
	size, err := png.DecodeConfig(bytes.NewReader(shot.Data))
	if err != nil || size.Width*size.Height > maxPixels || shot.Scale <= 0 {
		return picture{}, errors.New("the real agent-desktop gave a screenshot that cannot be used")
	}
	decoded, err := png.Decode(bytes.NewReader(shot.Data))
	if err != nil {
		return picture{}, err
	}
	return picture{screenstate.CopyTo(image.Point{}, decoded, decoded.Bounds()), shot.Scale}, nil
}

// windowPicture leaves out the shadow, which the program includes and which shrinks when the window loses the focus.
func (r reader) windowPicture(ctx context.Context, w window) (picture, error) {
	shot, err := r.screenshot(ctx, "window-id", w.ID)
	if err != nil {
		return picture{}, err
	}
	place, area := shot.pixelsOf(w.Bounds.rectangle()), shot.Rect
	if solid := opaqueArea(shot.RGBA); area.Size() != place.Size() && !solid.Empty() {
		area = solid
	}
	return picture{screenstate.CopyTo(place.Min, shot.RGBA, area), shot.scale}, nil
}

func (s *scene) screenPicture(ctx context.Context) (picture, error) {
	if s.desktop.screen != nil {
		if screen, err := s.desktop.screen(ctx); err == nil && screen != nil {
			return picture{screen, 1}, nil
		}
	}
	return s.reader.screenshot(ctx, "screen", "0")
}

func opaqueArea(img *image.RGBA) (area image.Rectangle) {
	for y := img.Rect.Min.Y; y < img.Rect.Max.Y; y++ {
		left, right := img.Rect.Min.X, img.Rect.Max.X
		for left < right && img.RGBAAt(left, y).A != 0xff {
			left++
		}
		for left < right && img.RGBAAt(right-1, y).A != 0xff {
			right--
		}
		area = area.Union(image.Rect(left, y, right, y+1))
	}
	return area
}
