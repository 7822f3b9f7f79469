package host

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"image"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/godbus/dbus/v5"

	"guard/internal/desktop"
	"guard/internal/desktop/x11"
	"guard/internal/sandbox"
)

const (
	// Sessions take the lowest numbers, and ssh those from 10.
	firstDisplay, lastDisplay = 20, 99
	startTimeout              = time.Minute
	crashDelay                = 200 * time.Millisecond
)

// startService starts a program that prints a line once it is ready, and returns that line.
func (d *Nested) startService(ctx context.Context, changes []string, command ...string) (string, error) {
	log, err := os.Create(filepath.Join(d.runtime, command[0]+".log"))
	if err != nil {
		return "", err
	}
	defer log.Close()
	reader, writer, err := os.Pipe()
	if err != nil {
		return "", err
	}
	p, err := sandbox.StartUnconfined(ctx, sandbox.Spec{Command: command, Set: changes, Stdout: writer, Stderr: log})
	_ = writer.Close()
	if err != nil {
		_ = reader.Close()
		return "", err
	}
	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	ready := make(chan string, 1)
	go func() {
		defer reader.Close()
		lines := bufio.NewReader(reader)
		if line, err := lines.ReadString('\n'); err == nil {
			ready <- strings.TrimSpace(line)
		}
		_, _ = lines.WriteTo(io.Discard) // the service's children write here too
	}()
	select {
	case line := <-ready:
		d.programs = append(d.programs, p)
		go func() {
			const killed = 128
			if status := p.Wait(); status > killed {
				d.end(fmt.Errorf("%s crashed, with status %d: %s", command[0], status, logTail(log.Name())))
			}
			// Closing the window fails every service, but so does another's crash, which should be the one heard.
			time.Sleep(crashDelay)
			d.end(nil)
		}()
		return line, nil
	case <-p.Done():
		return "", fmt.Errorf("%s did not start: %s", command[0], logTail(log.Name()))
	case <-ctx.Done():
		p.Stop()
		return "", fmt.Errorf("%s did not start: %w", command[0], context.Cause(ctx))
	}
}

func logTail(log string) string {
	const limit = 600
	said, _ := os.ReadFile(log)
	return strings.TrimSpace(string(said[max(0, len(said)-limit):]))
}

// startServer picks the number itself: left to choose, Xephyr can take the socket of a compositor's Xwayland.
func (d *Nested) startServer(ctx context.Context, size image.Point) error {
	cookie, authority := newCookie(), filepath.Join(d.runtime, "Xauthority")
	for number := firstDisplay; number <= lastDisplay; number++ {
		if displayTaken(number) {
			continue
		}
		if err := os.WriteFile(authority, x11.Xauthority(number, cookie), 0o600); err != nil {
			return err
		}
		d.Display = ":" + strconv.Itoa(number)
		// Without -no-host-grab, Xephyr keeps Ctrl+Shift for itself. Without -sw-cursor,
		// it loses the motion of a mouse that the prompt holds, and crashes when that is let go.
		_, err := d.startService(ctx, nil, "Xephyr", d.Display, "-displayfd", "1", "-auth", authority,
			"-nolisten", "tcp", "-noreset", "-no-host-grab", "-sw-cursor",
			"-screen", fmt.Sprintf("%dx%dx24", size.X, size.Y), "-name", "guard-desktop", "-title", "guard desktop "+d.Display)
		if err != nil && strings.Contains(err.Error(), "Cannot establish any listening sockets") {
			continue // another server was quicker
		}
		if err != nil {
			return err
		}
		d.Changes = d.environment(authority)
		return drawHint(ctx, d.Display, cookie)
	}
	return errors.New("no display number is free")
}

func displayTaken(number int) bool {
	_, socketErr := os.Lstat(fmt.Sprintf("/tmp/.X11-unix/X%d", number))
	_, lockErr := os.Lstat(fmt.Sprintf("/tmp/.X%d-lock", number))
	return socketErr == nil || lockErr == nil
}

func (d *Nested) startBuses(ctx context.Context) error {
	address, err := d.startService(ctx, d.Changes, "dbus-daemon", "--session", "--nofork", "--print-address",
		"--address=unix:path="+dbus.EscapeBusAddressValue(filepath.Join(d.runtime, "bus")))
	if err != nil {
		return err
	}
	d.Changes = append(d.Changes, "DBUS_SESSION_BUS_ADDRESS="+address)
	session, err := dbus.Connect(address)
	if err != nil {
		return fmt.Errorf("cannot reach the desktop's session bus: %w", err)
	}
	defer session.Close()
	// Asking for its address starts it, and it then advertises itself on the display.
	launcher := session.Object("org.a11y.Bus", "/org/a11y/bus")
	if err := launcher.CallWithContext(ctx, "org.a11y.Bus.GetAddress", 0).Err; err != nil {
		return fmt.Errorf("cannot start the accessibility bus (the package at-spi2-core): %w", err)
	}
	return nil
}

func (d *Nested) startWindowManager(ctx context.Context) error {
	folder := filepath.Join(d.settings, "openbox")
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return err
	}
	if err := os.WriteFile(filepath.Join(folder, "menu.xml"), menu(desktop.Installed()), 0o600); err != nil {
		return err
	}
	_, err := d.startService(ctx, d.Changes, "openbox", "--sm-disable", "--startup", "echo ready")
	return err
}
