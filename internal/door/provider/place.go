package provider

import (
	"errors"
	"fmt"
	"image"

	"guard/action"
	"guard/screenstate"
)

// place turns the call's points into the screen's and its distances into
// notches. It is done once, so what is looked up is what is sent.
func (c *call) place(scale screenstate.Scale, pixelsPerNotch int) {
	convert := func(p *image.Point) {
		var err error
		if c.onGrid {
			*p, err = fromGrid(*p, scale.Real)
		} else {
			*p, err = scale.ToReal(*p)
		}
		c.blame(err)
	}
	for i := range c.steps {
		s := &c.steps[i]
		if s.kind == zooms {
			var err error
			s.region, err = scale.ToRealArea(s.region)
			c.blame(err)
		}
		if !s.points() {
			continue
		}
		a := &s.inputs[0]
		if !s.fromPointer {
			convert(&a.At)
		}
		if a.Op == action.Drag {
			convert(&a.To)
		}
		for j := 0; a.Via != nil && j < len(*a.Via); j++ {
			convert(&(*a.Via)[j])
		}
		if s.distance != (image.Point{}) {
			a.Op, a.Notches = action.Scroll, s.notches(scale.Sent, pixelsPerNotch)
			c.blame(a.Validate())
		}
	}
}

// points reports whether the step is aimed with the pointer. Only its first input can be.
func (s step) points() bool { return len(s.inputs) > 0 && s.inputs[0].Op.Points() }

func fromGrid(p image.Point, screen image.Rectangle) (image.Point, error) {
	if !p.In(image.Rect(0, 0, gridSize, gridSize)) {
		return p, fmt.Errorf("the point %d,%d is off the screen, which runs from 0 to %d each way", p.X, p.Y, gridSize-1)
	}
	return screen.Min.Add(image.Pt(p.X*screen.Dx(), p.Y*screen.Dy()).Div(gridSize)), nil
}

// admit places a call, and blames it for what the desktop cannot take, such as a point between monitors.
func (e *Executor) admit(c *call, scale screenstate.Scale) error {
	c.place(scale, e.PixelsPerNotch)
	var inputs []action.Action
	for _, s := range c.steps {
		if c.fault == nil && !s.fromPointer {
			inputs = append(inputs, s.inputs...)
		}
	}
	if inputs == nil {
		return nil
	}
	err := e.Desktop.Check(inputs...)
	if errors.Is(err, action.ErrInvalid) {
		c.blame(err)
		return nil
	}
	return err
}
