package main

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/jezek/xgb"
	"github.com/jezek/xgb/res"
	"github.com/jezek/xgb/xproto"

	"guard/internal/desktop/x11"
)

const firstXPort = 6000

// exposure looks for ways to the display that do not pass guard. It reads the
// kernel's tables and asks the display itself; it connects to no other port.
func exposure(ctx context.Context, display string) []finding {
	address, err := x11.ParseAddress(display)
	if err != nil {
		return nil // the display's own finding says so
	}
	open := listeners()
	var findings []finding
	for _, f := range []finding{
		{Subject: "VNC", Problem: servedByVNC(display, open), Fix: "stop that server, give it a password that the agent cannot read, or serve it on a Unix socket"},
		{Subject: "X over TCP", Problem: servedOverTCP(address, open), Fix: "start the X server with -nolisten tcp, or use `guard desktop`"},
		{Subject: "X cookie", Problem: admitsStrangers(ctx, address), Fix: "start the X server with -auth, and remove what `xhost` lists; `guard run` keeps its agent out in any case"},
	} {
		if f.Advisory = true; f.Problem != nil {
			findings = append(findings, f)
		}
	}
	if findings == nil {
		return []finding{{Subject: "ways round", Detail: "the display wants a cookie, and is not served over TCP or VNC"}}
	}
	return findings
}

func servedOverTCP(display x11.Address, open []listener) error {
	if at := addresses(open, func(l listener) bool { return int(l.address.Port()) == firstXPort+display.Number }); at != "" {
		return fmt.Errorf("this display listens on %s, which is a way round guard", at)
	}
	return nil
}

func admitsStrangers(ctx context.Context, display x11.Address) error {
	const patience, success = 5 * time.Second, 1
	conn, err := display.Dial(ctx)
	if err == nil {
		defer conn.Close()
		_ = conn.SetDeadline(time.Now().Add(patience))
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
	return fmt.Errorf("this display is served by %s. An open VNC port is a way round guard, from the sandbox too", strings.Join(found, " and "))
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
	reply, err := res.QueryClientIds(conn, 1, []res.ClientIdSpec{{Client: everyClient, Mask: res.ClientIdMaskLocalClientPID}}).Reply()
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
