package xproxy

import (
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"runtime"
	"strconv"
	"strings"
	"syscall"
)

const socketDir = "/tmp/.X11-unix"

// Private displays are numbered far from those that X servers choose for themselves.
const firstPrivateNumber, lastPrivateNumber = 700, 999

// AnyNumber asks Claim for a free display.
const AnyNumber = -1

// Display is a display number held as an X server holds it: by a lock file and a socket.
type Display struct {
	Number    int
	Socket    string
	Listeners []*net.UnixListener
	lock      string
}

// Claim takes a display number. With abstract it also takes the number's
// abstract socket, which clients try first; a sandbox cannot reach that one.
func Claim(number int, abstract bool) (*Display, error) {
	if err := os.Mkdir(socketDir, 0o777); err == nil {
		_ = os.Chmod(socketDir, 0o777|fs.ModeSticky) // only other users' X servers need it
	}
	if number != AnyNumber {
		return claim(number, abstract)
	}
	for number = firstPrivateNumber; ; number++ {
		if d, err := claim(number, abstract); err == nil || number == lastPrivateNumber {
			return d, err
		}
	}
}

func claim(number int, abstract bool) (*Display, error) {
	d := &Display{Number: number, Socket: fmt.Sprintf("%s/X%d", socketDir, number)}
	err := d.takeLock(fmt.Sprintf("/tmp/.X%d-lock", number))
	if err == nil {
		err = d.listen(abstract)
	}
	if err != nil {
		d.Close()
		return nil, fmt.Errorf("cannot use display :%d: %w", number, err)
	}
	return d, nil
}

var errTaken = errors.New("another X server or guard has it; choose another number")

// takeLock links a finished file into place, so that nobody reads half of one.
func (d *Display) takeLock(path string) error {
	draft, err := os.CreateTemp("/tmp", ".tX-guard-")
	if err != nil {
		return err
	}
	defer func() { _ = os.Remove(draft.Name()) }()
	_, err = fmt.Fprintf(draft, "%10d\n", os.Getpid())
	if err := errors.Join(err, draft.Chmod(0o444), draft.Close()); err != nil {
		return err
	}
	holder, _ := os.ReadFile(path) // there is usually none
	pid, err := strconv.Atoi(strings.TrimSpace(string(holder)))
	if err == nil && pid > 0 && errors.Is(syscall.Kill(pid, 0), syscall.ESRCH) {
		_ = os.Remove(path) // failing that, so does the link
	}
	if os.Link(draft.Name(), path) != nil {
		return errTaken
	}
	d.lock = path
	return nil
}

func (d *Display) listen(abstract bool) error {
	// A server started with -displayfd or -nolock has sockets and no lock.
	if bound(d.Socket) {
		return errTaken
	}
	_ = os.Remove(d.Socket) // left by a server that was killed
	names := []string{d.Socket}
	if abstract && runtime.GOOS == "linux" {
		names = append(names, "@"+d.Socket)
	}
	for _, name := range names {
		listener, err := net.ListenUnix("unix", &net.UnixAddr{Name: name})
		if err != nil {
			return err
		}
		d.Listeners = append(d.Listeners, listener)
	}
	return os.Chmod(d.Socket, 0o777) // the cookie decides who gets in
}

// bound reports whether a live socket has the path, or the abstract name that mirrors it.
func bound(path string) bool {
	sockets, _ := os.ReadFile("/proc/net/unix") // without it the lock file is all there is
	return strings.Contains(string(sockets), " "+path+"\n") || strings.Contains(string(sockets), " @"+path+"\n")
}

// Close gives the number back.
func (d *Display) Close() {
	for _, listener := range d.Listeners {
		_ = listener.Close() // Serve may have closed it already
	}
	if d.lock != "" {
		_ = os.Remove(d.lock) // a stale one is taken over
	}
}
