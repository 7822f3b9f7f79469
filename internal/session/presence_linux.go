package session

import (
	"context"
	"errors"
	"fmt"
	"image"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"guard/action"
	"guard/audit"
	"guard/gate"
	"guard/internal/desktop/x11"
	"guard/policy"
)

const (
	// breather keeps a drag, or a window manager that insists on its own order, from making work.
	breather = 100 * time.Millisecond
	// brief is the life of a guard that sends one step, for which the indicator would only flicker.
	brief = 400 * time.Millisecond
	// serverPatience bounds the wait for a stuck X server.
	serverPatience = 10 * time.Second
)

// halting keeps the stations of one process from logging one press twice.
var halting sync.Mutex

// StartPresence holds the hotkey and shows the indicator, on display and on the
// policy's prompt_display, until ctx ends or stop is called. The hotkey works
// once it returns; the indicator comes a moment later.
func StartPresence(ctx context.Context, display string, home *gate.Home) (stop func(), err error) {
	p, err := home.Policy()
	if err != nil { // the gate refuses everything meanwhile, and may recover
		if p, err = policy.Load(home.Paths.Policy); err != nil {
			return nil, err
		}
	}
	ctx, cancel := context.WithCancel(ctx)
	var running sync.WaitGroup
	stop = func() {
		cancel()
		running.Wait()
	}
	post := func(where string) error {
		s := &station{home: home, display: where, stale: make(chan struct{}, 1)}
		s.state.Store(&state{p.HaltHotkey, home.Halted()})
		return s.open(ctx, &running)
	}
	if err := post(display); err != nil {
		stop()
		return nil, fmt.Errorf("cannot hold the halt hotkey: %w", err)
	}
	if p.PromptDisplay != "" && p.PromptDisplay != display {
		if err := post(p.PromptDisplay); err != nil {
			complain(fmt.Errorf("the halt hotkey does not work on the prompt's display: %w", err))
		}
	}
	return stop, nil
}

func complain(err error) { fmt.Fprintln(os.Stderr, "guard:", err) }

// state is all that the indicator says. It names no agent, so that every host
// draws the same pixels, and one's coming or going changes nothing on the screen.
type state struct {
	hotkey action.Chord
	halted bool
}

// station is guard's presence on one display.
type station struct {
	home    *gate.Home
	display string
	conn    *x11.Conn
	state   atomic.Pointer[state]
	// stale says that the indicator may need to be shown afresh.
	stale chan struct{}
}

func (s *station) open(ctx context.Context, running *sync.WaitGroup) (err error) {
	connecting, cancel := context.WithTimeout(ctx, serverPatience)
	defer cancel()
	if s.conn, err = x11.Dial(connecting, s.display); err != nil {
		return err
	}
	listener, err := s.conn.Listen(connecting, s.display)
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
		if !rest(ctx, brief) {
			return
		}
		running.Go(func() { s.home.Authority.Watch(ctx, s.refresh) })
		if err := s.indicate(ctx); err != nil && ctx.Err() == nil {
			complain(fmt.Errorf("cannot show the indicator: %w", err))
		}
	})
	return nil
}

func (s *station) refresh() {
	now := state{s.state.Load().hotkey, s.home.Halted()}
	if p, err := s.home.Policy(); err == nil { // a broken policy leaves the last hotkey in force
		now.hotkey = p.HaltHotkey
	}
	s.state.Store(&now)
	s.wake()
}

func (s *station) wake() {
	select {
	case s.stale <- struct{}{}:
	default:
	}
}

func (s *station) listen(ctx context.Context, listener *x11.Listener) {
	hotkey := x11.NewHotkey(s.conn)
	for {
		news, err := listener.Next()
		switch {
		case ctx.Err() != nil:
			return
		case err != nil:
			complain(fmt.Errorf("the halt hotkey no longer works: %w", err))
			return
		case news.Kind == x11.WindowsChanged:
			s.wake()
		default:
			if device, pressed := hotkey.Completes(news, s.state.Load().hotkey); pressed {
				s.halt(device)
			}
		}
	}
}

func (s *station) halt(device string) {
	halting.Lock()
	defer halting.Unlock()
	if s.home.Halted() {
		return
	}
	if err := s.home.Halt(audit.Intent{Detail: "hotkey", Device: device, Run: gate.NewRun()}); err != nil {
		complain(err)
	}
}

func (s *station) indicate(ctx context.Context) error {
	var badge *x11.Badge
	var shown state
	display, err := x11.Open(s.display)
	switch {
	case err == nil:
		defer func() { display.Close() }()
	case !errors.Is(err, x11.ErrWayland): // whose lock is the compositor's
		return err
	}
	locked := func() bool {
		if display == nil {
			return false
		}
		display = display.Revived()
		return errors.Is(display.CheckSessionUnlocked(ctx), x11.ErrLocked)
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
		case x11.PromptIsUp(s.conn): // its going is news
		case locked():
			rest(ctx, time.Second) // an unlocking may not be
			s.wake()
		default:
			old := badge
			if badge, err = x11.ShowBadge(s.conn, Class, func(scale float32) *image.RGBA { return picture(now, scale) }); err != nil {
				return err
			}
			if shown = now; old != nil {
				old.Remove()
			}
		}
		rest(ctx, breather)
	}
}

// rest is false if ctx ended first.
func rest(ctx context.Context, duration time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(duration):
		return true
	}
}
