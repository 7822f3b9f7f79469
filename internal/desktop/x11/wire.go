package x11

import (
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"net"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jezek/xgb"
	"github.com/jezek/xgb/xproto"
)

// patience bounds the server's silence: it may be stopped, or grabbed by a program that is.
const patience = 10 * time.Second

var errSilent = errors.New("the X server has not answered")

var order = binary.LittleEndian

// wire stands between xgb and the socket. It joins requests into one write,
// gives up on a silent server, and drops events, which xgb has no use for and
// which would in time fill xgb's queue and block it.
type wire struct {
	net.Conn
	incoming *bufio.Reader
	setUp    bool
	// unread is how much of the current packet xgb has yet to read.
	unread int
	// ping is the start of a message that an application has yet to send back.
	ping atomic.Uint64
	// watches, which are its keys, are given every event.
	watches sync.Map

	mutex sync.Mutex
	// greeting replaces xgb's, which lacks the cookie for a socket that it did not dial.
	greeting []byte
	// sent and answered are sequence numbers.
	sent, answered uint16
	corks          int
	corked         []byte
	lost           error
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
	err := w.SetDeadline(time.Now().Add(patience))
	if err == nil {
		_, err = w.Conn.Write(w.corked)
	}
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
		w.lost = fmt.Errorf("%w for %v", errSilent, patience)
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
	const errorPacket, replyPacket, size, setupSize = 0, 1, 32, 8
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
	switch head[0] {
	case replyPacket:
		w.unread = size + 4*int(xgb.Get32(head[4:]))
	case errorPacket:
		// xgb would wait for ever after an extension's error, which it has no type for.
		w.unread, head[1] = size, min(head[1], xproto.BadImplementation)
	default:
		const sentByClient = 0x80
		if head[0] == xproto.ClientMessage|sentByClient && xgb.Get64(head[12:]) == w.ping.Load() {
			w.ping.Store(0)
		}
		for watch := range w.watches.Range {
			watch.(*selectionWatch).hear(head)
		}
		_, err := w.incoming.Discard(size)
		return err
	}
	w.mutex.Lock()
	defer w.mutex.Unlock()
	w.answered = xgb.Get16(head[2:])
	return nil
}

// Lost says why the connection has ended; nil while it has not.
func (d *Display) Lost() error {
	d.wire.mutex.Lock()
	defer d.wire.mutex.Unlock()
	return d.wire.lost
}
