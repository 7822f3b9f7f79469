package xproxy

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/jezek/xgb/xproto"

	"guard/action"
	"guard/gate"
)

// errSkipped ends input that followed on from a refused step.
var errSkipped = errors.New("earlier input was refused")

// hands turns events into gestures. There is one pair for all connections, as
// on a real display, so a modifier held on one changes a key on another.
type hands struct {
	host   Host
	server *server

	mutex    sync.Mutex
	keyboard keyboard
	mouse    mouse
	// At most one gesture is unfinished, and it is owner's.
	owner   *client
	waiting *action.Action
	typing  *typing
	// idle finishes the gesture of a client that has fallen silent.
	idle *time.Timer
}

func newHands(host Host, server *server) *hands {
	h := &hands{host: host, server: server, keyboard: keyboard{remapped: map[xproto.Keycode][]xproto.Keysym{}, held: map[xproto.Keycode]modifier{}}}
	h.idle = time.AfterFunc(time.Hour, h.rest)
	h.idle.Stop()
	return h
}

// take returns once the event has been dealt with or has joined an unfinished gesture.
func (h *hands) take(c *client, e event) (err error) {
	h.mutex.Lock()
	defer h.mutex.Unlock()
	if c.acts = true; h.owner != c {
		h.settle()
	}
	switch {
	case c.oneShot && c.owed.Load():
		err = errSkipped
	case e.kind == xproto.KeyPress, e.kind == xproto.KeyRelease:
		err = h.key(c, e)
	default:
		err = h.point(c, e)
	}
	if err != nil {
		h.letGo()
	}
	return err
}

// letGo follows every refusal, since the client may never send its releases.
func (h *hands) letGo() {
	clear(h.keyboard.held)
	h.mouse.pressed = nil
}

func (h *hands) key(c *client, e event) error {
	var s stroke
	if e.kind == xproto.KeyRelease {
		s = h.keyboard.release(e)
	} else {
		layout, err := h.server.keymap()
		if err == nil {
			s, err = h.keyboard.press(layout, e)
		}
		if err != nil {
			return h.forbid(c, err.Error())
		}
	}
	switch {
	case s.character != 0:
		return h.typeCharacter(c, s.character, e.element)
	case s.chord != action.Chord{}:
		return h.send(c, action.Action{Op: action.Key, Chord: s.chord, Element: e.element}, nil)
	default:
		return nil
	}
}

func (h *hands) forbid(c *client, what string) error {
	err := fmt.Errorf("guard's display does not allow %s", what)
	h.host.Forbidden(c.ctx, c.program, err)
	return err
}

// command puts an action through the gate in its turn among the input.
func (h *hands) command(c *client, a action.Action) error {
	h.mutex.Lock()
	defer h.mutex.Unlock()
	return h.send(c, a, nil)
}

// send finishes the gesture before, and goes on only if that went through.
func (h *hands) send(c *client, a action.Action, rest gate.Live) error {
	if !h.settleBefore(c) {
		return errSkipped
	}
	h.mouse.clicks = 0
	err := h.host.Do(c.ctx, a, rest)
	h.noteRealPointer(a)
	return err
}

// settleBefore reports whether c's own unfinished gesture, if it had one, went through.
func (h *hands) settleBefore(c *client) bool {
	own := h.owner == c
	return h.settle() || !own
}

// postpone leaves a gesture unfinished until its client does something else, or nothing for a while.
func (h *hands) postpone(c *client, patience time.Duration) {
	h.owner, c.postponed = c, true
	h.idle.Reset(patience)
}

// settle finishes the unfinished gesture, and reports whether it went through.
func (h *hands) settle() bool {
	var err error
	switch {
	case h.typing != nil:
		err = h.typing.end()
	case h.waiting != nil:
		err = h.host.Do(h.owner.ctx, *h.waiting, nil)
		h.noteRealPointer(*h.waiting)
	}
	if err != nil {
		h.owner.owed.Store(true)
		h.letGo()
	}
	h.idle.Stop()
	h.owner, h.waiting, h.typing = nil, nil, nil
	return err == nil
}

// finish lets a client's next request see the effect of its own input.
func (h *hands) finish(c *client) {
	// A program that sends no input goes on drawing while another's is in the gate.
	if !c.postponed {
		return
	}
	c.postponed = false
	h.mutex.Lock()
	defer h.mutex.Unlock()
	if h.owner == c {
		h.settle()
	}
}

// catchUp lets a screenshot show the input of every connection. It leaves a
// text open, or a screen recorder would cut that to pieces.
func (h *hands) catchUp(ctx context.Context) {
	h.mutex.Lock()
	t := h.typing
	if t == nil {
		h.settle()
	}
	h.mutex.Unlock()
	if t == nil {
		return
	}
	select {
	case <-t.caughtUp:
	case <-t.done:
	case <-ctx.Done():
	}
}

func (h *hands) rest() {
	h.mutex.Lock()
	defer h.mutex.Unlock()
	h.settle()
}

func (h *hands) withKeyboard(use func(*keyboard)) {
	h.mutex.Lock()
	defer h.mutex.Unlock()
	use(&h.keyboard)
}
