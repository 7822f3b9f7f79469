// Package desktop is an X11 desktop as the gate sees and drives it: windows
// and input through x11, controls through atspi.
package desktop

import (
	"cmp"
	"context"
	"fmt"
	"image"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"guard/action"
	"guard/internal/desktop/atspi"
	"guard/internal/desktop/x11"
	"guard/internal/store"
	"guard/risk"
)

const pollInterval = 10 * time.Millisecond

// Desktop implements gate.Desktop. Look and its scenes need a turn; the rest
// may be called from any goroutine, and Screenshot only outside a turn.
type Desktop struct {
	name    string
	display *x11.Display
	// inUse is held for reading by whatever uses display, which is replaced only between uses.
	inUse    sync.RWMutex
	keyboard keyboard
	// seat is the person's devices as the step under way found them; nil before a turn's first.
	seat *x11.Seat
	// bus is nil until first needed.
	bus        *atspi.Bus
	connecting sync.Mutex
	// turn orders this process's callers, and the lock at lockPath all processes.
	turn        chan struct{}
	lockPath    string
	historyPath string
	viewsDir    string
	closed      atomic.Bool
	savingView  sync.Mutex
}

// Open connects to a display. Processes that share stateDir take turns on it.
func Open(name, stateDir string) (*Desktop, error) {
	// The word list loads on first use. Let that happen while the server and the application answer.
	go risk.Classify(action.Action{Op: action.Click}, action.Target{Control: action.Control{Role: "push button", Name: "Open"}})
	display, err := x11.Open(name)
	if err != nil {
		return nil, err
	}
	base := filepath.Join(stateDir, fmt.Sprintf("display-%d", display.Number()))
	return &Desktop{
		name: name, display: display, keyboard: keyboard{Keyboard: display.Keyboard()}, turn: make(chan struct{}, 1),
		lockPath: base + ".lock", historyPath: base + ".json", viewsDir: base + ".views",
	}, nil
}

// Close releases the connections.
func (d *Desktop) Close() {
	d.inUse.RLock()
	defer d.inUse.RUnlock()
	d.connecting.Lock()
	defer d.connecting.Unlock()
	d.closed.Store(true)
	if d.bus != nil {
		d.bus.Close()
	}
	d.display.Close()
}

// use begins a use of the display, connecting again if the server had stopped and is back.
func (d *Desktop) use() (done func()) {
	if d.inUse.TryLock() {
		if !d.closed.Load() {
			d.display = d.display.Revived()
		}
		d.inUse.Unlock()
	}
	d.inUse.RLock()
	return d.inUse.RUnlock
}

// explain replaces an error that comes of losing the server, which may read as a bare EOF or a missing window.
func (d *Desktop) explain(err *error) {
	if *err != nil {
		*err = cmp.Or(d.display.Lost(), *err)
	}
}

// TakeTurn waits until no other guard is using the display.
func (d *Desktop) TakeTurn(ctx context.Context) (func(), error) {
	select {
	case d.turn <- struct{}{}:
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
	unlock, err := store.Lock(ctx, d.lockPath, pollInterval)
	if err != nil {
		<-d.turn
		return nil, fmt.Errorf("cannot take a turn on the display: %w", err)
	}
	done := d.use()
	d.keyboard, d.seat = keyboard{Keyboard: d.display.Keyboard()}, nil
	return func() {
		_ = d.keyboard.restore(ctx) // if this fails, the keeper does it
		done()
		unlock()
		<-d.turn
	}, nil
}

// Admit refuses points that no monitor shows, and programs that do not exist.
func (d *Desktop) Admit(a action.Action) (action.Action, error) {
	a.Chord.Mods, a.Held = withoutCmd(a.Chord.Mods), withoutCmd(a.Held)
	switch {
	case a.Op == action.Launch:
		_, err := findProgram(a.App)
		return a, err
	case addressed(a.Op) && addressOf(a).Window == 0:
		return a, fmt.Errorf("%w: %s needs an element from a snapshot", action.ErrInvalid, a.Op)
	case a.Op.Points():
		return a, d.checkVisible(route(a))
	default:
		return a, nil
	}
}

func withoutCmd(modifiers action.Modifiers) action.Modifiers {
	if modifiers&action.Cmd != 0 {
		return modifiers&^action.Cmd | action.Super
	}
	return modifiers
}

func (d *Desktop) checkVisible(points []image.Point) (err error) {
	defer d.use()()
	defer d.explain(&err)
	monitors, err := d.display.Monitors()
	if err != nil {
		return err
	}
	for _, p := range points {
		if !slices.ContainsFunc(monitors, p.In) {
			var shown string
			for _, m := range monitors {
				shown += fmt.Sprintf(" %dx%d at %d,%d;", m.Dx(), m.Dy(), m.Min.X, m.Min.Y)
			}
			return fmt.Errorf("%w: the point %d,%d is off the screen (monitors:%s)", action.ErrInvalid, p.X, p.Y, shown[:len(shown)-1])
		}
	}
	return nil
}

// accessibility connects on demand, and again if the bus has restarted.
func (d *Desktop) accessibility(ctx context.Context) (*atspi.Bus, error) {
	defer d.use()()
	d.connecting.Lock()
	defer d.connecting.Unlock()
	if d.bus != nil && d.bus.Connected() {
		return d.bus, nil
	}
	var err error
	d.bus, err = atspi.Connect(ctx, d.display.AccessibilityBus())
	return d.bus, err
}

// pause returns at once if duration is not positive, or when ctx ends.
func pause(ctx context.Context, duration time.Duration) error {
	if duration <= 0 {
		return nil
	}
	select {
	case <-time.After(duration):
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

// LastCheck is made while no other program can draw.
func (*Desktop) LastCheck() action.LastCheck { return action.Atomic }
