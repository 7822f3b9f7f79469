package agentdesktop

import (
	"context"
	"errors"
	"hash/crc32"
	"image"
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
	sight sight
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
			s.sight = seen.sight
			s.sight.target.Bounds = seen.outline
			return seen.State, nil
		}
	}
	return screenstate.State{}, err
}

// lookAgain returns a *screenstate.Change unless the step would still hit the same thing.
func (s *scene) lookAgain(ctx context.Context) (sight, error) {
	now, err := s.look(ctx)
	if failure, ok := errors.AsType[*Failure](err); ok {
		switch failure.Reply.Error.Code {
		case "STALE_REF", "ELEMENT_NOT_FOUND", "AMBIGUOUS_TARGET":
			err = &screenstate.Change{Reason: action.TargetChanged, What: "the control has gone or changed"}
		case "WINDOW_NOT_FOUND", "APP_NOT_FOUND":
			err = &screenstate.Change{Reason: action.WindowChanged, What: "the window has gone"}
		}
	}
	if err != nil {
		return sight{}, err
	}
	return now, s.sight.compare(now)
}

// observe reads the facts last, so that they are the freshest when input follows.
func (s *scene) observe(ctx context.Context) (observation, error) {
	shown, hash, pictureErr := s.pictures(ctx)
	now, err := s.lookAgain(ctx)
	if err != nil {
		return observation{}, err
	}
	if pictureErr != nil {
		return observation{}, pictureErr
	}
	w := now.window
	bounds := w.Bounds.rectangle()
	o := observation{sight: now, outline: shown.pixelsOf(now.target.Bounds), State: screenstate.State{
		Window: screenstate.Window{ID: crc32.ChecksumIEEE([]byte(w.ID)), PID: w.PID, Bounds: bounds, Title: w.Title},
		Target: now.control, Controls: now.tree.facts(), Screen: hash,
	}}
	if shown.RGBA != nil {
		o.Pixels = []*image.RGBA{shown.RGBA}
	}
	if w.Focused != s.sight.window.Focused {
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
	if err != nil {
		return picture{}, 0, err
	}
	if hash, err = screenstate.Hash(screen.RGBA); err != nil {
		return picture{}, 0, err
	}
	if s.sight.window.ID != "" {
		shown, err = s.reader.windowPicture(ctx, s.sight.window)
		return shown, hash, err
	}
	at := s.action.At
	area := screen.pixelsOf(image.Rectangle{Min: at, Max: at}.Inset(-surroundings)).Intersect(screen.Rect)
	if s.order.Ref == "" && s.action.Op.Points() && !area.Empty() {
		shown = picture{screenstate.CopyTo(area.Min, screen.RGBA, area), screen.scale}
	}
	return shown, hash, nil
}
