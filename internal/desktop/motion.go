package desktop

import (
	"context"
	"errors"
	"image"
	"os"
	"strconv"
	"time"

	"guard/action"
	"guard/risk"
	"guard/screenstate"
)

// This file finds what moves by itself in a window, so that it can be left out of an approval.
//
// A smooth animation shows between two looks, and only then is the window watched. One that goes
// in steps may not, and then it must come round to the approved frame before the input is sent.

const (
	// shortPause outlasts a fade and a step of an animation, and longPause a tick of a clock.
	shortPause = 350 * time.Millisecond
	longPause  = 1200 * time.Millisecond
	// antsStep outlasts a step of marching ants or of a GIF, which take too long to come round.
	antsStep = 250 * time.Millisecond
)

// stillFor is how long the window must rest to count as still.
func (s *scene) stillFor(page screenstate.Page) time.Duration {
	if risk.Graphics.Has(s.Finding.Target.App) || len(page.Pictures)+len(page.Canvases) > 0 {
		return antsStep
	}
	return stillTime
}

// restlessNote holds the process whose pixels voided the last approval, so that it does not happen twice.
func (s *scene) restlessNote() string { return s.desktop.state + ".restless" }

func (s *scene) noteRestless(cause error) {
	if change, ok := errors.AsType[*screenstate.Change](cause); ok && !change.Area.Empty() {
		_ = os.WriteFile(s.restlessNote(), []byte(strconv.Itoa(s.Window.PID)), 0o600) // without it, it may be refused again
	}
}

// motionPause gives the longest pause that a watch allows for, and whether to watch even a window that looks still.
func (s *scene) motionPause() (quiet time.Duration, restless bool) {
	if noted, _ := os.ReadFile(s.restlessNote()); string(noted) == strconv.Itoa(s.Window.PID) {
		return longPause, true
	}
	return shortPause, false
}

// watch looks at the pixels until they rest, or move in no new place.
func (s *scene) watch(ctx context.Context, w *screenstate.Watch) error {
	_, err := Poll(ctx, repaintPatience+w.Quiet, stillTime, func() (bool, error) {
		now, err := s.refresh(screenstate.State{})
		return w.See(now.Pixels, time.Now()), err
	})
	return err
}

// motion gives what may be left out of all that a watch saw.
func (s *scene) motion(w *screenstate.Watch, page screenstate.Page) screenstate.Motion {
	kept := s.keptInSight(s.evidence(s.label), s.action.At)
	if s.drop != nil {
		kept = append(kept, s.keptInSight(s.drop.Target, s.action.To)...)
	}
	motion := w.Motion(page, kept...)
	if w.Quiet == longPause && len(motion.Boxes()) == 0 {
		_ = os.Remove(s.restlessNote()) // it would only be watched again
	}
	return motion
}

// pageOf gives the layout of a reading's pages, with what is near the step. It is empty unless the tree says where all of that is.
func (s *scene) pageOf(r reading) screenstate.Page {
	targets := []action.Target{r.Target}
	if r.drop != nil {
		targets = append(targets, r.drop.Target)
	}
	page := r.Facts.Page
	for _, t := range targets {
		if t.Blind != "" || t.Bounds.Empty() || r.inPopup() || s.Finding.Target.FocusUnsure {
			return screenstate.Page{}
		}
		for _, c := range append([]action.Control{t.Control}, t.Reaches...) {
			if !c.Bounds.Empty() {
				page.Near = append(page.Near, c.Bounds.Inset(-screenstate.Reach))
			}
		}
	}
	return page
}

// keptInSight is what is compared even if it moves: a target that is known by nothing but its pixels.
func (s *scene) keptInSight(t action.Target, point image.Point) []image.Rectangle {
	switch {
	case t.Role == "terminal" && t.Blind != "", t.FromPixels:
		return []image.Rectangle{t.Bounds}
	case s.action.Op.Points() && (t.Blind != "" || t.Name == "" && t.Description == "" || t.Is(action.KindOpaque)):
		return []image.Rectangle{aroundPoint(point)}
	default:
		return nil
	}
}

// checkMarching refuses if a line that was left out for moving has stopped.
func (s *scene) checkMarching(ctx context.Context, approved screenstate.State) error {
	if len(approved.Motion.Lines) == 0 {
		return nil
	}
	// The first change may be only the repaint after the prompt.
	const enough = 2
	var last []*image.RGBA
	steps := 0
	marches, err := Poll(ctx, repaintPatience+longPause, stillTime, func() (bool, error) {
		now, err := s.refresh(approved)
		if approved.Motion.Marches(last, now.Pixels) {
			steps++
		}
		last = now.Pixels
		return steps >= enough, err
	})
	if err == nil && !marches {
		err = screenChanged("an outline that was moving, such as a selection's, has gone")
	}
	return err
}
