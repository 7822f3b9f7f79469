package x11

import (
	"context"
	"errors"
	"fmt"
	"image"
	"sync"
	"sync/atomic"
	"time"

	"guard/action"
	"guard/confirm"
	"guard/confirm/card"
	"guard/internal/desktop"
)

const (
	// breather keeps a drag, or a window manager that insists on its own order, from making work.
	breather = 100 * time.Millisecond
	// brief is the life of a guard that sends one step, for which the indicator would only flicker.
	brief = 400 * time.Millisecond
)

// indicatorState is all that the indicator says. It names no agent, so that every host
// draws the same pixels, and one's coming or going changes nothing on the screen.
type indicatorState struct {
	hotkey action.Chord
	halted bool
}

// indicator is the indicator and the halt hotkey on one display.
type indicator struct {
	desktop.Indicator
	display string
	conn    *Conn
	state   atomic.Pointer[indicatorState]
	// stale says that the indicator may need to be shown afresh.
	stale chan struct{}
}

// Indicate holds the halt hotkey and shows the indicator until ctx ends.
func (Presenter) Indicate(ctx context.Context, display string, guard desktop.Indicator) (wait func(), err error) {
	s := &indicator{Indicator: guard, display: display, stale: make(chan struct{}, 1)}
	s.refresh()
	var running sync.WaitGroup
	return running.Wait, s.open(ctx, &running)
}

func (s *indicator) open(ctx context.Context, running *sync.WaitGroup) (err error) {
	connecting, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	if s.conn, err = Dial(connecting, s.display); err != nil {
		return err
	}
	listener, err := s.conn.Listen(connecting)
	if err != nil {
		s.conn.Close()
		return err
	}
	running.Go(func() {
		<-ctx.Done()
		listener.Close()
		s.conn.Close()
	})
	running.Go(func() { s.listen(ctx, listener) })
	running.Go(func() {
		if desktop.Pause(ctx, brief) != nil {
			return
		}
		running.Go(func() { s.Watch(ctx, s.refresh) })
		if err := s.indicate(ctx); err != nil && ctx.Err() == nil {
			s.Complain(fmt.Errorf("cannot show the indicator: %w", err))
		}
	})
	return nil
}

func (s *indicator) refresh() {
	hotkey, halted := s.State()
	s.state.Store(&indicatorState{hotkey, halted})
	signal(s.stale)
}

func (s *indicator) listen(ctx context.Context, listener *Listener) {
	hotkey := NewHotkey(s.conn)
	for {
		news, err := listener.Next()
		switch {
		case ctx.Err() != nil:
			return
		case err != nil:
			s.Complain(fmt.Errorf("the halt hotkey no longer works: %w", err))
			return
		case news.Kind == WindowsChanged:
			signal(s.stale)
		default:
			if device, pressed := hotkey.Completes(news, s.state.Load().hotkey); pressed {
				s.Halt(device)
			}
		}
	}
}

func (s *indicator) indicate(ctx context.Context) error {
	var badge *Badge
	var shown indicatorState
	display, err := Open(s.display)
	switch {
	case err == nil:
		defer func() { display.Close() }()
	case !errors.Is(err, ErrWayland): // whose lock is the compositor's
		return err
	}
	locked := func() bool {
		if display == nil {
			return false
		}
		display = display.Revived().(*Display)
		return errors.Is(display.CheckSessionUnlocked(ctx), ErrLocked)
	}
	s.refresh()
	for {
		select {
		case <-ctx.Done():
			return nil
		case <-s.stale:
		}
		switch now := *s.state.Load(); {
		case badge != nil && shown == now && !badge.Displaced():
		case PromptIsUp(s.conn): // its going is news
		case locked():
			_ = desktop.Pause(ctx, time.Second) // an unlocking may not be
			signal(s.stale)
		default:
			old := badge
			if badge, err = ShowBadge(s.conn, confirm.IndicatorClass, now.draw); err != nil {
				return err
			}
			if shown = now; old != nil {
				old.Remove()
			}
		}
		_ = desktop.Pause(ctx, breather)
	}
}

func (s indicatorState) draw(scale float32) *image.RGBA {
	return card.Indicator(s.hotkey, s.halted, scale)
}
