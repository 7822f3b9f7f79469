package x11

import (
	"context"
	"encoding/binary"
	"fmt"

	"github.com/jezek/xgb"
	"github.com/jezek/xgb/xproto"
)

// The xinput_ files speak the little of XInput 2 that the prompt needs, which xgb lacks.

// littleEndian is the byte order that xgb asks of the server.
var littleEndian = binary.LittleEndian

// Conn is a connection to a display. It receives no core events.
type Conn struct {
	X      *xgb.Conn
	Screen *xproto.ScreenInfo
	link   *link
	opcode byte
}

// Dial connects to display, or to $DISPLAY if that is empty. The context
// bounds the connecting only.
func Dial(ctx context.Context, display string) (*Conn, error) {
	link, where, err := dialLink(ctx, display)
	if err != nil {
		return nil, err
	}
	c := &Conn{link: link}
	defer context.AfterFunc(ctx, c.Close)()
	if err := c.handshake(where.Screen); err != nil {
		c.Close()
		return nil, fmt.Errorf("cannot use display %s: %w", where.Name, err)
	}
	return c, nil
}

func dialLink(ctx context.Context, display string) (*link, Address, error) {
	where, err := ParseAddress(display)
	if err != nil {
		return nil, where, err
	}
	socket, err := where.Dial(ctx)
	if err != nil {
		return nil, where, fmt.Errorf("cannot connect to display %s: %w", where.Name, err)
	}
	return newLink(socket, where.Cookie()), where, nil
}

func (c *Conn) handshake(screen int) (err error) {
	if c.X, err = xgb.NewConnNet(c.link); err != nil {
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
	if _, err := c.call(queryVersion, struct{ Major, Minor uint16 }{2, 0}); err != nil {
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
	return c.link.propertyTime.Load(), err
}

// Close drops the connection at once, failing any call that waits on it. It
// may be called again, and from any goroutine.
func (c *Conn) Close() {
	_ = c.link.Close()
}

// call sends an XInput request and waits for its reply.
func (c *Conn) call(request byte, body any) ([]byte, error) {
	cookie := c.X.NewCookie(true, true)
	c.X.NewRequest(c.encode(request, body), cookie)
	return cookie.Reply()
}

// do sends an XInput request that has no reply, and waits until it is done.
func (c *Conn) do(request byte, body any) error {
	cookie := c.X.NewCookie(true, false)
	c.X.NewRequest(c.encode(request, body), cookie)
	return cookie.Check()
}

func (c *Conn) encode(request byte, body any) []byte {
	packet, err := binary.Append([]byte{c.opcode, request, 0, 0}, littleEndian, body)
	if err != nil {
		panic(err) // every body is a struct of fixed size
	}
	littleEndian.PutUint16(packet[2:], uint16(len(packet)/4))
	return packet
}
