package x11

import (
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"

	"github.com/jezek/xgb"
)

// undoerProgram remembers the last whole line of its input, and when that ends
// sends it to the X server on descriptor 3. It stays until the server hangs
// up, since a server drops the unread requests of a client that has left.
//
// It is a shell, and only its built-ins, because a program that links guard as
// a library cannot be started again to serve as the keeper.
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
	// hangUp makes the server close the keeper's connection.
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
			Path: "/bin/sh", Args: []string{"sh", "-c", undoerProgram, "guard-keeper"}, Env: []string{}, Dir: "/",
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

// expect replaces what the keeper would send; nil for nothing.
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

// Hold sends the first half of a stroke.
func (k *undoer) Hold(s stroke) error {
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

// settle leaves the undoing to the keeper if guard's own connection fails.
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
