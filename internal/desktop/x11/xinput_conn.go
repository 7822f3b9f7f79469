package x11

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/jezek/xgb"
	"github.com/jezek/xgb/xproto"
)

// This file speaks the little of XInput 2 that the card and the hotkey need, which xgb lacks.

// Conn is a connection to a display. It receives no core events.
type Conn struct {
	X       *xgb.Conn
	Screen  *xproto.ScreenInfo
	address Address
	wire    *wire
	opcode  byte

	propertyTime      atomic.Uint32 // of the last PropertyNotify
	counting, counted atomic.Uint32 // a type of event, and how many have come
	// arrived signals that events may have something new.
	arrived chan struct{}
	mutex   sync.Mutex
	events  []Event
}

// Dial connects to display, or to $DISPLAY if that is empty. The context
// bounds the connecting only.
func Dial(ctx context.Context, display string) (*Conn, error) {
	where, err := ParseAddress(display)
	if err != nil {
		return nil, err
	}
	c := &Conn{address: where, arrived: make(chan struct{}, 1)}
	if c.wire, err = dial(ctx, where, c.hear); err != nil {
		return nil, fmt.Errorf("cannot connect to display %s: %w", where.Name, err)
	}
	defer context.AfterFunc(ctx, c.Close)()
	if err := c.handshake(where.Screen); err != nil {
		c.Close()
		return nil, fmt.Errorf("cannot use display %s: %w", where.Name, err)
	}
	return c, nil
}

func (c *Conn) handshake(screen int) (err error) {
	if c.X, err = xgb.NewConnNet(c.wire); err != nil {
		return err
	}
	screens := xproto.Setup(c.X).Roots
	if screen >= len(screens) {
		return fmt.Errorf("it has no screen %d", screen)
	}
	c.Screen = &screens[screen]
	extension, err := c.Enable("XInputExtension")
	if err != nil {
		return err
	}
	c.opcode = extension.MajorOpcode
	// Asking for 2.0 makes the server report a touch as a button press.
	if _, err := ask(c.X, encode(c.opcode, queryVersion, 4, 2)).Reply(); err != nil {
		return fmt.Errorf("it lacks XInput 2: %w", err)
	}
	return nil
}

// Enable makes one of xgb's extension packages usable. Their own Init
// functions write to global maps that other connections read unlocked.
func (c *Conn) Enable(name string) (*xproto.QueryExtensionReply, error) {
	reply, err := xproto.QueryExtension(c.X, uint16(len(name)), name).Reply()
	if err != nil {
		return nil, err
	}
	if !reply.Present {
		return nil, fmt.Errorf("the X server lacks the %s extension", name)
	}
	c.X.ExtLock.Lock()
	defer c.X.ExtLock.Unlock()
	c.X.Extensions[name] = reply.MajorOpcode
	return reply, nil
}

// Now reads the server's clock, in the milliseconds of Event.Time, once all
// earlier requests are done. The window must select PropertyChange.
func (c *Conn) Now(window xproto.Window) (uint32, error) {
	err := xproto.ChangePropertyChecked(c.X, xproto.PropModeAppend, window, xproto.AtomWmName, xproto.AtomString, 8, 0, nil).Check()
	return c.propertyTime.Load(), err
}

// Close drops the connection at once, failing any call that waits on it. It
// may be called again, and from any goroutine.
func (c *Conn) Close() {
	_ = c.wire.Close()
}
