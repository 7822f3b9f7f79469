package desktop

import (
	"bytes"
	"context"
	"image"
	"slices"
	"strings"

	"guard/action"
	"guard/gate"
	"guard/risk"
	"guard/screenstate"
)

// pixelScene is a scene whose target was named by OCR. The name stays out of
// the sight, so that a recheck compares what it always does.
type pixelScene struct {
	settingScene
	label labelAt
	// seen is the picture that the label was read from.
	seen *image.RGBA
}

func (s pixelScene) Target() action.Target {
	t := s.settingScene.Target()
	if !t.HoldsPasted { // or the name would repeat what was pasted
		t.Name, t.Bounds, t.FromPixels = s.label.Text, s.label.Bounds.Inset(-4), true
	}
	return t
}

// Capture refuses if the person would be shown another label than the one that is named.
func (s pixelScene) Capture(ctx context.Context) (screenstate.State, error) {
	state, err := s.scene.Capture(ctx)
	if err != nil {
		return state, err
	}
	now, err := s.desktop.display.Image(s.seen.Rect)
	if err != nil || bytes.Equal(now.Pix, s.seen.Pix) {
		return state, err
	}
	label, err := recognise(ctx, now, s.action.At)
	if err == nil && !strings.EqualFold(label.Text, s.label.Text) {
		err = &screenstate.Change{Reason: action.TargetChanged, What: "the text under the point changed while it was being read"}
	}
	return state, err
}

// namedByPixels gives the scene with a name for a target that has none, if one can be read.
// A failure leaves the target as unknown as it was.
func (s settingScene) namedByPixels(ctx context.Context) gate.Scene {
	a, t := s.action, s.Target()
	inTerminal := t.Role == "terminal" && a.Op == action.Click
	switch {
	case !a.Op.Clicks() && a.Op != action.Drag, !a.At.In(s.receiver().Bounds), t.Editable && !inTerminal:
		return s
	case inTerminal:
	case t.Name != "", t.Description != "", !slices.Contains(risk.Classify(a, t).Classes, action.Unknown):
		return s
	}
	seen, err := s.desktop.display.Image(ocrReach(a.At).Intersect(s.receiver().Bounds))
	if err != nil {
		return s
	}
	label, err := recognise(ctx, seen, a.At)
	if err != nil || label.Text == "" {
		return s
	}
	named := pixelScene{s, label, seen}
	// A terminal's text may have been typed, so it is kept only as the reason for a prompt.
	if inTerminal && (label.Cut || risk.Classify(action.Action{Op: a.Op}, named.Target()).Ordinary()) {
		return s
	}
	return named
}
