package xproxy

import (
	"errors"
	"net"
	"slices"

	"golang.org/x/sys/unix"

	"guard/internal/desktop"
	"guard/internal/proc"
)

// oneShots are the programs that do one thing and exit, and whose status is all that their caller sees.
var oneShots = []string{"xdotool", "wmctrl", "xte", "xdo", "xkill", "xvkbd", "xprop", "xset", "xmodmap", "setxkbmap", "xclip", "xsel"}

// peer is who is behind a connection. Its program decides how a refusal is
// reported, never whether there is one, so lying gains it nothing.
type peer struct {
	uid     int
	program string
	oneShot bool
}

func identify(conn *net.UnixConn) peer {
	who, err := proc.PeerOf(conn)
	if err != nil {
		return peer{uid: -1}
	}
	if who.PID == 0 {
		return peer{uid: who.UID, program: "a client", oneShot: true}
	}
	program := desktop.ProgramName(who.PID)
	return peer{who.UID, program, slices.Contains(oneShots, program)}
}

// watchForHangUp cancels the client's context if it disconnects before stop is called.
func (c *client) watchForHangUp() (stop func()) {
	stopped := make(chan struct{})
	go func() {
		for {
			select {
			case <-stopped:
				return
			default:
			}
			if c.hungUp() {
				c.cancel(errors.New("the program that proposed this has ended"))
				return
			}
		}
	}()
	return func() { close(stopped) }
}

// hungUp waits briefly. It polls, since reading would stop at the requests that are still to be handled.
func (c *client) hungUp() bool {
	const milliseconds = 50
	raw, err := c.conn.SyscallConn()
	events := []unix.PollFd{{}}
	return err != nil || raw.Control(func(fd uintptr) {
		events[0].Fd = int32(fd)
		_, _ = unix.Poll(events, milliseconds) // an interrupted poll is simply made again
	}) != nil || events[0].Revents != 0
}
