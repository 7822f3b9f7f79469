package sandbox

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"sync"
	"syscall"

	"golang.org/x/sys/unix"
	"golang.org/x/term"
)

// terminals keep the user's own from the agent, which can read it but writes through a sieve.
type terminals struct {
	screens []*screen
	// given are the streams that the agent gets.
	given    []*os.File
	relaying sync.WaitGroup
}

// screen is a pseudo-terminal that stands in for a real one.
type screen struct {
	shown, master, slave *os.File
	device               uint32
	// modes are the stand-in's, as last seen.
	modes unix.Termios
}

func isTerminal(file *os.File) bool { return file != nil && term.IsTerminal(int(file.Fd())) }

// standIn replaces the streams of spec that are terminals.
func (t *terminals) standIn(spec *Spec) (err error) {
	if isTerminal(spec.Stdin) {
		spec.Stdin, err = onlyToRead(spec.Stdin)
		t.given = append(t.given, spec.Stdin)
	}
	for _, stream := range []**os.File{&spec.Stdout, &spec.Stderr} {
		if err == nil && isTerminal(*stream) {
			*stream, err = t.screenFor(*stream)
		}
	}
	if err != nil {
		return fmt.Errorf("cannot give the agent a terminal of its own: %w", err)
	}
	return nil
}

// onlyToRead gives a terminal's input in a form that cannot be written to, nor opened again by way of /proc.
func onlyToRead(terminal *os.File) (*os.File, error) {
	if _, err := unix.IoctlGetInt(int(terminal.Fd()), unix.TIOCGSID); err == nil {
		return os.Open("/dev/tty") // which names nothing in the agent's session
	}
	// It is not guard's controlling terminal, so the agent could make it its own.
	reader, writer, err := os.Pipe()
	if err == nil {
		go func() { _, _ = io.Copy(writer, terminal); writer.Close() }()
	}
	return reader, err
}

func (t *terminals) screenFor(shown *os.File) (*os.File, error) {
	device, deviceErr := unix.IoctlGetUint32(int(shown.Fd()), unix.TIOCGDEV)
	for _, s := range t.screens {
		if s.device == device {
			return s.slave, nil
		}
	}
	modes, modesErr := unix.IoctlGetTermios(int(shown.Fd()), unix.TCGETS)
	if err := errors.Join(deviceErr, modesErr); err != nil {
		return nil, err
	}
	s := &screen{shown: shown, device: device, modes: *modes}
	var err error
	if s.master, s.slave, err = openPseudoTerminal(); err != nil {
		return nil, err
	}
	t.screens, t.given = append(t.screens, s), append(t.given, s.slave)
	err = unix.IoctlSetTermios(int(s.slave.Fd()), unix.TCSETS, modes)
	if seen, unread := unix.IoctlGetTermios(int(s.slave.Fd()), unix.TCGETS); unread == nil {
		s.modes = *seen // a pseudo-terminal does not take them all
	}
	t.resize()
	t.relaying.Go(s.relay)
	return s.slave, err
}

func openPseudoTerminal() (master, slave *os.File, err error) {
	const flags = os.O_RDWR | syscall.O_NOCTTY
	if master, err = os.OpenFile("/dev/ptmx", flags, 0); err != nil {
		return nil, nil, err
	}
	number, err := unix.IoctlGetUint32(int(master.Fd()), unix.TIOCGPTN)
	if err = errors.Join(err, unix.IoctlSetPointerInt(int(master.Fd()), unix.TIOCSPTLCK, 0)); err == nil {
		slave, err = os.OpenFile(fmt.Sprint("/dev/pts/", number), flags, 0)
	}
	if err != nil {
		return nil, nil, errors.Join(err, master.Close())
	}
	return master, slave, nil
}

// relay runs until nothing has the stand-in open.
func (s *screen) relay() {
	var filter sieve
	for buffer := make([]byte, 32<<10); ; {
		n, err := s.master.Read(buffer)
		// curses sets the keyboard's modes on its output, and then draws.
		if modes, err := unix.IoctlGetTermios(int(s.master.Fd()), unix.TCGETS); err == nil && *modes != s.modes {
			s.modes = *modes
			_ = unix.IoctlSetTermios(int(s.shown.Fd()), unix.TCSETS, modes)
		}
		output := buffer[:n]
		if both := uint32(unix.OPOST | unix.ONLCR); s.modes.Oflag&both == both {
			output = bytes.ReplaceAll(output, []byte("\r\n"), []byte("\n")) // the real one adds its own
		}
		if output = filter.sift(output); err != nil && filter.drew {
			output = []byte("\x1b[m\x1b(B\x0f\x1b[?25h") // so that what follows can be read
		}
		if len(output) > 0 {
			_, _ = s.shown.Write(output) // if it has hung up, guard hears of that
		}
		if err != nil {
			return
		}
	}
}

func (t *terminals) resize() {
	for _, s := range t.screens {
		if size, err := unix.IoctlGetWinsize(int(s.shown.Fd()), unix.TIOCGWINSZ); err == nil {
			_ = unix.IoctlSetWinsize(int(s.master.Fd()), unix.TIOCSWINSZ, size)
		}
	}
}

// close shows the last of the output. The agent must have ended.
func (t *terminals) close() {
	for _, file := range t.given {
		_ = file.Close() // nil is harmless
	}
	t.relaying.Wait()
	for _, s := range t.screens {
		s.master.Close()
	}
}
