package x11

import (
	"errors"
	"fmt"
	"image"
	"io"
	"net"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"

	"github.com/jezek/xgb"
	"github.com/jezek/xgb/xproto"
)

// script is a run of encoded requests that have no replies.
type script [][]byte

// stroke is input that goes down and comes up again. It is planned whole, so a
// failure to plan it presses nothing.
type stroke struct {
	down, up script
	// abandon ends the stroke where it does least, if that differs from up.
	abandon script
	// again repeats the key of a stroke that is down.
	again script
}

// around keeps s down for as long as inner is.
func (s stroke) around(inner stroke) stroke {
	return stroke{down: slices.Concat(s.down, inner.down), up: slices.Concat(inner.up, s.up), again: inner.again}
}

// strike sends a whole stroke in one write, so that guard's death cannot leave half of it.
func (d *Display) strike(s stroke) error { return d.play(slices.Concat(s.down, s.up)) }

func (d *Display) play(requests script) error {
	cookies := make([]*xgb.Cookie, len(requests))
	var done xproto.GetInputFocusCookie
	d.wire.together(func() {
		for i, request := range requests {
			cookies[i] = tell(d.conn, request)
		}
		done = xproto.GetInputFocus(d.conn)
	})
	_, err := done.Reply()
	for _, cookie := range cookies {
		if err == nil {
			err = cookie.Check()
		}
	}
	return err
}

func (d *Display) fake(event, detail byte) []byte {
	const fakeInput = 2
	return encode(d.xtestOpcode, fakeInput, 32, uint32(event)|uint32(detail)<<8)
}

func (d *Display) fakeKey(keycode xproto.Keycode) stroke {
	press, release := d.fake(xproto.KeyPress, byte(keycode)), d.fake(xproto.KeyRelease, byte(keycode))
	return stroke{down: script{press}, up: script{release}, again: script{release, press}}
}

func (d *Display) fakeMotion(point image.Point) []byte {
	request := d.fake(xproto.MotionNotify, 0)
	xgb.Put32(request[12:], uint32(d.root))
	xgb.Put16(request[24:], uint16(point.X))
	xgb.Put16(request[26:], uint16(point.Y))
	return request
}

// undoerProgram remembers the last whole line of its input, and when that ends
// sends it to the X server on descriptor 3. It stays until the server hangs
// up, since a server drops the unread requests of a client that has left.
//
// It is a shell, and only its built-ins, because a program that links guard as
// a library cannot be started again to serve as the undoer.
const undoerProgram = `trap '' HUP INT TERM
while read -r line; do undo=$line; done
[ -n "$undo" ] || exit 0
printf "$undo" >&3
while read -r line <&3; do :; done`

// undoer is a process that undoes what guard would leave behind if it were killed.
type undoer struct {
	display *Display
	process *exec.Cmd
	orders  io.WriteCloser
	// hangUp makes the server close the undoer's connection.
	hangUp script
	held   stroke
}

// startUndoer needs a connection of its own, so call it outside Exclusively.
func (d *Display) startUndoer() (*undoer, error) {
	socket, resource, err := d.dialForUndoer()
	if err != nil {
		return nil, fmt.Errorf("cannot connect the process that releases keys if guard dies: %w", err)
	}
	defer func() { _ = socket.Close() }()
	const createGC, killClient = 55, 113
	k := &undoer{
		display: d, hangUp: script{encode(createGC, 0, 12, resource, uint32(d.root)), encode(killClient, 0, 4, resource)},
		// In a session of its own, it outlives a kill of guard's process group.
		process: &exec.Cmd{
			Path: "/bin/sh", Args: []string{"sh", "-c", undoerProgram, "guard-undoer"}, Env: []string{}, Dir: "/",
			ExtraFiles: []*os.File{socket}, SysProcAttr: &syscall.SysProcAttr{Setsid: true},
		},
	}
	if k.orders, err = k.process.StdinPipe(); err == nil {
		err = k.process.Start()
	}
	if err != nil {
		return nil, fmt.Errorf("cannot start the process that releases keys if guard dies: %w", err)
	}
	return k, nil
}

// dialForUndoer gives a connection that is past its greeting, and an id that is its to use.
func (d *Display) dialForUndoer() (socket *os.File, resource uint32, err error) {
	w, err := d.dial()
	if err != nil {
		return nil, 0, err
	}
	defer func() { _ = w.Close() }()
	setup, err := w.greet()
	if err != nil {
		return nil, 0, err
	}
	if setup[0] != 1 || len(setup) < 16 {
		return nil, 0, errors.New("the X server takes no more clients")
	}
	if socket, err = fileOf(w.Conn); err != nil {
		return nil, 0, err
	}
	return socket, xgb.Get32(setup[12:]), nil
}

func fileOf(conn net.Conn) (*os.File, error) {
	file, err := conn.(interface{ File() (*os.File, error) }).File()
	if err != nil {
		return nil, err
	}
	if err := syscall.SetNonblock(int(file.Fd()), false); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return file, nil
}

// expect replaces what the undoer would send; nil for nothing.
func (k *undoer) expect(undo script) error {
	var line strings.Builder
	if len(undo) > 0 {
		for _, b := range slices.Concat(slices.Concat(script{k.display.enableXKB()}, undo, k.hangUp)...) {
			fmt.Fprintf(&line, `\%o`, b)
		}
	}
	if _, err := io.WriteString(k.orders, line.String()+"\n"); err != nil {
		return fmt.Errorf("the process that releases keys if guard dies has ended: %w", err)
	}
	return nil
}

// hold sends the first half of a stroke.
func (k *undoer) hold(s stroke) error {
	if s.abandon == nil {
		s.abandon = s.up
	}
	if err := k.expect(s.abandon); err != nil {
		return err
	}
	k.held = s
	return k.display.play(s.down)
}

// Repeat repeats the key that is down.
func (k *undoer) Repeat() error { return k.display.play(k.held.again) }

// Release sends the second half.
func (k *undoer) Release() error { return k.settle(k.held.up) }

// settle leaves the undoing to the undoer if guard's own connection fails.
func (k *undoer) settle(requests script) error {
	if err := k.display.play(requests); err != nil {
		return err
	}
	k.held = stroke{}
	return k.expect(nil)
}

// Close abandons a stroke that is still down, and ends the process.
func (k *undoer) Close() (err error) {
	if k.held.abandon != nil {
		err = k.settle(k.held.abandon)
	}
	_ = k.orders.Close()
	go func() { _ = k.process.Wait() }() // only to reap it
	return err
}
