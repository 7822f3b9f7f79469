//go:build cgo && (darwin || portable)

package card

import (
	"image"
	"image/draw"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
	"fyne.io/fyne/v2/driver/desktop"
	"fyne.io/fyne/v2/widget"

	"guard/confirm"
)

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
