package desktop

import (
	"context"
	"image"
	"image/draw"
	"slices"
	"sync"
	"time"

	"guard/confirm"
	"guard/screenstate"
)

const (
	// repaintPatience lets a hover, a tooltip or an overlay scroll bar come back.
	repaintPatience = 2 * time.Second
	// stillTime spans two frames, so that an animation shows as a difference.
	stillTime = 40 * time.Millisecond
	// fadeTime outlasts a button's fade after input, whose last frames change too slowly to show as a difference.
	fadeTime = 400 * time.Millisecond
)

// Capture refuses if the person would be shown another label than the one that is named.
func (s *scene) Capture(ctx context.Context) (state screenstate.State, err error) {
	defer s.desktop.explain(&err)
	var naming sync.WaitGroup // while the window is seen to be still, so that the prompt comes no later
	defer naming.Wait()
	w, program := s.Window, s.Finding.Target.App
	naming.Go(func() { s.installedAs = s.desktop.installedName(w, program) })
	if err := s.awaitNotices(ctx); err != nil {
		return state, err
	}
	if state, err = s.captureStill(ctx); err != nil {
		return state, err
	}
	return state, s.checkLabel(ctx)
}

// CheckLabel is all of Capture that a step needs whose pixels nobody is shown.
func (s *scene) CheckLabel(ctx context.Context) (err error) {
	defer s.desktop.explain(&err)
	return s.checkLabel(ctx)
}

// awaitNotices goes before any reading of pixels, to keep out of it what the last step's keys brought up.
func (s *scene) awaitNotices(ctx context.Context) error {
	const patience = 1500 * time.Millisecond
	left := patience - s.previous.age()
	if s.noticesGone || left <= 0 {
		return nil
	}
	s.noticesGone = true
	return s.desktop.display.AwaitNotices(ctx, time.Now().Add(left))
}

// captureStill records the screen once it is still but for what keeps moving, since a frame from
// the middle of a fade would never be seen again.
func (s *scene) captureStill(ctx context.Context) (_ screenstate.State, err error) {
	if err := Pause(ctx, fadeTime-s.previous.age()); err != nil {
		return screenstate.State{}, err
	}
	if s.pointer, err = s.desktop.display.Pointer(); err != nil {
		return screenstate.State{}, err
	}
	quiet, watches := s.motionPause()
	for giveUp := time.Now().Add(repaintPatience); ; watches = true {
		watch := screenstate.Watch{Quiet: quiet}
		if watches {
			if err = s.watch(ctx, &watch); err != nil {
				return screenstate.State{}, err
			}
		}
		started := time.Now()
		state, now, err := s.observe(ctx)
		if err != nil {
			return screenstate.State{}, err
		}
		if err := s.compare(now); err != nil {
			return screenstate.State{}, err
		}
		if presenter, ok := s.desktop.platform.Presenter.(interface{ Prepare() }); ok {
			go presenter.Prepare() // there is nothing else to do meanwhile
		}
		if err := Pause(ctx, s.stillFor(state.Page)-time.Since(started)); err != nil {
			return screenstate.State{}, err
		}
		later, err := s.refresh(state)
		if err != nil {
			return screenstate.State{}, err
		}
		if watches {
			state.Motion = s.motion(&watch, state.Page)
		}
		if screenstate.Still(state, later) || watches && started.After(giveUp) {
			s.adopt(now)
			return state, nil
		}
	}
}

// observe reads all three layers. Pixels come first, so that whatever changes
// while the facts are read is caught by the refresh that follows.
func (s *scene) observe(ctx context.Context) (screenstate.State, reading, error) {
	if s.tooltips == nil {
		passing, _ := s.withPassing(screenstate.State{Window: s.identity(), Controls: []string{s.Handle}}) // then all is hashed
		s.tooltips = append([]image.Rectangle{}, passing.Transient...)
	}
	screen, hash, err := s.desktop.screen(s.hashedAs, s.tooltips...)
	if err != nil {
		return screenstate.State{}, reading{}, err
	}
	now, err := s.read(ctx, true)
	if err != nil {
		return screenstate.State{}, reading{}, err
	}
	state := screenstate.State{
		Window: now.identity(), Focus: now.Focus, Target: now.control(),
		Controls: now.Facts.Controls, Field: now.Facts.Field, Ring: now.Facts.Ring, Transient: now.Facts.ScrollBars, Screen: hash,
	}
	for _, area := range s.areas(now.Place) {
		state.Pixels = append(state.Pixels, screenstate.Copy(screen, area.Intersect(screen.Rect)))
	}
	if len(state.Controls) > 0 && now.Pick == nil {
		state.Covered = s.corners(s.bound(now.Place))
	}
	state.Page = s.pageOf(now)
	for _, part := range now.Facts.Wordless {
		if len(state.Page.Areas) == 0 || slices.ContainsFunc(state.Page.Near, part.Box.Overlaps) {
			state.Controls = append(state.Controls, part.Digest)
		}
	}
	if s.hashedAs == nil && len(state.Page.Areas) > 0 {
		s.hashedAs = state.Pixels[0] // a video would change the hash, and these pixels are compared one by one
	}
	state, err = s.withPassing(state)
	return state, now, err
}

// refresh replaces the parts of a state that need no application's help, so it works inside Exclusively.
func (s *scene) refresh(state screenstate.State) (screenstate.State, error) {
	now, err := s.desktop.locate(s.action)
	if err == nil {
		err = s.desktop.refusePrompt(now)
	}
	if err != nil {
		return state, err
	}
	state.Window, state.Focus, state.Pixels = now.identity(), now.Focus, nil
	for _, area := range s.areas(now) {
		window, err := s.desktop.display.Image(area)
		if err != nil {
			return state, err
		}
		state.Pixels = append(state.Pixels, window)
	}
	return s.withPassing(state)
}

// withPassing adds the windows that come and go by themselves: the application's
// own tooltips, under a resting pointer, and the indicator of any guard.
func (s *scene) withPassing(state screenstate.State) (screenstate.State, error) {
	display := s.desktop.display
	overlays, err := display.Overlays()
	for _, w := range overlays {
		switch {
		case w.Kind == Tooltip && w.PID == state.Window.PID && len(state.Controls) > 0:
			state.Transient = append(slices.Clip(state.Transient), w.Frame)
		case w.Kind == Panel && slices.Contains(display.Class(w), confirm.IndicatorClass):
			state.Covered = append(slices.Clip(state.Covered), w.Frame)
		}
	}
	return state, err
}

// screen hashes the screen without some boxes and the indicator's place: on a plain screen one alone would change the hash.
// A picture that is not nil is hashed in place of what is there.
func (d *Desktop) screen(instead *image.RGBA, without ...image.Rectangle) (*image.RGBA, uint64, error) {
	bounds, err := d.display.Bounds()
	if err != nil {
		return nil, 0, err
	}
	monitors, err := d.display.Monitors()
	if err != nil {
		return nil, 0, err
	}
	screen, err := d.display.Image(bounds)
	if err != nil {
		return nil, 0, err
	}
	if instead != nil {
		kept := screenstate.Copy(screen, instead.Rect)
		defer draw.Draw(screen, kept.Rect, kept, kept.Rect.Min, draw.Src)
		draw.Draw(screen, instead.Rect, instead, instead.Rect.Min, draw.Src)
	}
	m := monitors[0]
	for _, place := range append(slices.Clip(without), image.Rect(m.Dx()/4, 0, m.Dx()*3/4, m.Dy()/24).Add(m.Min)) {
		kept := screenstate.Copy(screen, place.Intersect(screen.Rect))
		defer draw.Draw(screen, kept.Rect, kept, kept.Rect.Min, draw.Src)
		draw.Draw(screen, kept.Rect, image.Black, image.Point{}, draw.Src)
	}
	hash, err := screenstate.Hash(screen)
	return screen, hash, err
}

// factsOf binds a window's controls when the target is its frame. They are not
// needed, so an application that does not answer can still be closed.
func (d *Desktop) factsOf(ctx context.Context, p Place, q Query) Facts {
	if !q.Facts || p.Window.PID == 0 || p.Diverted {
		return Facts{}
	}
	ctx, cancel := context.WithTimeout(ctx, repaintPatience)
	defer cancel()
	tree, err := d.controlTree(ctx)
	if err != nil {
		return Facts{}
	}
	found, err := tree.Inspect(ctx, Query{Window: p.Window, Focused: p.Focus == p.Window.ID, Facts: true})
	if err != nil {
		return Facts{}
	}
	return found.Facts
}
