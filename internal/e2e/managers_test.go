package e2e

import (
	"image"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"guard/action"
	"guard/internal/testdesk"
)

// flow is a window of testdata/flow.py.
type flow struct {
	*session
	program     *testdesk.Program
	title, file string
}

// startFlow runs it behind a command such as env, if one is given.
func (s *session) startFlow(toolkit string, behind ...string) *flow {
	s.Helper()
	f := &flow{session: s, title: "Flow " + toolkit, file: s.write(toolkit+".txt", "precious")}
	command := slices.Concat(behind, []string{python, s.testdata("flow.py"), toolkit, f.file})
	f.program = s.launch(command[0], command[1:]...)
	s.await(f.title+" to be active", func() bool { // a window manager that is still starting does not do it
		_, _ = s.desk.Output("wmctrl", "-a", f.title)
		active, _ := s.desk.Output("xdotool", "getactivewindow", "getwindowname")
		return strings.Contains(active, f.title)
	})
	return f
}

// bounds is the window's client area.
func (f *flow) bounds() image.Rectangle {
	f.Helper()
	inside, err := f.desk.Inside(f.awaitActive(f.title))
	f.must(err)
	return inside
}

// coreFlow is what must hold on every desktop.
func (f *flow) coreFlow() {
	f.Helper()
	field := f.find(f.title, "text", "")
	f.quietly("click", field)
	f.quietly("type", "ab")
	f.await("the text", func() bool { return field.Text() == "ab" })

	menuRole := map[bool]string{false: "menu", true: "menu item"}[strings.Contains(f.title, "qt")]
	f.quietly("click", f.find(f.title, menuRole, "View"))
	f.quietly("click", f.find(f.title, "menu item", "Zoom In")).judged(action.Ordinary, "Zoom In")
	f.awaitContent(f.file+".log", "zoomed\n")

	button := f.find(f.title, "push button", "Delete")
	asking := f.propose("click", button).prompts()
	f.must(syscall.Kill(f.program.PID, syscall.SIGUSR1))
	f.find(f.title, "label", "2028")
	asking.allow().refused(action.ScreenChanged)

	f.propose("click", button).deny().judged(action.Delete, "Delete")
	f.quietly("type", "c") // once this shows, any earlier input has had its effect
	f.await("more text", func() bool { return field.Text() == "abc" })
	f.expectKept(f.file)

	f.approved("click", button).judged(action.Delete, "Delete")
	f.awaitGone(f.file)
}

// dragBy allows a drag from a point, and waits for the window to have these bounds.
func (f *flow) dragBy(from, way image.Point, want image.Rectangle) {
	f.Helper()
	f.setPolicy(`rule = [{effect = "ask", app = "flow.py"}]`)
	defer f.setPolicy("")
	f.approved("drag", from, from.Add(way))
	if testdesk.Await("", func() bool { return f.bounds() == want }) != nil {
		f.Fatalf("the window is at %v, want %v", f.bounds(), want)
	}
}

func TestTheCoreFlowUnderEachWindowManager(t *testing.T) {
	t.Parallel()
	managers := []string{"openbox", "xfwm4", "kwin_x11", "mutter", "i3"}
	if testdesk.OnGNOME() {
		managers = []string{"gnome-shell"}
	}
	for _, manager := range managers {
		t.Run(manager, func(t *testing.T) {
			s := newSessionOfSize(t, image.Pt(1024, 768))
			if !s.desk.IsGNOME() {
				s.under(manager)
			}
			for _, toolkit := range []string{"gtk3", "qt5"} {
				f := s.startFlow(toolkit)
				f.coreFlow()
				if manager != "i3" && toolkit == "gtk3" && !s.desk.IsGNOME() { // where the manager draws the title bar
					box, way := f.bounds(), image.Pt(90, 70)
					f.dragBy(image.Pt(box.Min.X+box.Dx()/2, box.Min.Y-10), way, box.Add(way))
				}
				if toolkit == "qt5" {
					s.expectDoctor("guard can read 1 of 1")
				}
				f.program.Stop()
			}
		})
	}
}

func TestAWindowFollowsADragOfItsOwnTitleBar(t *testing.T) {
	f := newSession(t).startFlow("headerbar")
	box, way := f.bounds(), image.Pt(90, 120)
	f.dragBy(box.Min.Add(image.Pt(100, 25)), way, box.Add(way))
}

// behindProxy gives the command that confines a program as Flatpak does: in namespaces of its own, with a filtered bus.
func (s *session) behindProxy() []string {
	s.Helper()
	bus := s.tool("dbus-send", "--print-reply=literal", "--dest=org.a11y.Bus", "/org/a11y/bus", "org.a11y.Bus.GetAddress")
	socket := filepath.Join(s.desk.Getenv("XDG_RUNTIME_DIR"), "proxy")
	s.launch("xdg-dbus-proxy", bus, socket, "--filter", "--sloppy-names",
		"--call=org.a11y.atspi.Registry=org.a11y.atspi.Socket.Embed@/org/a11y/atspi/accessible/root",
		"--call=org.a11y.atspi.Registry=org.a11y.atspi.Registry.GetRegisteredEvents@/org/a11y/atspi/registry")
	s.await("the proxy", func() bool { return exists(socket) })
	return []string{
		"bwrap", "--dev-bind", "/", "/", "--unshare-pid", "--unshare-net", "--die-with-parent", "--proc", "/proc", "--tmpfs", "/run",
		"--ro-bind", socket, "/run/flatpak/at-spi-bus", "env", "AT_SPI_BUS_ADDRESS=unix:path=/run/flatpak/at-spi-bus",
	}
}

func TestAProgramBehindABusProxyIsRead(t *testing.T) {
	s := newSession(t)
	confined := s.behindProxy()
	f := s.startFlow("gtk3", confined...)
	field, button := s.find(f.title, "text", ""), s.find(f.title, "push button", "Delete")
	s.quietly("click", field)
	s.approved("click", button).judged(action.Delete, "Delete")
	s.awaitGone(f.file)

	if s.desk.IsGNOME() {
		return // where no window can be given another's title
	}
	// A window of the same size, with no tree, is not taken for that one: outside its sandbox, or inside.
	box := f.bounds()
	s.tool("xdotool", "getactivewindow", "set_window", "--name", "Covered")
	for _, behind := range [][]string{{"env"}, confined} {
		twin := s.startFlow("gtk3", append(behind, "NO_AT_BRIDGE=1")...)
		s.tool("xdotool", "getactivewindow", "set_window", "--name", "Twin")
		twin.title = "Twin"
		if twin.bounds().Size() != box.Size() {
			t.Fatalf("the twin is at %v, and the first at %v", twin.bounds(), box)
		}
		s.start("", "act", "--json", "click", twin.bounds().Max.Sub(image.Pt(40, 40))).exits(0).judged(action.Unknown, "")
		twin.program.Stop()
		s.awaitActive("Covered")
	}
}
