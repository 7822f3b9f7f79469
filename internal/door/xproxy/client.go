package xproxy

import (
	"bufio"
	"bytes"
	"context"
	"encoding/binary"
	"fmt"
	"io"
	"net"
	"sync/atomic"
)

// client is one connection to the private display. Every request that it makes
// sends exactly one to the server, which keeps sequence numbers right.
type client struct {
	relay  *Relay
	ctx    context.Context
	cancel context.CancelCauseFunc
	conn   *net.UnixConn
	in     *bufio.Reader
	order  binary.ByteOrder
	peer

	upstream       io.Writer
	idBase, idMask uint32
	sequence       uint16
	bigAllowed     bool
	// amendments wait for their replies, in order. deaf is closed once none will be read.
	amendments chan amendment
	deaf       chan struct{}
	pastes     pastes
	reading    reading
	windows    map[uint32]ownWindow

	// shows and acts are set once the client has shown a window, and once it has sent input.
	shows, acts bool
	// absorbed counts coming events that are already part of a double click.
	absorbed int
	// postponed is set while a gesture of the client's may be unfinished.
	postponed bool
	// owed is set when input was refused after its request had been answered.
	owed atomic.Bool
	// reported keeps a client that repeats a forbidden request from filling the log.
	reported map[[2]byte]bool
}

type clientKey struct{}

func newClient(ctx context.Context, relay *Relay, conn *net.UnixConn) *client {
	c := &client{
		relay: relay, conn: conn, in: bufio.NewReaderSize(conn, 16<<10), peer: identify(conn),
		amendments: make(chan amendment, 256), deaf: make(chan struct{}), reported: map[[2]byte]bool{}, windows: map[uint32]ownWindow{},
	}
	c.ctx, c.cancel = context.WithCancelCause(context.WithValue(ctx, clientKey{}, c))
	return c
}

func (c *client) serve() error {
	defer c.relay.hands.finish(c)
	var buffer bytes.Buffer
	for {
		r, err := readRequest(c.in, c.order, c.bigAllowed, &buffer)
		if err != nil {
			return err
		}
		c.sequence++
		if err := c.route(r); err != nil {
			return err
		}
	}
}

func (c *client) route(r request) error {
	name, isExtension := c.relay.server.extensions[r.major()]
	if !accompaniesInput(name, r) {
		c.relay.hands.finish(c)
	}
	if isExtension {
		return c.routeExtension(name, r)
	}
	return c.routeCore(r)
}

func (c *client) owns(id uint32) bool { return id != 0 && id&^c.idMask == c.idBase }

func (c *client) pass(r request) error {
	c.relay.pause.RLock()
	defer c.relay.pause.RUnlock()
	_, err := c.upstream.Write(r.encoded())
	return err
}

func (c *client) bare(opcode byte) request { return request{c.order, []byte{opcode, 0, 0, 0}} }

// swallow drops a request that has no reply.
func (c *client) swallow() error { return c.pass(c.bare(noOperation)) }

// amend passes a request and lets change rewrite its reply.
func (c *client) amend(r request, change func(reply []byte) []byte) error {
	select {
	case c.amendments <- amendment{c.sequence, change}:
	case <-c.deaf: // a client that has gone may still have input to be read
	}
	return c.pass(r)
}

// answer gives the client a reply or an error of the relay's own, in its proper turn.
func (c *client) answer(packet []byte) error {
	c.order.PutUint16(packet[2:], c.sequence)
	c.order.PutUint32(packet[4:], uint32(len(packet)-packetSize)/4)
	return c.amend(c.bare(getInputFocus), func([]byte) []byte { return packet })
}

func newReply(extra int) []byte {
	reply := make([]byte, packetSize+padded(extra))
	reply[0] = replyPacket
	return reply
}

func (c *client) fail(r request) error {
	const badAccess = 10
	packet := make([]byte, packetSize)
	packet[1], packet[10] = badAccess, r.major()
	if r.major() >= firstExtension {
		c.order.PutUint16(packet[8:], uint16(r.minor()))
	}
	return c.answer(packet)
}

// conclude ends a request without a reply, which was not passed. Xlib exits on
// an error, so only a program that would exit anyway is sent one.
func (c *client) conclude(r request, refusal error) error {
	if owed := c.owed.Swap(false); (owed || refusal != nil) && c.oneShot {
		return c.fail(r)
	}
	return c.swallow()
}

// forbid refuses a request that has no reply.
func (c *client) forbid(r request, what string) error { return c.conclude(r, c.report(r, what)) }

// forbidLoudly refuses a request whose sender may be waiting for a reply.
func (c *client) forbidLoudly(r request, what string) error {
	_ = c.report(r, what)
	return c.fail(r)
}

func (c *client) report(r request, what string) error {
	err := fmt.Errorf("guard's display does not allow %s", what)
	c.tell(r, err)
	return err
}

// tell lets the host hear of the first refusal of each kind of request.
func (c *client) tell(r request, err error) {
	kind := [2]byte{r.major()}
	if r.major() >= firstExtension {
		kind[1] = r.minor()
	}
	if !c.reported[kind] {
		c.reported[kind] = true
		c.relay.host.Forbidden(c.ctx, c.program, err)
	}
}
