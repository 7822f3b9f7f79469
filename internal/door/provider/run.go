package provider

import (
	"context"
	"errors"
	"fmt"
	"image"
	"slices"
	"time"

	"guard/action"
)

// running is one call on its way.
type running struct {
	*Executor
	result
	// warning goes with each step until a person has allowed one that activates something.
	warning string
}

func (e *Executor) runCall(ctx context.Context, c *call) result {
	r := running{Executor: e, warning: c.warning()}
	for i, s := range c.steps {
		if r.note(r.runStep(ctx, s)) {
			r.stoppedAt = i + 1
			return r.result
		}
	}
	if r.warning != "" && !r.acknowledged && r.problem == nil {
		r.note(r.confirmWithoutInput(ctx))
	}
	if e.hand.holds() && r.warning != "" {
		e.hand.warning = r.warning
	}
	return r.result
}

// note keeps a problem, and reports whether it ends the call. A dry run goes on, to judge the rest.
func (r *running) note(p *problem) (ends bool) {
	if p == nil {
		return false
	}
	if r.problem != nil && p.cause == nil {
		p.detail = r.problem.detail + "; " + p.detail
	}
	r.problem = p
	return p.cause != nil
}

func (r *running) runStep(ctx context.Context, s step) *problem {
	var err error
	switch s.kind {
	case waits:
		err = pause(ctx, s.pause)
	case looks:
		r.picture, err = r.screenshot(ctx)
	case zooms:
		r.picture, err = r.zoom(ctx, s.region)
	case findsPointer:
		var at image.Point
		at, err = r.pointer(ctx)
		at = r.scale.ToSent(at)
		r.answer = fmt.Sprintf("X=%d,Y=%d", at.X, at.Y)
	default:
		var inputs []action.Action
		if inputs, err = r.inputsOf(ctx, s); err == nil {
			return r.send(ctx, inputs)
		}
	}
	if err != nil {
		return problemFrom(err)
	}
	return nil
}

func (e *Executor) inputsOf(ctx context.Context, s step) (inputs []action.Action, err error) {
	if s.points() && e.shown.Sent != (image.Point{}) && e.shown != e.scale {
		return nil, invalid("", errors.New("the screen has changed its size since the last screenshot; take a new one"))
	}
	if s.fromPointer {
		if s.inputs[0].At, err = e.pointer(ctx); err != nil {
			return nil, err
		}
	}
	if inputs, err = e.hand.resolve(s); err != nil {
		return nil, invalid("", err)
	}
	for i := range inputs {
		inputs[i].Claim.Confidence = e.Confidence
		if inputs[i].Op.Points() {
			inputs[i].Viewer = e.Viewer
		}
	}
	return inputs, nil
}

// pointer is where the agent takes the pointer to be.
func (e *Executor) pointer(ctx context.Context) (image.Point, error) {
	switch {
	case e.hand.path != nil:
		return e.hand.path[len(e.hand.path)-1], nil
	case e.imagined != nil:
		return *e.imagined, nil
	default:
		return e.Desktop.Pointer(ctx)
	}
}

// send gives the warning to single steps, since the gate would ask about each
// part of a text. Allowing a move or a scroll says too little to cover a click.
func (r *running) send(ctx context.Context, inputs []action.Action) *problem {
	if r.DryRun && len(inputs) == 0 {
		return rehearsed(nil)
	}
	var outcomes []action.Outcome
	var err error
	for len(inputs) > 0 && err == nil {
		var some []action.Outcome
		if r.warning == "" {
			some, err = r.do(ctx, inputs...)
			inputs = nil
		} else {
			inputs = split(inputs)
			some, err = r.doWarned(ctx, inputs[0])
			inputs = inputs[1:]
		}
		outcomes = append(outcomes, some...)
	}
	r.untried = inputs
	return problemIn(outcomes, err)
}

func (r *running) doWarned(ctx context.Context, a action.Action) ([]action.Outcome, error) {
	a.Claim.Warning = r.warning
	outcomes, err := r.do(ctx, a)
	r.acknowledged = err == nil && allowedByPerson(outcomes)
	if r.acknowledged && a.Op != action.Move && a.Op != action.Scroll {
		r.warning = ""
	}
	return outcomes, err
}

// confirmWithoutInput puts a warning to the person by way of a move to where the pointer already is.
func (r *running) confirmWithoutInput(ctx context.Context) *problem {
	at, err := r.Desktop.Pointer(ctx)
	if err != nil {
		return problemFrom(err)
	}
	return problemIn(r.doWarned(ctx, action.Action{Op: action.Move, At: at}))
}

func (e *Executor) do(ctx context.Context, inputs ...action.Action) ([]action.Outcome, error) {
	outcomes, err := e.batch.Do(ctx, inputs...)
	if !slices.ContainsFunc(outcomes, func(o action.Outcome) bool { return o.Status == action.DryRun }) {
		// Even a refused step may have had a prompt over the screen.
		e.imagined, e.unsettled = nil, time.Now()
	} else if inputs[0].Op.Points() {
		e.imagined = new(endOf(inputs[0]))
	}
	return outcomes, err
}

func pause(ctx context.Context, duration time.Duration) error {
	select {
	case <-time.After(duration):
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}
