//go:build cgo && (darwin || portable)

package card

import (
	"errors"
	"image"
	"image/color"
	"image/draw"
	"runtime"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/driver/desktop"
	"github.com/go-gl/glfw/v3.3/glfw"

	"guard/confirm"
)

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

// backdrop fills the card's clear corners.
var backdrop = color.RGBA{0x1c, 0x1d, 0x22, 0xff}

// showing is one prompt on the screen. It is used on the main thread only.
type showing struct {
	prompt  *confirm.Prompt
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
	s := &showing{prompt: confirm.NewPrompt(request, room, scale), keys: keys{}}
	frame := image.NewRGBA(image.Rectangle{Max: s.prompt.Size()})
	draw.Draw(frame, frame.Rect, image.NewUniform(backdrop), image.Point{}, draw.Src)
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
	if pixels, _ := window.Canvas().PixelCoordinateForPosition(fyne.NewPos(span, 0)); pixels > 0 && float32(pixels)/span != scale {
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
