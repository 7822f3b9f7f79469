package x11

import (
	"bufio"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"sync"
	"time"

	"github.com/jezek/xgb"
	"github.com/jezek/xgb/xproto"
)

// serverPatience bounds the server's silence: it may be stopped, or grabbed by a program that is.
const serverPatience = 10 * time.Second

var errSilent = errors.New("the X server has not answered")

// order is the byte order that xgb asks of the server.
var order = binary.LittleEndian

// The first byte of a packet from the server. An event made by SendEvent has sentByClient added.
const (
	errorPacket   = 0
	replyPacket   = 1
	genericPacket = 35
	sentByClient  = 0x80
)

// wire stands between xgb and the socket. It joins requests into one write, supplies the cookie, and takes
// every event out of the stream: xgb loses its place on one of over 32 bytes, and blocks once its queue is full.
type wire struct {
	net.Conn
	incoming *bufio.Reader
	setUp    bool
	// unread is how much of the current packet xgb has yet to read.
	unread int
	// hear is given each event. It must not block, since a reply may lie behind that.
	hear func(event []byte)
	// impatient is set to give up on a silent server.
	impatient bool

	mutex sync.Mutex
	// greeting replaces xgb's, which lacks the cookie for a socket that it did not dial.
	greeting []byte
	// sent and answered are sequence numbers.
	sent, answered uint16
	corks          int
	corked         []byte
	lost           error
}

func dial(ctx context.Context, address Address, hear func(event []byte)) (*wire, error) {
	socket, err := address.Dial(ctx)
	if err != nil {
		return nil, err
	}
	return &wire{Conn: socket, incoming: bufio.NewReader(socket), hear: hear, greeting: Greeting(order, address.Cookie())}, nil
}

// greet is for a connection that xgb does not use. It gives the server's answer.
func (w *wire) greet() ([]byte, error) {
	if _, err := w.Write(nil); err != nil {
		return nil, err
	}
	return w.packet()
}

// packet reads the next packet whole. It is empty if that was an event.
func (w *wire) packet() ([]byte, error) {
	if err := w.nextPacket(); err != nil {
		return nil, err
	}
	whole := make([]byte, w.unread)
	_, err := io.ReadFull(w, whole)
	return whole, err
}

// Write takes one request, as xgb gives them.
func (w *wire) Write(request []byte) (int, error) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	if w.greeting != nil {
		w.corked, w.greeting = w.greeting, nil
	} else {
		w.corked = append(w.corked, request...)
		w.sent++
	}
	return len(request), w.flush()
}

// together sends the requests that f makes in one write. f must await no reply.
func (w *wire) together(f func()) {
	w.cork(1)
	defer w.cork(-1)
	f()
}

func (w *wire) cork(change int) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	w.corks += change
	_ = w.flush() // a failure ends the connection, and so every wait for a reply
}

func (w *wire) flush() error {
	// With 1,000 requests unanswered, xgb waits for the server before it takes another.
	const maxUnanswered = 900
	if w.corks > 0 && w.sent-w.answered < maxUnanswered || len(w.corked) == 0 {
		return nil
	}
	if w.impatient {
		_ = w.SetDeadline(time.Now().Add(serverPatience)) // it fails only on a closed socket, as the write does
	}
	_, err := w.Conn.Write(w.corked)
	w.corked = w.corked[:0]
	return w.lose(err)
}

// lose needs the mutex.
func (w *wire) lose(err error) error {
	switch {
	case err == nil:
		return nil
	case w.lost != nil:
	case errors.Is(err, os.ErrDeadlineExceeded):
		w.lost = fmt.Errorf("%w for %v", errSilent, serverPatience)
	default:
		w.lost = errors.New("the X server has gone away")
	}
	_ = w.Close()
	return w.lost
}

func (w *wire) Read(p []byte) (n int, err error) {
	for w.unread == 0 && err == nil {
		if err = w.nextPacket(); errors.Is(err, os.ErrDeadlineExceeded) && w.mayRest() {
			err = nil
		}
	}
	if err == nil {
		n, err = w.incoming.Read(p[:min(len(p), w.unread)])
		w.unread -= n
	}
	if err != nil {
		w.mutex.Lock()
		defer w.mutex.Unlock()
		err = w.lose(err)
	}
	return n, err
}

// mayRest lifts the deadline if the server owes nothing.
func (w *wire) mayRest() bool {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	return w.setUp && w.sent == w.answered && w.SetReadDeadline(time.Time{}) == nil
}

// nextPacket sets unread if the packet is for xgb, and else skips it.
func (w *wire) nextPacket() error {
	const size, setupSize = 32, 8
	if !w.setUp {
		head, err := w.incoming.Peek(setupSize)
		if err == nil {
			w.setUp, w.unread = true, setupSize+4*int(xgb.Get16(head[6:]))
		}
		return err
	}
	head, err := w.incoming.Peek(size)
	if err != nil {
		return err
	}
	length := size
	if head[0] == replyPacket || head[0]&^sentByClient == genericPacket {
		length += 4 * int(xgb.Get32(head[4:]))
	}
	switch head[0] {
	case replyPacket:
		w.unread = length
	case errorPacket:
		// xgb would wait for ever after an extension's error, which it has no type for.
		w.unread, head[1] = size, min(head[1], xproto.BadImplementation)
	default:
		event, err := w.incoming.Peek(length)
		if err == nil {
			w.hear(event)
			_, err = w.incoming.Discard(length)
		}
		return err
	}
	w.mutex.Lock()
	defer w.mutex.Unlock()
	w.answered = xgb.Get16(head[2:])
	return nil
}

// signal never blocks, so woken needs room for one.
func signal(woken chan<- struct{}) {
	select {
	case woken <- struct{}{}:
	default:
	}
}

// ask sends a request that has a reply.
func ask(conn *xgb.Conn, request []byte) *xgb.Cookie {
	cookie := conn.NewCookie(true, true)
	conn.NewRequest(request, cookie)
	return cookie
}

// tell sends a request that has none. Its cookie can be checked.
func tell(conn *xgb.Conn, request []byte) *xgb.Cookie {
	cookie := conn.NewCookie(true, false)
	conn.NewRequest(request, cookie)
	return cookie
}

// encode makes a request whose body is size bytes, beginning with words.
func encode(major, minor byte, size int, words ...uint32) []byte {
	request := make([]byte, 4+size)
	request[0], request[1] = major, minor
	xgb.Put16(request[2:], uint16(len(request)/4))
	for i, word := range words {
		xgb.Put32(request[4+4*i:], word)
	}
	return request
}
