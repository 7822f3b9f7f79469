//go:build linux

package gnome_test

import (
	"errors"
	"fmt"
	"image"
	"slices"
	"testing"

	"github.com/godbus/dbus/v5"

	"guard/action"
	"guard/internal/testdesk"
)

// arrangement is a way of setting two monitors side by side. The first is scaled.
type arrangement struct {
	scale   float64
	logical bool
}

var twoMonitors = []image.Point{{1800, 1200}, {1024, 700}}

// boxes are the monitors' on the stage.
func (a arrangement) boxes() []image.Rectangle {
	first := image.Rectangle{Max: twoMonitors[0]}
	if a.logical {
		first.Max = image.Pt(int(float64(first.Dx())/a.scale), int(float64(first.Dy())/a.scale))
	}
	return []image.Rectangle{first, image.Rectangle{Max: twoMonitors[1]}.Add(image.Pt(first.Dx(), 0))}
}

// arrange does what GNOME's settings do.
func (s *session) arrange(a arrangement) {
	s.Helper()
	const name, untilLogout = "org.gnome.Mutter.DisplayConfig", uint32(1)
	type properties = map[string]dbus.Variant
	type output struct {
		Connector, Mode string
		Properties      properties
	}
	type monitor struct {
		X, Y      int32
		Scale     float64
		Transform uint32
		Primary   bool
		Outputs   []output
	}
	s.eval(`new imports.gi.Gio.Settings({schema_id: 'org.gnome.mutter'}).set_strv('experimental-features', ['scale-monitor-framebuffer'])`, nil)
	bus, err := dbus.Connect(s.desk.Getenv("DBUS_SESSION_BUS_ADDRESS"))
	s.must(err)
	defer func() { _ = bus.Close() }()
	config := bus.Object(name, "/org/gnome/Mutter/DisplayConfig")
	var monitors []monitor
	for i, box := range a.boxes() {
		only := output{fmt.Sprint("Meta-", i), fmt.Sprintf("%dx%d@60.000", twoMonitors[i].X, twoMonitors[i].Y), properties{}}
		monitors = append(monitors, monitor{X: int32(box.Min.X), Scale: []float64{a.scale, 1}[i], Primary: i == 0, Outputs: []output{only}})
	}
	layout := properties{"layout-mode": dbus.MakeVariant(map[bool]uint32{true: 1, false: 2}[a.logical])}
	// It is refused until Mutter has taken in the setting.
	if testdesk.Await("", func() bool {
		state := config.Call(name+".GetCurrentState", 0)
		if err = state.Err; err == nil {
			err = config.Call(name+".ApplyMonitorsConfig", 0, state.Body[0], untilLogout, monitors, layout).Err
		}
		return err == nil
	}) != nil {
		s.must(err)
	}
}

// moveWindow puts the window that has the keyboard near a monitor's corner.
func (p *program) moveWindow(monitor image.Rectangle) {
	p.Helper()
	p.eval(fmt.Sprintf(`global.display.focus_window.move_frame(true, %d, %d)`, monitor.Min.X+41, monitor.Min.Y+71), nil)
}

// wantHits clicks a button at two corners of its colour, and a menu's item at its ends.
func (p *program) wantHits(monitor image.Rectangle) {
	p.Helper()
	var button image.Rectangle
	var target action.Target
	var err error
	resizes := 0
	// A program that has changed monitors takes a while to draw at its new scale, and to say so.
	if testdesk.Await("", func() bool {
		if button = p.find(green); !button.In(monitor) {
			p.moveWindow(monitor) // Mutter may push one back that was too wide before it was rescaled
			return false
		}
		// Under load Mutter may keep a rescaled program's former size. Guard then cannot place it, and asks, until it is resized.
		if window, _ := p.display.FocusWindow(); button.Dx() > window.Visible.Dx() {
			p.Log("resizing", window.Bounds, "which Mutter takes for", window.Visible)
			resizes++
			p.eval(fmt.Sprintf(`global.display.focus_window.move_resize_frame(true, %d, %d, %d, %d)`,
				window.Visible.Min.X, window.Visible.Min.Y, window.Bounds.Dx()-4*resizes, window.Bounds.Dy()), nil)
			return false
		}
		target, err = p.try(click(middle(button)), false)
		return target.Name == "Zoom in" && target.Bounds.In(button.Inset(-8)) && 2*target.Bounds.Dx() > button.Dx()
	}) != nil {
		window, lost := p.display.FocusWindow()
		p.must(errors.Join(fmt.Errorf("the button at %v of %+v is described as %+v", button, window, target), err, lost))
	}
	for _, at := range []image.Point{button.Min.Add(image.Pt(8, 4)), button.Max.Sub(image.Pt(8, 4))} {
		if judged := p.do(click(at)); judged.Name != "Zoom in" {
			p.Errorf("the click at %v was judged as %+v", at, judged)
		}
		p.wantNoted("Zoom in")
	}
	p.fire("Delete", "Delete", p.menuOf(action.Click, cyan))
}

// wantPictures compares guard's with the person's, which has the pixels of the finest monitor.
func (p *program) wantPictures(a arrangement) {
	p.Helper()
	boxes, button := a.boxes(), p.find(green)
	stage := boxes[0].Union(boxes[1])
	monitors, err := p.display.Monitors()
	if p.must(err); !slices.Equal(monitors, boxes) || p.agentSees().Rect != stage {
		p.Errorf("the monitors are %v and a picture is %v, want %v", monitors, p.agentSees().Rect, boxes)
	}
	screen, err := p.person.Screenshot()
	p.must(err)
	seen, have, want := extent(screen, green), screen.Bounds().Dx(), stage.Dx()
	seen = image.Rectangle{Min: seen.Min.Mul(want).Div(have), Max: seen.Max.Mul(want).Div(have)}
	own, err := p.display.OwnImage(p.pressAt(middle(button)).Window, stage)
	p.must(err)
	for _, other := range []image.Rectangle{seen, extent(own, green)} {
		if !other.In(button.Inset(-2)) || !button.In(other.Inset(-2)) {
			p.Errorf("a picture has the button at %v, the person at %v, and the window's own at %v", button, seen, extent(own, green))
		}
	}
}

// wantDrag ends 100 of the program's pixels to the right.
func (p *program) wantDrag(scale int) {
	p.Helper()
	// The pad is in line with the button. A colour's edge may be blurred.
	left, y := p.judge(click(middle(p.find(green)))).Bounds.Min.X, middle(p.find(orange)).Y
	at := func(x int) image.Point { return image.Pt(left+x*scale, y) }
	p.do(action.Action{Op: action.Drag, At: at(50), To: at(150)})
	p.wantNoted("button-press 1 0", "up 1 at 150")
}

func TestScaledMonitorsShareOneSpaceOfCoordinates(t *testing.T) {
	testdesk.SkipIfQuick(t)
	desk, err := testdesk.StartGNOME(twoMonitors...)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(desk.Close)
	person, err := testdesk.NewRemotePerson(desk)
	if err != nil {
		t.Fatal(err)
	}
	layouts := map[string][]arrangement{"physical": {{2, false}}, "logical": {{1.5, true}, {2, true}}}
	programs := map[string]func(*session) *program{
		"GTK 3":    func(s *session) *program { return s.open("gtk.py", "3") },
		"GTK 4":    func(s *session) *program { return s.open("gtk.py", "4") },
		"Qt 6":     func(s *session) *program { return s.open("qt.py", "6") },
		"Chromium": (*session).chromium,
	}
	// Chromium goes first: after others it may open on the unscaled monitor, and is then not always read on the scaled one.
	for _, layout := range []string{"physical", "logical"} {
		for _, name := range []string{"Chromium", "GTK 3", "GTK 4", "Qt 6"} {
			arrangements, open := layouts[layout], programs[name]
			t.Run(layout+"/"+name, func(t *testing.T) {
				s := newSessionAt(t, desk, person)
				s.byGuard = true
				s.arrange(arrangements[0])
				p := open(s)
				for _, a := range arrangements {
					p.arrange(a)
					p.moveWindow(a.boxes()[0])
					p.wantHits(a.boxes()[0])
					if name == "GTK 3" {
						p.wantPictures(a)
						p.wantDrag(map[bool]int{true: 1, false: 2}[a.logical])
					}
				}
				unscaled := arrangements[len(arrangements)-1].boxes()[1]
				p.moveWindow(unscaled)
				p.wantHits(unscaled)
				if name == "Chromium" {
					p.moveWindow(arrangements[len(arrangements)-1].boxes()[0])
					p.wantHits(arrangements[len(arrangements)-1].boxes()[0])
				}
			})
		}
	}
}
