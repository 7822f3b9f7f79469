package terminal

import (
	"context"
	"errors"
	"fmt"
	"time"

	"golang.org/x/sys/unix"
)

// pollInterval stands in for poll and kqueue, which do not work on macOS's /dev/tty.
const pollInterval = 20 * time.Millisecond

// tty is the controlling terminal, giving each key at once and never blocking.
type tty struct {
	fd       int
	original unix.Termios
}

func openTTY() (*tty, error) {
	fd, err := unix.Open("/dev/tty", unix.O_RDWR|unix.O_NONBLOCK|unix.O_CLOEXEC, 0)
	if err != nil {
		return nil, fmt.Errorf("guard has no controlling terminal: %w", err)
	}
	t := &tty{fd: fd}
	if err := t.takeKeys(); err != nil {
		_ = unix.Close(fd)
		return nil, err
	}
	return t, nil
}

func (t *tty) takeKeys() error {
	if err := t.checkForeground(); err != nil {
		return err
	}
	settings, err := unix.IoctlGetTermios(t.fd, getSettings)
	if err != nil {
		return err
	}
	t.original = *settings
	// Without ISIG no key can end or stop the process before it restores these.
	settings.Lflag &^= unix.ICANON | unix.ECHO | unix.ECHONL | unix.ISIG | unix.IEXTEN
	settings.Iflag &^= unix.IXON
	settings.Cc[unix.VMIN], settings.Cc[unix.VTIME] = 1, 0
	return unix.IoctlSetTermios(t.fd, setSettings, settings)
}

// checkForeground keeps a background job from being stopped, past any timeout, for using the terminal.
func (t *tty) checkForeground() error {
	group, err := unix.IoctlGetInt(t.fd, unix.TIOCGPGRP)
	if err != nil {
		return fmt.Errorf("the terminal has gone: %w", err)
	}
	if group != unix.Getpgrp() {
		return errors.New("guard is running in the background")
	}
	return nil
}

// read gives all that has been typed, which may be nothing.
func (t *tty) read() (string, error) {
	if err := t.checkForeground(); err != nil {
		return "", err
	}
	const floodLimit = 1 << 20
	var input []byte
	for buffer := make([]byte, 1024); len(input) < floodLimit; {
		n, err := unix.Read(t.fd, buffer)
		switch {
		case errors.Is(err, unix.EAGAIN):
			return string(input), nil
		case errors.Is(err, unix.EINTR):
		case err != nil || n == 0:
			return "", errors.Join(errors.New("the terminal has gone"), err)
		default:
			input = append(input, buffer[:n]...)
		}
	}
	return "", errors.New("input arrives faster than anybody types")
}

func (t *tty) write(ctx context.Context, text string) error {
	for rest := []byte(text); len(rest) > 0; {
		n, err := unix.Write(t.fd, rest)
		if errors.Is(err, unix.EAGAIN) || errors.Is(err, unix.EINTR) {
			err = pause(ctx)
		}
		if err != nil {
			return err
		}
		rest = rest[max(n, 0):]
	}
	return nil
}

func (t *tty) close() error {
	defer func() { _ = unix.Close(t.fd) }()
	_, _ = t.read() // keeps the rest of the answer from the shell
	if inForeground := t.checkForeground() == nil; !inForeground {
		return nil // a shell that has taken the terminal back has put its own settings on it
	}
	return unix.IoctlSetTermios(t.fd, setSettings, &t.original)
}

func pause(ctx context.Context) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(pollInterval):
		return nil
	}
}
