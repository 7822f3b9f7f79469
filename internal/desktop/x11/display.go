// Package x11 reads windows and pixels and sends input over one X connection,
// so that a check and the input that depends on it can share a server grab.
package x11

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"image"
	"io"
	"sync"

	"github.com/jezek/xgb"
	"github.com/jezek/xgb/xinerama"
	"github.com/jezek/xgb/xproto"

	"guard/action"
	"guard/internal/desktop"
)

// xgb logs what it also returns as an error, and a missing Xauthority file, which is none.
func init() { xgb.Logger.SetOutput(io.Discard) }

// ErrNoXTEST is returned by Open when the server cannot take synthetic input.
var ErrNoXTEST = errors.New("the X server has no XTEST extension")

// Display is a connection to an X server. Goroutines may share it for reading;
// one at a time may grab the server or send input.
type Display struct {
	address                              Address
	wire                                 *wire
	conn                                 *xgb.Conn
	setup                                *xproto.SetupInfo
	root                                 xproto.Window
	atoms                                sync.Map // name to xproto.Atom
	hasShape, hasXinerama                bool
	xkbOpcode, xtestOpcode, xinputOpcode byte
	serverPID                            int
	// hidden is never mapped; grabs on it ask who holds a device without taking it.
	hidden xproto.Window
}

// Open connects to the named display.
func Open(name string) (*Display, error) {
	if name == "" {
		return nil, noDisplay()
	}
	d := &Display{}
	if err := d.connect(name); err != nil {
		return nil, fmt.Errorf("cannot open the X display %q: %w", name, err)
	}
	if err := d.prepare(); err != nil {
		err = cmp.Or(d.Lost(), err)
		d.Close()
		return nil, err
	}
	return d, nil
}

func dial(address Address) (*wire, error) {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	socket, err := address.Dial(ctx)
	if err != nil {
		return nil, err
	}
	return &wire{Conn: socket, incoming: bufio.NewReader(socket), greeting: Greeting(order, address.Cookie())}, nil
}

func (d *Display) connect(name string) (err error) {
	if d.address, err = ParseAddress(name); err != nil {
		return err
	}
	if d.wire, err = dial(d.address); err != nil {
		return err
	}
	if d.conn, err = xgb.NewConnNet(d.wire); err != nil {
		_ = d.wire.Close()
		return err
	}
	d.conn.DefaultScreen, d.setup = d.address.Screen, xproto.Setup(d.conn)
	return nil
}

func (d *Display) prepare() (err error) {
	if d.conn.DefaultScreen >= len(d.setup.Roots) {
		return fmt.Errorf("the X display has no screen %d", d.conn.DefaultScreen)
	}
	d.root = d.setup.DefaultScreen(d.conn).Root
	opcodes := d.findExtensions("XWAYLAND", "RANDR", "XTEST", "X-Resource", "XINERAMA", "SHAPE", "XKEYBOARD", "XInputExtension")
	switch {
	case d.isXwayland():
		return ErrWayland
	case opcodes["XTEST"] == 0:
		return ErrNoXTEST
	case opcodes["X-Resource"] == 0:
		return errors.New("the X server cannot name a window's process: it has no X-Resource extension")
	}
	d.hasShape, d.hasXinerama = opcodes["SHAPE"] != 0, opcodes["XINERAMA"] != 0
	d.xkbOpcode, d.xtestOpcode, d.xinputOpcode = opcodes["XKEYBOARD"], opcodes["XTEST"], opcodes["XInputExtension"]
	if err := cmp.Or(d.useXKB(), d.internAtoms()); err != nil {
		return err
	}
	d.serverPID = d.askProcess(d.root)()
	if d.hidden, err = xproto.NewWindowId(d.conn); err != nil {
		return err
	}
	return xproto.CreateWindowChecked(d.conn, 0, d.hidden, d.root, 0, 0, 1, 1, 0, xproto.WindowClassInputOnly, 0, 0, nil).Check()
}

// findExtensions stands in for xgb's Init functions, which take a round trip
// each and write to tables that every connection of the process reads.
func (d *Display) findExtensions(names ...string) map[string]byte {
	cookies := make([]xproto.QueryExtensionCookie, len(names))
	d.wire.together(func() {
		for i, name := range names {
			cookies[i] = xproto.QueryExtension(d.conn, uint16(len(name)), name)
		}
	})
	for i, cookie := range cookies {
		if reply, err := cookie.Reply(); err == nil && reply.Present {
			d.conn.Extensions[names[i]] = reply.MajorOpcode
		}
	}
	return d.conn.Extensions
}

// Revived is a new connection if this one was given up on and the server now
// answers, and else d. Another server under the same name is another desktop.
func (d *Display) Revived() desktop.Backend {
	if !errors.Is(d.Lost(), errSilent) {
		return d
	}
	fresh, err := Open(d.address.Name)
	if err != nil {
		return d
	}
	if fresh.serverPID != d.serverPID {
		fresh.Close()
		return d
	}
	return fresh
}

// Close ends the connection without waiting for the server.
func (d *Display) Close() {
	_ = d.wire.Close()
	d.conn.Close()
}

// LastCheck is made under a server grab, while no other program can draw.
func (*Display) LastCheck() action.LastCheck { return action.Atomic }

// Environment names the display.
func (d *Display) Environment() []string { return []string{"DISPLAY=" + d.address.Name} }

// DisplayID goes by the display's number.
func DisplayID(display string) (string, error) {
	address, err := ParseAddress(display)
	return fmt.Sprint("display-", address.Number), err
}

// Number is the display's number, the same for every spelling of its name.
func (d *Display) Number() int { return d.address.Number }

// Bounds is the whole screen as it is now.
func (d *Display) Bounds() (image.Rectangle, error) { return d.bounds(d.root) }

// Monitors lists the parts of the screen that a person can see.
func (d *Display) Monitors() ([]image.Rectangle, error) {
	if d.hasXinerama {
		if reply, err := xinerama.QueryScreens(d.conn).Reply(); err == nil && len(reply.ScreenInfo) > 0 {
			monitors := make([]image.Rectangle, len(reply.ScreenInfo))
			for i, m := range reply.ScreenInfo {
				monitors[i] = rectangle(m.XOrg, m.YOrg, m.Width, m.Height)
			}
			return monitors, nil
		}
	}
	screen, err := d.Bounds()
	return []image.Rectangle{screen}, err
}

// Exclusively runs f while the server ignores every other client. Inside, use
// only this connection: a D-Bus call or a second connection would deadlock.
func (d *Display) Exclusively(f func() error) error {
	const grabServer, ungrabServer = 36, 37
	if err := d.play(script{encode(grabServer, 0, 0)}); err != nil {
		return fmt.Errorf("cannot grab the X server: %w", err)
	}
	// A click that was planned and not sent has the pointer grabbed. A dead connection holds no grab.
	defer func() { _ = d.play(script{ungrabPointer(), encode(ungrabServer, 0, 0)}) }()
	return f()
}

// Grabs reports whether some client, usually for an open menu, takes all keys
// or all pointer events regardless of focus and position.
func (d *Display) Grabs() (keyboard, pointer bool, err error) {
	// The server reports another client's grab before it notices that our window is unmapped.
	const async = xproto.GrabModeAsync
	keyboardCookie := xproto.GrabKeyboard(d.conn, false, d.hidden, xproto.TimeCurrentTime, async, async)
	pointerReply, pointerErr := xproto.GrabPointer(d.conn, false, d.hidden, 0, async, async, 0, 0, xproto.TimeCurrentTime).Reply()
	keyboardReply, keyboardErr := keyboardCookie.Reply()
	if err := errors.Join(keyboardErr, pointerErr); err != nil {
		return false, false, fmt.Errorf("cannot probe for grabs: %w", err)
	}
	return keyboardReply.Status == xproto.GrabStatusAlreadyGrabbed, pointerReply.Status == xproto.GrabStatusAlreadyGrabbed, nil
}

func rectangle(x, y int16, width, height uint16) image.Rectangle {
	return image.Rect(int(x), int(y), int(x)+int(width), int(y)+int(height))
}
