//go:build linux

package x11_test

import (
	"context"
	"image"
	"os"
	"os/exec"
	"testing"
	"time"

	"github.com/jezek/xgb"
	"github.com/jezek/xgb/xproto"

	"guard/action"
	"guard/confirm"
	"guard/internal/desktop/x11"
	"guard/internal/testdesk"
)

// desk is a private Xvfb with a person, and an application that fills the
// screen, holds the focus and notes all input that reaches it or the root.
type desk struct {
	testing.TB
	*testdesk.Person
	ctx      context.Context
	prompter x11.Overlay
	x        *xgb.Conn
	root     xproto.Window
	app      xproto.Window
	screen   image.Rectangle
}

func newDesk(t testing.TB) *desk { return newDeskOfSize(t, image.Pt(1280, 800)) }

func newDeskOfSize(t testing.TB, size image.Point) *desk {
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	t.Cleanup(cancel)
	d := &desk{TB: t, ctx: ctx, screen: image.Rectangle{Max: size}}
	testdesk.SkipIfQuick(t)
	server, err := testdesk.StartServer(size)
	d.must(err)
	t.Cleanup(server.Close)
	d.prompter.Display = server.Display
	d.Person, err = testdesk.NewPerson(server.Display)
	d.must(err)
	t.Cleanup(d.Close)
	d.x, err = xgb.NewConnDisplay(server.Display)
	d.must(err)
	t.Cleanup(d.x.Close)
	d.root = xproto.Setup(d.x).DefaultScreen(d.x).Root
	d.app = d.mapWindow(d.screen)
	const input = xproto.EventMaskKeyPress | xproto.EventMaskKeyRelease | xproto.EventMaskButtonPress | xproto.EventMaskButtonRelease
	xproto.ChangeWindowAttributes(d.x, d.root, xproto.CwEventMask, []uint32{input})
	xproto.SetInputFocus(d.x, xproto.InputFocusNone, d.app, 0)
	d.must(xproto.ChangeWindowAttributesChecked(d.x, d.app, xproto.CwEventMask, []uint32{input | xproto.EventMaskFocusChange}).Check())
	d.must(d.MoveMouse(image.Pt(3, 3)))
	return d
}

func (d *desk) must(err error) {
	d.Helper()
	if err != nil {
		d.Fatal(err)
	}
}

func (d *desk) mapWindow(area image.Rectangle) xproto.Window {
	id, err := xproto.NewWindowId(d.x)
	d.must(err)
	xproto.CreateWindow(d.x, 0, id, d.root, int16(area.Min.X), int16(area.Min.Y), uint16(area.Dx()), uint16(area.Dy()), 0,
		xproto.WindowClassInputOutput, 0, xproto.CwBackPixel|xproto.CwOverrideRedirect, []uint32{0x808080, 1})
	d.must(xproto.MapWindowChecked(d.x, id).Check())
	return id
}

func (d *desk) command(words ...string) *exec.Cmd {
	command := exec.CommandContext(d.ctx, words[0], words[1:]...)
	command.Env = append(os.Environ(), "DISPLAY="+d.prompter.Display, "HOME="+d.TempDir(), "NO_AT_BRIDGE=1", "DBUS_SESSION_BUS_ADDRESS=disabled:")
	return command
}

func (d *desk) run(words ...string) {
	d.Helper()
	if output, err := d.command(words...).CombinedOutput(); err != nil {
		d.Fatalf("%q: %v: %s", words, err, output)
	}
}

func (d *desk) await(what string, condition func() bool) {
	d.Helper()
	for !condition() {
		select {
		case <-d.ctx.Done():
			d.Fatalf("gave up waiting for %s", what)
		case <-time.After(5 * time.Millisecond):
		}
	}
}

func (d *desk) screenshot() *image.RGBA {
	picture, err := d.Screenshot()
	d.must(err)
	return picture.(*image.RGBA)
}

func (d *desk) pointer() image.Point {
	reply, err := xproto.QueryPointer(d.x, d.root).Reply()
	d.must(err)
	return image.Pt(int(reply.RootX), int(reply.RootY))
}

// stack lists the windows, lowest first.
func (d *desk) stack() []xproto.Window {
	tree, err := xproto.QueryTree(d.x, d.root).Reply()
	d.must(err)
	return tree.Children
}

// received gives what has reached the application since the last call.
func (d *desk) received() (events []xgb.Event) {
	d.x.Sync()
	for {
		event, _ := d.x.PollForEvent()
		if event == nil {
			return events
		}
		if _, toAll := event.(xproto.MappingNotifyEvent); !toAll {
			events = append(events, event)
		}
	}
}

func (d *desk) wantUndisturbed() {
	d.Helper()
	if events := d.received(); len(events) > 0 {
		d.Errorf("the application received %v", events)
	}
}

func (d *desk) wantKeyboardBack() {
	d.Helper()
	d.received()
	d.must(d.Press("x"))
	events := d.received()
	if len(events) < 2 {
		d.Fatalf("typing after the prompt gave %v", events)
	}
	if press, ok := events[0].(xproto.KeyPressEvent); !ok || press.State != 0 {
		d.Errorf("typing after the prompt gave %v", events)
	}
}

func request(classes ...action.Class) confirm.Request {
	return confirm.Request{
		Agent: "tester", App: "files", Window: "Documents", Operation: "Click", Target: action.Label{Role: "push button", Name: "Delete"},
		Classes: append(classes, action.Delete), Consequence: "Files are lost.", Timeout: time.Minute,
		Capture: image.NewRGBA(image.Rect(0, 0, 300, 150)), Outline: image.Rect(200, 100, 280, 130),
	}
}

// asking is a call of Ask in progress.
type asking struct {
	desk   *desk
	done   chan struct{}
	answer confirm.Answer
	err    error
	cancel func()
}

func (d *desk) ask(r confirm.Request) *asking {
	ctx, cancel := context.WithCancel(d.ctx)
	a := &asking{desk: d, done: make(chan struct{}), cancel: cancel}
	go func() {
		defer close(a.done)
		a.answer, a.err = d.prompter.Ask(ctx, r)
	}()
	d.Cleanup(func() { cancel(); <-a.done })
	return a
}

// askLive returns once Allow, or the box before it, is live.
func (d *desk) askLive(r confirm.Request) (*asking, image.Rectangle) {
	d.Helper()
	a := d.ask(r)
	d.must(d.AwaitLive(d.ctx))
	card, err := d.AwaitPrompt(d.ctx)
	d.must(err)
	return a, card
}

func (a *asking) want(decision confirm.Decision, device string) {
	a.desk.Helper()
	<-a.done
	if want := (confirm.Answer{Decision: decision, Device: device}); a.err != nil || a.answer != want {
		a.desk.Fatalf("got %v, %v; want %v", a.answer, a.err, want)
	}
	if a.desk.PromptShowing() {
		a.desk.Error("the prompt outlived Ask")
	}
}

// wantStillOpen shows that nothing has answered so far: input is read in
// order, so an earlier answer would win over this Esc.
func (a *asking) wantStillOpen() {
	a.desk.Helper()
	a.desk.must(a.desk.Press("Escape"))
	a.want(confirm.Denied, "Xvfb keyboard")
}
