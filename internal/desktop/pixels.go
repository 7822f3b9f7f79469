package desktop

import (
	"bytes"
	"context"
	"image"
	"strings"

	"guard/action"
)

// pixelLabel is a name that was read by OCR, and the picture that it was read from.
type pixelLabel struct {
	labelAt
	picture *image.RGBA
}

// ReadLabel reads the text under the point, where that is a terminal's or the control has no name.
// A failure leaves the target as unknown as it was.
func (s *scene) ReadLabel(ctx context.Context) (named action.Target, cut, ok bool) {
	at, window := s.action.At, s.receiver().Bounds
	t := carriage{}.describe(s.evidence(pixelLabel{}))
	inTerminal := t.Role == "terminal" && s.action.Op == action.Click
	unnamed := !t.Editable && t.Name == "" && t.Description == ""
	if !at.In(window) || !inTerminal && !unnamed || s.awaitNotices(ctx) != nil {
		return t, false, false
	}
	picture, err := s.desktop.display.Image(ocrReach(at).Intersect(window))
	if err != nil {
		return t, false, false
	}
	label, err := recognise(ctx, picture, at)
	s.offered = pixelLabel{label, picture}
	return carriage{}.describe(s.evidence(s.offered)), label.Cut, err == nil && label.Text != ""
}

// KeepLabel names the target by what ReadLabel read, which may show that the step pastes.
func (s *scene) KeepLabel(ctx context.Context) (err error) {
	defer s.desktop.explain(&err)
	s.label = s.offered
	return s.lookAtCarriage(ctx)
}

func (s *scene) checkLabel(ctx context.Context) error {
	if s.label.Text == "" {
		return nil
	}
	now, err := s.desktop.display.Image(s.label.picture.Rect)
	if err != nil || bytes.Equal(now.Pix, s.label.picture.Pix) {
		return err
	}
	label, err := recognise(ctx, now, s.action.At)
	if err == nil && !strings.EqualFold(label.Text, s.label.Text) {
		err = targetChanged("the text under the point changed while it was being read")
	}
	return err
}
