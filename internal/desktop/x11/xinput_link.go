package x11

import (
	"bufio"
	"bytes"
	"io"
	"net"
	"sync"
	"sync/atomic"

	"github.com/jezek/xgb/xproto"
)

// The first byte of a packet from the server. An event made by SendEvent has
// its top bit set, and so matches none of these.
const (
	errorPacket   = 0
	replyPacket   = 1
	genericPacket = 35
)

// link stands between xgb and the socket. xgb loses its place on an event of
// over 32 bytes, so link takes every event out of the stream; and xgb cannot
// find the cookie for a socket that it did not dial, so link supplies it.
type link struct {
	net.Conn
	cookie  []byte
	greeted bool

	incoming *bufio.Reader
	setUp    bool
	unread   bytes.Buffer // the rest of the packet that xgb is reading

	propertyTime      atomic.Uint32 // of the last PropertyNotify
	counting, counted atomic.Uint32 // a type of event, and how many have come
	arrived           chan struct{}
	mu                sync.Mutex
	events            []Event
}

func newLink(socket net.Conn, cookie []byte) *link {
	return &link{Conn: socket, cookie: cookie, incoming: bufio.NewReader(socket), arrived: make(chan struct{}, 1)}
}

func (l *link) Write(p []byte) (int, error) {
	if l.greeted {
		return l.Conn.Write(p)
	}
	l.greeted = true
	_, err := l.Conn.Write(Greeting(littleEndian, l.cookie))
	return len(p), err
}

func (l *link) Read(p []byte) (int, error) {
	for l.unread.Len() == 0 {
		if err := l.receive(); err != nil {
			l.unread.Reset()
			return 0, err
		}
	}
	return l.unread.Read(p)
}

// receive reads one packet, and leaves it in unread if it is for xgb.
func (l *link) receive() error {
	if !l.setUp {
		l.setUp = true
		if err := l.fill(8); err != nil {
			return err
		}
		return l.fill(4 * int64(littleEndian.Uint16(l.unread.Bytes()[6:])))
	}
	if err := l.fill(32); err != nil {
		return err
	}
	kind := l.unread.Bytes()[0]
	if kind == replyPacket || kind&0x7f == genericPacket {
		if err := l.fill(4 * int64(littleEndian.Uint32(l.unread.Bytes()[4:]))); err != nil {
			return err
		}
	}
	packet := l.unread.Bytes()
	switch kind {
	case replyPacket:
		return nil
	case errorPacket:
		// xgb would wait for ever after an error that it has no type for.
		if packet[1] > xproto.BadImplementation {
			packet[1] = xproto.BadValue
		}
		return nil
	case xproto.PropertyNotify:
		l.propertyTime.Store(littleEndian.Uint32(packet[12:]))
	case genericPacket:
		if event, ok := parseEvent(packet); ok {
			l.queue(event)
		}
	case byte(l.counting.Load()):
		l.counted.Add(1)
	}
	l.unread.Reset()
	return nil
}

func (l *link) fill(n int64) error {
	_, err := io.CopyN(&l.unread, l.incoming, n)
	return err
}

// queue never blocks, since the consumer may be waiting for a reply that lies behind the event.
func (l *link) queue(event Event) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.events = append(l.events, event)
	select {
	case l.arrived <- struct{}{}:
	default:
	}
}
