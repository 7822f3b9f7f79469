package atspi

import (
	"cmp"
	"context"
	"fmt"
	"net"
	"path"
	"slices"

	"guard/internal/desktop"
	"guard/internal/proc"
)

// Flatpak puts a proxy between a program and the bus, which then knows the program by the proxy's process.
const (
	busProxy = "xdg-dbus-proxy"
	// flatpakSocket is for a program that has overwritten its environment, as Chromium does.
	flatpakSocket = "/run/flatpak/at-spi-bus"
)

// speakerOf is the process that is on the bus for a window's: that one itself, or
// the proxy which, by the kernel's word, listens on the socket that it was given as its bus.
func speakerOf(ctx context.Context, pid int, onBus []application) int {
	isItself := func(a application) bool { return int(a.pid) == pid }
	isProxy := func(a application) bool { return desktop.ProgramName(int(a.pid)) == busProxy }
	if slices.ContainsFunc(onBus, isItself) || !slices.ContainsFunc(onBus, isProxy) {
		return pid
	}
	name := cmp.Or(socketName(proc.EnvironmentOf(pid).Get("AT_SPI_BUS_ADDRESS")), flatpakSocket)
	if path.IsAbs(name) {
		name = fmt.Sprintf("/proc/%d/root%s", pid, name)
	}
	conn, err := new(net.Dialer).DialContext(ctx, "unix", name)
	if err != nil {
		return pid
	}
	defer conn.Close()
	if peer, err := proc.PeerOf(conn.(*net.UnixConn)); err == nil && desktop.ProgramName(peer.PID) == busProxy {
		return peer.PID
	}
	return pid
}

// speaksFor reports whether a node comes from the process itself.
func (b *Bus) speaksFor(n *node, pid int) bool { return int((*b.known.Load())[n.Bus].pid) == pid }
