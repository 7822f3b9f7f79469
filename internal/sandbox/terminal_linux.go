package sandbox

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"sync"

	"github.com/creack/pty"
	"golang.org/x/sys/unix"
	"golang.org/x/term"
)

// terminals keep the user's own from the agent, which can read it but writes through an escapeFilter.
type terminals struct {
	standIns []*standIn
	// given are the streams that the agent gets.
	given    []*os.File
	relaying sync.WaitGroup
}

// standIn is a pseudo-terminal that stands in for a real one.
type standIn struct {
	shown, master, slave *os.File
	device               uint32
	// modes are the stand-in's, as last seen.
	modes unix.Termios
}

func isTerminal(file *os.File) bool { return file != nil && term.IsTerminal(int(file.Fd())) }

// replace replaces the streams of spec that are terminals.
func (t *terminals) replace(spec *Spec) (err error) {
	if isTerminal(spec.Stdin) {
		spec.Stdin, err = onlyToRead(spec.Stdin)
		t.given = append(t.given, spec.Stdin)
	}
	for _, stream := range []**os.File{&spec.Stdout, &spec.Stderr} {
		if err == nil && isTerminal(*stream) {
			*stream, err = t.standInFor(*stream)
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

func (t *terminals) standInFor(shown *os.File) (*os.File, error) {
	device, deviceErr := unix.IoctlGetUint32(int(shown.Fd()), unix.TIOCGDEV)
	for _, s := range t.standIns {
		if s.device == device {
			return s.slave, nil
		}
	}
	modes, modesErr := unix.IoctlGetTermios(int(shown.Fd()), unix.TCGETS)
	if err := errors.Join(deviceErr, modesErr); err != nil {
		return nil, err
	}
	s := &standIn{shown: shown, device: device, modes: *modes}
	var err error
	if s.master, s.slave, err = pty.Open(); err != nil {
		return nil, err
	}
	t.standIns, t.given = append(t.standIns, s), append(t.given, s.slave)
	err = unix.IoctlSetTermios(int(s.slave.Fd()), unix.TCSETS, modes)
	if seen, unread := unix.IoctlGetTermios(int(s.slave.Fd()), unix.TCGETS); unread == nil {
		s.modes = *seen // a pseudo-terminal does not take them all
	}
	t.resize()
	t.relaying.Go(s.relay)
	return s.slave, err
}

// relay runs until nothing has the stand-in open.
func (s *standIn) relay() {
	var escapes escapeFilter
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
		output = escapes.filter(output)
		if err != nil && escapes.drew {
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
	for _, s := range t.standIns {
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
	for _, s := range t.standIns {
		s.master.Close()
	}
}
