package testdesk

import (
	"context"
	"errors"
	"fmt"
	"image"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/godbus/dbus/v5"
)

// Patience bounds every wait. It is long because a wait ends on its condition.
const Patience = 60 * time.Second

// Desk is a desktop session: a window manager, a session bus, an accessibility
// bus and a home folder, all of its own.
type Desk struct {
	Display string
	Home    string
	// Env is the environment of the session's programs.
	Env []string

	dir           string
	joined        bool
	server        *Server
	manager       *Program
	programs      []*Program
	accessibility *dbus.Conn
	// shell is the session bus of a desk that StartGNOME made.
	shell *dbus.Conn
	// synthetic are the devices that stand in for XTEST there.
	synthetic devices
	looking   sync.Mutex
}

// Start runs a session on a new Xvfb.
func Start(size image.Point) (*Desk, error) {
	server, err := StartServer(size)
	if err != nil {
		return nil, err
	}
	d := &Desk{Display: server.Display, server: server}
	if err = d.startSession(); err == nil {
		err = d.startWindowManager()
	}
	if err != nil {
		d.Close()
		return nil, err
	}
	return d, nil
}

// Join puts a session bus and a home of its own on a display that is in use,
// so that the programs which it starts leave the user's settings alone.
func Join(display string) (*Desk, error) {
	d := &Desk{Display: display, joined: true}
	if err := d.startSession(); err != nil {
		d.Close()
		return nil, err
	}
	return d, nil
}

func (d *Desk) startSession() (err error) {
	if d.dir, err = os.MkdirTemp("", "guard-desk-"); err != nil {
		return err
	}
	d.Home = filepath.Join(d.dir, "home")
	runtime := filepath.Join(d.dir, "run")
	if err := errors.Join(os.Mkdir(d.Home, 0o700), os.Mkdir(runtime, 0o700)); err != nil {
		return err
	}
	d.Env = []string{
		"PATH=" + os.Getenv("PATH"), "LANG=C.UTF-8", "DISPLAY=" + d.Display, "HOME=" + d.Home, "XDG_RUNTIME_DIR=" + runtime,
		"GUARD_HOME=" + filepath.Join(d.dir, "guard"), "GVFS_DISABLE_FUSE=1", "GDK_SCALE=1",
	}
	var usersBus string
	if d.joined {
		usersBus = d.adoptUsersDisplay()
	}
	daemon := d.Command("dbus-daemon", "--session", "--nofork", "--print-address", "--address=unix:path="+runtime+"/bus")
	session, err := startAndReadLine(daemon)
	if err != nil {
		return err
	}
	d.track(daemon)
	d.Env = append(d.Env, "DBUS_SESSION_BUS_ADDRESS="+session)
	address := usersBus
	if address == "" {
		if address, err = accessibilityAddress(dbus.Connect(session)); err != nil {
			return fmt.Errorf("cannot start the accessibility bus (`make deps` installs it): %w", err)
		}
	}
	d.accessibility, err = dbus.Connect(address)
	return err
}

// adoptUsersDisplay passes on the display's cookie and its accessibility bus,
// if it has one, since starting a second would displace it.
func (d *Desk) adoptUsersDisplay() string {
	cookie := os.Getenv("XAUTHORITY")
	if cookie == "" {
		cookie = filepath.Join(os.Getenv("HOME"), ".Xauthority")
	}
	d.Env = append(d.Env, "XAUTHORITY="+cookie)
	session, err := dbus.SessionBusPrivateNoAutoStartup()
	if err == nil {
		err = errors.Join(session.Auth(nil), session.Hello())
	}
	address, err := accessibilityAddress(session, err)
	if err != nil {
		return ""
	}
	d.Env = append(d.Env, "AT_SPI_BUS_ADDRESS="+address)
	return address
}

func accessibilityAddress(session *dbus.Conn, err error) (string, error) {
	if err != nil {
		return "", err
	}
	defer session.Close()
	var address string
	err = session.Object("org.a11y.Bus", "/org/a11y/bus").Call("org.a11y.Bus.GetAddress", 0).Store(&address)
	return address, err
}

func (d *Desk) startWindowManager() (err error) {
	ready := filepath.Join(d.dir, "openbox-ready")
	openbox := d.Command("openbox", "--startup", "touch "+ready)
	openbox.Env = append(openbox.Env, "XCOMPOSEFILE=/dev/null") // reading the table is half of its start
	if d.manager, err = d.Launch(openbox); err != nil {
		return err
	}
	return Await("Openbox", func() bool {
		_, err := os.Stat(ready)
		return err == nil
	})
}

// ReplaceWindowManager runs another in place of Openbox. Call it before any window is open.
func (d *Desk) ReplaceWindowManager(name string, args ...string) (err error) {
	managed := func() bool {
		events, _ := d.Command("xwininfo", "-root", "-events").Output()
		return strings.Contains(string(events), "SubstructureRedirect")
	}
	d.manager.Stop()
	if err := Await("Openbox to leave", func() bool { return !managed() }); err != nil {
		return err
	}
	if d.manager, err = d.Launch(d.Command(name, args...)); err != nil {
		return err
	}
	return Await(name, managed)
}

// Close ends every program of the session and removes its files.
func (d *Desk) Close() {
	if d.accessibility != nil {
		_ = d.accessibility.Close()
	}
	if d.shell != nil {
		_ = d.shell.Close()
	}
	for _, program := range slices.Backward(d.programs) {
		program.Stop()
	}
	if d.server != nil {
		d.server.Close()
	}
	_ = os.RemoveAll(d.dir) // it is under the temporary folder in any case
}

// ServerPID is the X server of a desk that Start made, or the Shell of one that StartGNOME made.
func (d *Desk) ServerPID() int {
	if d.IsGNOME() {
		return d.manager.PID
	}
	return d.server.process.Process.Pid
}

// AccessibilityPID is the daemon of the desk's accessibility bus.
func (d *Desk) AccessibilityPID() (int, error) {
	var pid uint32
	err := d.accessibility.BusObject().Call("org.freedesktop.DBus.GetConnectionUnixProcessID", 0, "org.freedesktop.DBus").Store(&pid)
	return int(pid), err
}

// Getenv reads the session's environment.
func (d *Desk) Getenv(name string) string {
	for _, entry := range slices.Backward(d.Env) {
		if value, ok := strings.CutPrefix(entry, name+"="); ok {
			return value
		}
	}
	return ""
}

// Command prepares a program to run in the session.
func (d *Desk) Command(name string, args ...string) *exec.Cmd {
	command := exec.Command(name, args...)
	command.Env, command.Dir = slices.Clone(d.Env), d.Home
	return command
}

// Launch starts a program, which Close ends.
func (d *Desk) Launch(command *exec.Cmd) (*Program, error) {
	if err := start(command); err != nil {
		return nil, err
	}
	return d.track(command), nil
}

// Program is a running program and its children.
type Program struct {
	PID  int
	done chan struct{}
}

func (d *Desk) track(command *exec.Cmd) *Program {
	p := &Program{PID: command.Process.Pid, done: make(chan struct{})}
	go func() {
		_ = command.Wait() // tests judge by effects, not by exit statuses
		close(p.done)
	}()
	d.programs = append(d.programs, p)
	return p
}

// Done is closed when the program has exited.
func (p *Program) Done() <-chan struct{} { return p.done }

// Ended reports whether the program has exited.
func (p *Program) Ended() bool {
	select {
	case <-p.done:
		return true
	default:
		return false
	}
}

// Stop ends the program's process group.
func (p *Program) Stop() {
	if p.Ended() {
		return
	}
	_ = syscall.Kill(-p.PID, syscall.SIGTERM)
	select {
	case <-p.done:
	case <-time.After(2 * time.Second):
		_ = syscall.Kill(-p.PID, syscall.SIGKILL)
		<-p.done
	}
}

// Await polls until the condition holds. So as not to hold up what it waits for, it does so ever less often, and less if that is costly.
func Await(what string, condition func() bool) error {
	ctx, cancel := context.WithTimeout(context.Background(), Patience)
	defer cancel()
	for began := time.Now(); ; {
		asked := time.Now()
		if condition() {
			return nil
		}
		select {
		case <-ctx.Done():
			return fmt.Errorf("gave up waiting for %s", what)
		case <-time.After(20*time.Millisecond + min(time.Since(began)/25+time.Since(asked), 200*time.Millisecond)):
		}
	}
}
