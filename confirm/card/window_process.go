//go:build cgo && (darwin || portable)

package card

import (
	"encoding/json"
	"errors"
	"fmt"
	"image"
	"image/draw"
	"io"
	"log"
	"os"
	"runtime"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/app"
	"fyne.io/fyne/v2/canvas"
	"fyne.io/fyne/v2/driver/desktop"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"
	"github.com/go-gl/glfw/v3.3/glfw"

	"guard/confirm"
	"guard/internal/quietinit"
)

// Inits run on the main thread, whatever the program's main does with it.
func init() {
	if len(os.Args) == 1 && os.Args[0] == name {
		die(present())
	}
}

// present is the whole life of the presenting process. It returns only on failure.
func present() error {
	quietinit.End() // this package's other init may never run
	log.SetFlags(0) // what is logged becomes guard's account of a failure
	var q question
	if err := json.NewDecoder(os.Stdin).Decode(&q); err != nil {
		return fmt.Errorf("cannot read the question: %w", err)
	}
	go func() {
		_, _ = io.Copy(io.Discard, os.Stdin)
		die(errors.New("guard has gone"))
	}()
	// Fyne would only log this, and carry on.
	if err := glfw.Init(); err != nil {
		return err
	}
	application := app.NewWithID("")
	// With a theme given, Fyne neither watches its settings file nor asks D-Bus.
	application.Settings().SetTheme(theme.DefaultTheme())
	// Only once it runs does Fyne exit for a window that it cannot make.
	application.Lifecycle().SetOnStarted(func() {
		s, err := open(application, q.request())
		if err != nil {
			die(err)
		}
		go s.keepTicking()
	})
	application.Run()
	return errors.New("it was told to quit")
}

func report(answer confirm.Answer) {
	if err := json.NewEncoder(os.NewFile(reportFD, "report")).Encode(answer); err != nil {
		die(err)
	}
}

func die(err error) {
	fmt.Fprintln(os.Stderr, err)
	os.Exit(1)
}

const (
	// device is what the log names as the source of an answer.
	device = "window"
	// tick paces the countdown.
	tick = 50 * time.Millisecond
	// releaseLimit bounds the wait for the answer's keys to come up.
	releaseLimit = 2 * time.Second
	// frameRoom is left around the card for the title bar, in points.
	frameRoom = 60
)

// showing is one prompt on the screen. It is used on the main thread only.
type showing struct {
	prompt  *Prompt
	surface *surface
	keys    keys
	// clock is the time of the tick before lastTick. Fyne's events carry no
	// time, and by this one a press that is read late is still early.
	clock, lastTick time.Time
	answeredAt      time.Time
	reported        bool
}

func open(application fyne.App, request confirm.Request) (*showing, error) {
	monitor := glfw.GetPrimaryMonitor()
	if monitor == nil {
		return nil, errors.New("there is no monitor")
	}
	room, scale := roomOn(monitor)
	s := &showing{prompt: NewPrompt(request, room, scale), keys: keys{}}
	frame := image.NewRGBA(image.Rectangle{Max: s.prompt.Size()})
	fill(frame, frame.Rect, footerColour) // behind the card's clear corners
	s.surface = newSurface(frame, s.handle)
	s.surface.update(s.prompt.Draw(time.Now()))

	window := application.NewWindow(name)
	keyboard, hasKeys := window.Canvas().(desktop.Canvas)
	driver, hasModifiers := application.Driver().(desktop.Driver)
	if !hasKeys || !hasModifiers {
		return nil, errors.New("this build of Fyne has no desktop driver")
	}
	keyboard.SetOnKeyUp(s.keys.release)
	keyboard.SetOnKeyDown(func(key *fyne.KeyEvent) {
		modifiers := driver.CurrentKeyModifiers()
		gesture, ok := s.keys.press(key, modifiers)
		if isChord(key, modifiers, request.HaltHotkey) {
			gesture, ok = confirm.KeyHalt, true
		}
		if ok {
			s.handle(gesture, image.Point{})
		}
	})
	window.SetCloseIntercept(func() { s.handle(confirm.KeyEscape, image.Point{}) })
	window.SetPadded(false)
	window.SetFixedSize(true)
	window.SetContent(s.surface)
	fit := func(pixelsPerUnit float32) {
		window.Resize(fyne.NewSize(float32(frame.Rect.Dx())/pixelsPerUnit, float32(frame.Rect.Dy())/pixelsPerUnit))
		window.CenterOnScreen()
	}
	fit(scale)
	glfw.WindowHint(glfw.Floating, glfw.True)
	window.Show()
	// Fyne settles on its own scale only now.
	const span = 1000
	pixels, _ := window.Canvas().PixelCoordinateForPosition(fyne.NewPos(span, 0))
	if pixels > 0 && float32(pixels)/span != scale {
		fit(float32(pixels) / span)
	}
	window.RequestFocus()
	return s, nil
}

// roomOn gives the pixels that a card may take, and the pixels to the point.
func roomOn(monitor *glfw.Monitor) (image.Point, float32) {
	scale, _ := monitor.GetContentScale()
	scale = min(max(scale, 1), 4)
	_, _, width, height := monitor.GetWorkarea()
	if runtime.GOOS == "darwin" { // which measures in points
		width, height = int(float32(width)*scale), int(float32(height)*scale)
	}
	return image.Pt(width-int(frameRoom*scale), height-int(frameRoom*scale)), scale
}

func (s *showing) handle(gesture confirm.Gesture, at image.Point) {
	s.prompt.Handle(confirm.Input{Gesture: gesture, Device: device, Time: s.clock, At: at})
}

// keepTicking sleeps between ticks, so that Fyne reads its events between any two.
func (s *showing) keepTicking() {
	for {
		time.Sleep(tick)
		fyne.DoAndWait(s.advance)
	}
}

func (s *showing) advance() {
	now := time.Now()
	if s.lastTick.IsZero() {
		s.lastTick = now
		s.prompt.Shown(now)
	}
	s.clock, s.lastTick = s.lastTick, now
	answer, done := s.prompt.Result(s.clock)
	if !done {
		s.surface.update(s.prompt.Draw(s.clock))
		return
	}
	if s.answeredAt.IsZero() {
		s.answeredAt = now
	}
	// A key that is still down would repeat in the window that gets the focus back.
	if !s.reported && (len(s.keys) == 0 || now.Sub(s.answeredAt) > releaseLimit) {
		s.reported = true
		report(answer)
	}
}

// surface is a widget that shows the card's pixels and reports the mouse in them.
type surface struct {
	widget.BaseWidget
	frame   *image.RGBA
	picture *canvas.Image
	report  func(confirm.Gesture, image.Point)
}

var (
	_ desktop.Mouseable = (*surface)(nil)
	_ desktop.Hoverable = (*surface)(nil)
)

func newSurface(frame *image.RGBA, report func(confirm.Gesture, image.Point)) *surface {
	s := &surface{frame: frame, picture: canvas.NewImageFromImage(frame), report: report}
	s.picture.ScaleMode = canvas.ImageScaleFastest // by the GPU, if at all
	s.ExtendBaseWidget(s)
	return s
}

func (s *surface) update(parts []*image.RGBA) {
	for _, part := range parts {
		draw.Draw(s.frame, part.Rect, part, part.Rect.Min, draw.Over)
	}
	if len(parts) > 0 {
		s.picture.Refresh()
	}
}

func (s *surface) CreateRenderer() fyne.WidgetRenderer { return widget.NewSimpleRenderer(s.picture) }

func (s *surface) MouseIn(event *desktop.MouseEvent) { s.MouseMoved(event) }

func (s *surface) MouseMoved(event *desktop.MouseEvent) {
	s.report(confirm.PointerMove, s.pixelAt(event))
}

func (s *surface) MouseOut() { s.report(confirm.PointerMove, image.Pt(-1, -1)) }

func (s *surface) MouseDown(event *desktop.MouseEvent) { s.button(confirm.PointerDown, event) }

func (s *surface) MouseUp(event *desktop.MouseEvent) { s.button(confirm.PointerUp, event) }

func (s *surface) button(gesture confirm.Gesture, event *desktop.MouseEvent) {
	if event.Button == desktop.MouseButtonPrimary {
		s.report(gesture, s.pixelAt(event))
	}
}

func (s *surface) pixelAt(event *desktop.MouseEvent) image.Point {
	at, size, pixels := event.Position, s.Size(), s.frame.Rect.Size()
	return image.Pt(int(at.X/size.Width*float32(pixels.X)), int(at.Y/size.Height*float32(pixels.Y)))
}
