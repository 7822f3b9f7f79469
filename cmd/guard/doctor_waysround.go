package main

import (
	"context"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"net/netip"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/jezek/xgb"
	"github.com/jezek/xgb/res"
	"github.com/jezek/xgb/xproto"

	"guard/internal/desktop/x11"
)

const firstXPort = 6000

// checkWaysRound looks for ways to the display that do not pass guard. It reads the
// kernel's tables and asks the display itself; it connects to no other port.
func checkWaysRound(ctx context.Context, display string) (findings []finding) {
	address, err := x11.ParseAddress(display)
	if err != nil {
		return nil // the display's own finding says so
	}
	warn := func(subject string, problem error, fix string) {
		if problem != nil {
			findings = append(findings, warning(subject, problem.Error(), fix))
		}
	}
	open := listeners()
	warn("VNC", servedByVNC(display, open),
		"stop that server, give it a password that the agent cannot read, or serve it on a Unix socket")
	warn("X over TCP", servedOverTCP(address, open), "start the X server with -nolisten tcp, or use `guard desktop`")
	warn("X cookie", admitsWithoutCookie(ctx, address),
		"start the X server with -auth, and remove what `xhost` lists; `guard run` keeps its agent out in any case")
	if findings == nil {
		return []finding{{subject: "ways round", detail: "the display wants a cookie, and is not served over TCP or VNC"}}
	}
	return findings
}

func servedOverTCP(display x11.Address, open []listener) error {
	at := addresses(open, func(l listener) bool { return int(l.address.Port()) == firstXPort+display.Number })
	if at != "" {
		return fmt.Errorf("this display listens on %s, which is a way round guard", at)
	}
	return nil
}

func admitsWithoutCookie(ctx context.Context, display x11.Address) error {
	const timeout, success = 5 * time.Second, 1
	conn, err := display.Dial(ctx)
	if err == nil {
		defer conn.Close()
		_ = conn.SetDeadline(time.Now().Add(timeout))
		_, err = conn.Write(x11.Greeting(binary.LittleEndian, nil))
	}
	answer := make([]byte, 1)
	if err == nil {
		_, err = io.ReadFull(conn, answer)
	}
	switch {
	case err != nil:
		return fmt.Errorf("cannot tell whether the display wants a cookie: %w", err)
	case answer[0] == success:
		return errors.New("the display takes clients without a cookie, so a program that reaches its socket can go round guard")
	}
	return nil
}

// servedByVNC finds a VNC server among the display's clients, as x11vnc is, or in the X server itself, as in Xvnc.
func servedByVNC(display string, open []listener) error {
	conn, err := xgb.NewConnDisplay(display)
	if err != nil {
		return fmt.Errorf("cannot tell whether VNC serves the display: %w", err)
	}
	defer conn.Close()
	builtIn := slices.ContainsFunc([]string{"VNC-EXTENSION", "TIGERVNC"}, func(name string) bool {
		reply, err := xproto.QueryExtension(conn, uint16(len(name)), name).Reply()
		return err == nil && reply.Present
	})
	server, clients := processesOf(conn)
	var found []string
	for _, p := range append(clients, server) {
		name := p.name()
		if !isVNCServer(name) && (p != server || !builtIn) {
			continue
		}
		if at := addresses(open, p.owns()); at != "" {
			found = append(found, fmt.Sprintf("%s (process %d) on %s", name, p, at))
		}
	}
	if found == nil {
		return nil
	}
	return fmt.Errorf("this display is served by %s. An open VNC port is a way round guard, from the sandbox too",
		strings.Join(found, " and "))
}

func isVNCServer(name string) bool {
	name = strings.ToLower(name)
	return strings.Contains(name, "vnc") && !strings.Contains(name, "viewer") || name == "vino-server" || name == "krfb"
}

// processesOf asks the X server for its own process, which is its client 0, and for its local clients'.
func processesOf(conn *xgb.Conn) (server process, clients []process) {
	if res.Init(conn) != nil {
		return 0, nil
	}
	const everyClient = 0
	wanted := []res.ClientIdSpec{{Client: everyClient, Mask: res.ClientIdMaskLocalClientPID}}
	reply, err := res.QueryClientIds(conn, 1, wanted).Reply()
	if err != nil {
		return 0, nil
	}
	for _, id := range reply.Ids {
		switch {
		case len(id.Value) == 0:
		case id.Spec.Client == 0:
			server = process(id.Value[0])
		case !slices.Contains(clients, process(id.Value[0])):
			clients = append(clients, process(id.Value[0]))
		}
	}
	return server, clients
}

// listener is a TCP socket that accepts connections.
type listener struct {
	address    netip.AddrPort
	uid, inode string
}

func listeners() []listener {
	four, _ := os.ReadFile("/proc/net/tcp")
	six, _ := os.ReadFile("/proc/net/tcp6") // absent without IPv6
	return parseListeners(string(four) + string(six))
}

// parseListeners reads the kernel's table, whose addresses are 32-bit words in the machine's byte order.
func parseListeners(table string) []listener {
	const local, state, uid, inode, listening = 1, 3, 7, 9, "0A"
	var found []listener
	for line := range strings.Lines(table) {
		fields := strings.Fields(line)
		if len(fields) <= inode || fields[state] != listening {
			continue
		}
		host, portText, _ := strings.Cut(fields[local], ":")
		words, _ := hex.DecodeString(host)
		for i := 0; i+4 <= len(words); i += 4 {
			binary.NativeEndian.PutUint32(words[i:], binary.BigEndian.Uint32(words[i:]))
		}
		address, ok := netip.AddrFromSlice(words)
		if port, err := strconv.ParseUint(portText, 16, 16); ok && err == nil {
			found = append(found, listener{netip.AddrPortFrom(address, uint16(port)), fields[uid], fields[inode]})
		}
	}
	return found
}

func addresses(open []listener, wanted func(listener) bool) string {
	var all []string
	for _, l := range open {
		if wanted(l) {
			all = append(all, l.address.String())
		}
	}
	return strings.Join(all, ", ")
}

// process is a process's id.
type process uint32

func (p process) read(file string) string {
	content, _ := os.ReadFile(fmt.Sprintf("/proc/%d/%s", p, file))
	return strings.TrimSpace(string(content))
}

func (p process) name() string { return p.read("comm") }

// owns tells the process's listeners. Another user's descriptors cannot be
// read, so there it takes all of that user's on VNC's usual ports.
func (p process) owns() func(listener) bool {
	var held []string
	descriptors, _ := filepath.Glob(fmt.Sprintf("/proc/%d/fd/*", p))
	for _, descriptor := range descriptors {
		if target, err := os.Readlink(descriptor); err == nil {
			held = append(held, target)
		}
	}
	if held != nil {
		return func(l listener) bool { return slices.Contains(held, "socket:["+l.inode+"]") }
	}
	status := p.read("status")
	return func(l listener) bool {
		return l.address.Port()/100 == 59 && strings.Contains(status, "\nUid:\t"+l.uid+"\t")
	}
}
