package testdesk

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"image"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/godbus/dbus/v5"

	"guard/internal/desktop/gnome"
)

const displaySockets = "/tmp/.X11-unix"

const gnomeSettings = `[org/gnome/shell]
enabled-extensions=['` + gnome.UUID + `']
welcome-dialog-last-shown-version='999'

[org/gnome/desktop/interface]
enable-animations=false
enable-hot-corners=false
font-name='Sans 10'
toolkit-accessibility=true

[org/gnome/desktop/background]
picture-options='none'
primary-color='#34506b'

[org/gnome/desktop/session]
idle-delay=uint32 0

[org/gnome/desktop/notifications]
show-banners=false

[org/gnome/mutter]
check-alive-timeout=uint32 0
center-new-windows=false
`

// StartGNOME runs a session on a headless GNOME Shell with guard's extension, and one monitor of each size, side by side.
// Its programs use Wayland unless they are told otherwise.
func StartGNOME(monitors ...image.Point) (*Desk, error) {
	d, err := startGNOME(monitors)
	// GNOME 43 very rarely hangs as it starts, before any guard has called it. A lasting fault fails the second start too.
	if errors.Is(err, errShellHung) {
		fmt.Fprintln(os.Stderr, "starting GNOME again:", err)
		return startGNOME(monitors)
	}
	return d, err
}

var errShellHung = errors.New("GNOME Shell does not answer")

func startGNOME(monitors []image.Point) (*Desk, error) {
	d := &Desk{}
	err := d.startSession()
	if err == nil {
		err = d.startShell(monitors)
	}
	if err != nil {
		err = errors.Join(err, errors.New(d.ShellLog()))
		d.Close()
		return nil, err
	}
	return d, nil
}

// Session is where guard finds the extension of a desk that StartGNOME made.
func (d *Desk) Session() gnome.Session {
	state := cmp.Or(d.Getenv("GUARD_HOME"), filepath.Join(d.Home, ".local/state/guard"))
	return gnome.Session{RuntimeDir: d.Getenv("XDG_RUNTIME_DIR"), Wayland: d.Getenv("WAYLAND_DISPLAY"), StateDir: state}
}

// ShellLog is what GNOME Shell has printed.
func (d *Desk) ShellLog() string {
	printed, _ := os.ReadFile(filepath.Join(d.dir, "shell.log"))
	return string(printed)
}

// InstallExtension does what `guard setup` does on GNOME. It is needed again if the state folder, which has the secret, is lost.
func (d *Desk) InstallExtension() error {
	version, err := gnome.ShellVersion(context.Background())
	if err != nil {
		return fmt.Errorf("cannot run GNOME Shell (`make deps` installs it): %w", err)
	}
	return gnome.Install(gnome.Folder(filepath.Join(d.Home, ".local/share")), d.Session().StateDir, version)
}

func (d *Desk) startShell(monitors []image.Point) error {
	settings := filepath.Join(d.Home, ".config/glib-2.0/settings")
	err := errors.Join(os.MkdirAll(settings, 0o700), os.WriteFile(filepath.Join(settings, "keyfile"), []byte(gnomeSettings), 0o600))
	if err := errors.Join(err, d.InstallExtension()); err != nil {
		return err
	}
	// Mutter would make this folder under its umask, and then refuse it at the next start.
	if os.Mkdir(displaySockets, 0o777) == nil {
		_ = os.Chmod(displaySockets, 0o777|os.ModeSticky) // the Shell says if it is still wrong
	}
	// An empty bus stands in for the system's, so that the Shell reaches nothing of this machine.
	daemon := d.Command("dbus-daemon", "--config-file", d.emptyBus(), "--nofork", "--print-address")
	system, err := startAndReadLine(daemon)
	if err != nil {
		return err
	}
	d.track(daemon)
	d.Env = append(slices.DeleteFunc(d.Env, func(entry string) bool { return entry == "DISPLAY=" }),
		"DBUS_SYSTEM_BUS_ADDRESS="+system, "GSETTINGS_BACKEND=keyfile", "XDG_SESSION_TYPE=wayland", "XDG_CURRENT_DESKTOP=GNOME")
	if err := d.lightenIBus(); err != nil {
		return err
	}
	// Unsafe mode gives tests eyes that are not the extension's: Eval, and screenshots.
	args := []string{"--headless", "--wayland", "--unsafe-mode", "--wayland-display", "wayland-test"}
	for _, size := range monitors {
		args = append(args, "--virtual-monitor", fmt.Sprintf("%dx%d", size.X, size.Y))
	}
	log, err := os.Create(filepath.Join(d.dir, "shell.log"))
	if err != nil {
		return err
	}
	defer func() { _ = log.Close() }()
	shell := d.Command("gnome-shell", args...)
	shell.Stdout, shell.Stderr = log, log
	shell.Env = append(shell.Env, fmt.Sprint("MESA_SHADER_CACHE_DIR=", os.TempDir(), "/guard-shaders-", os.Getuid()))
	if d.shell, err = dbus.Connect(d.Getenv("DBUS_SESSION_BUS_ADDRESS")); err != nil {
		return err
	}
	if err := d.tellBuses(); err != nil {
		return err
	}
	// The bus was started before the settings were there. Qt goes by this.
	if err := d.shell.Object("org.a11y.Bus", "/org/a11y/bus").SetProperty("org.a11y.Status.IsEnabled", dbus.MakeVariant(true)); err != nil {
		return err
	}
	// AT-SPI's registry fails until there is Xwayland, and would be started again for each call of the Shell's.
	if _, err := d.accessibility.RequestName(registry, 0); err != nil {
		return err
	}
	if d.manager, err = d.Launch(shell); err != nil {
		return err
	}
	d.Env = append(d.Env, "WAYLAND_DISPLAY=wayland-test", "QT_QPA_PLATFORM=wayland", "MOZ_ENABLE_WAYLAND=1")
	if err := d.awaitShell(); err != nil {
		return err
	}
	if d.synthetic, err = d.plugIn("synthetic", ""); err != nil {
		return err
	}
	// The pointer begins on Activities, and under Xvfb in the middle.
	return errors.Join(d.synthetic.move(monitors[0].Div(2)), d.Eval(countKeys, nil), d.Eval(countDown, nil), d.tellBuses(), d.offerTree())
}

// offerTree names the accessibility bus on Xwayland, as a session's settings daemon does. Without that Qt 5 may never join it.
// Nor does Qt turn to the registry twice, which could not start until now.
func (d *Desk) offerTree() error {
	address, err := accessibilityAddress(dbus.Connect(d.Getenv("DBUS_SESSION_BUS_ADDRESS")))
	if err != nil {
		return err
	}
	if _, err := d.accessibility.ReleaseName(registry); err != nil {
		return err
	}
	return errors.Join(d.Command("xprop", "-root", "-format", "AT_SPI_BUS", "8s", "-set", "AT_SPI_BUS", address).Run(),
		Await("AT-SPI's registry", func() bool { return len(Control{d, registry, rootPath}.children()) > 0 }))
}

// usEngine is the only one of IBus's own that the Shell uses, whatever the layout.
const usEngine = `<component><name>org.freedesktop.IBus.Simple</name><exec>/usr/libexec/ibus-engine-simple</exec>
<engines><engine><name>xkb:us::eng</name><language>en</language><layout>us</layout></engine></engines></component>`

// lightenIBus starts it without its emoji picker and its 900 other layouts, which cost more than the Shell does.
func (d *Desk) lightenIBus() error {
	folder := filepath.Join(d.dir, "ibus")
	components, _ := filepath.Glob("/usr/share/ibus/component/*.xml") // the pattern is sound
	err := errors.Join(os.Mkdir(folder, 0o700), os.WriteFile(filepath.Join(folder, "simple.xml"), []byte(usEngine), 0o600))
	for _, component := range components {
		if name := filepath.Base(component); name != "gtkextension.xml" && name != "simple.xml" {
			err = errors.Join(err, os.Symlink(component, filepath.Join(folder, name)))
		}
	}
	d.Env = append(d.Env, "IBUS_COMPONENT_PATH="+folder)
	return err
}

// tellBuses gives the environment to the services that they start, as gnome-session does. AT-SPI's registry needs DISPLAY.
func (d *Desk) tellBuses() (err error) {
	variables := map[string]string{}
	for _, entry := range d.Env {
		name, value, _ := strings.Cut(entry, "=")
		variables[name] = value
	}
	for _, bus := range []*dbus.Conn{d.shell, d.accessibility} {
		err = errors.Join(err, bus.BusObject().Call("org.freedesktop.DBus.UpdateActivationEnvironment", 0, variables).Err)
	}
	return err
}

func (d *Desk) emptyBus() string {
	path := filepath.Join(d.dir, "system-bus.conf")
	_ = os.WriteFile(path, fmt.Appendf(nil, `<busconfig><listen>unix:path=%s/system-bus</listen><policy context="default">
<allow send_destination="*"/><allow receive_sender="*"/><allow own="*"/></policy></busconfig>`, d.dir), 0o600) // the daemon says if it is missing
	return path
}

// awaitShell also leaves the overview, in which a session begins.
func (d *Desk) awaitShell() error {
	var unanswered error
	err := Await("GNOME Shell and guard's extension", func() (ready bool) {
		_, absent := os.Stat(d.Session().Socket())
		unanswered = d.Eval(`!Main.layoutManager._startingUp && (Main.overview.hide(), !Main.overview.visible && Main.modalCount === 0)`, &ready)
		return ready && absent == nil || d.manager.Ended()
	})
	if err != nil && unanswered != nil {
		return fmt.Errorf("%w: %w", errShellHung, unanswered)
	}
	var x11 [2]string
	if err == nil {
		err = d.Eval(`['DISPLAY', 'XAUTHORITY'].map(name => imports.gi.GLib.getenv(name))`, &x11)
	}
	d.Display, d.Env = x11[0], append(d.Env, "DISPLAY="+x11[0], "XAUTHORITY="+x11[1])
	return err
}

// Eval runs JavaScript in the Shell of a desk that StartGNOME made, and decodes its value unless result is nil.
func (d *Desk) Eval(script string, result any) error {
	ctx, cancel := context.WithTimeout(context.Background(), Patience)
	defer cancel()
	var ok bool
	var value string
	err := d.shell.Object("org.gnome.Shell", "/org/gnome/Shell").CallWithContext(ctx, "org.gnome.Shell.Eval", dbus.FlagNoAutoStart, script).Store(&ok, &value)
	switch {
	case err != nil:
		return err
	case !ok:
		return fmt.Errorf("GNOME Shell: %s", value)
	case result == nil:
		return nil
	}
	return json.Unmarshal([]byte(value), result)
}
