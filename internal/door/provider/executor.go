package provider

import (
	"cmp"
	"context"
	"errors"
	"image"
	"slices"
	"time"

	"guard/action"
	"guard/gate"
	"guard/screenstate"
)

// Desktop is the part of a session.Session that calls run on.
type Desktop interface {
	Check(...action.Action) error
	Batch() gate.Actor
	Skip(context.Context, ...action.Action) error
	Screenshot(ctx context.Context, viewer string) (*image.RGBA, error)
	Preview(ctx context.Context, viewer string) (*image.RGBA, error)
	Show(ctx context.Context, viewer string) error
	Pointer(context.Context) (image.Point, error)
	Bounds(context.Context) (image.Rectangle, error)
}

// Executor takes the place of the part of an agent that runs the endpoint's calls.
type Executor struct {
	Desktop Desktop
	// Viewer is the name under which screenshots are remembered.
	Viewer string
	// ScreenshotSize is what a screenshot must fit within; zero for the screen's own size.
	ScreenshotSize image.Point
	PixelsPerNotch int
	Confidence     *float64
	DryRun         bool
	// Reply is given the value that answers each turn, and its first error if any.
	Reply func(reply any, err error) error

	// batch takes the input of the running turn.
	batch gate.Actor
	hand  hand
	// scale is what the running turns were placed by. shown is that of the last
	// screenshot in a reply, and previewed that of one which awaits its reply.
	scale, shown, previewed screenstate.Scale
	// imagined is where a dry run would have left the pointer.
	imagined *image.Point
	// unsettled is when input was sent that no screenshot has shown yet.
	unsettled time.Time
}

var errLeftDown = invalid("", errors.New("the input ended with a key or the mouse button down, and that press was never sent; "+
	"give the whole gesture to one guard process"))

// Answer runs turns that were written together, and replies to each. If any
// call among them is bad input, none is run. last says that no more will come.
func (e *Executor) Answer(ctx context.Context, turns []*Turn, last bool) error {
	if err := e.admitAll(ctx, turns); err != nil {
		return err
	}
	faulty := FirstFault(turns...) != nil
	for i, t := range turns {
		results, cause := e.runTurn(ctx, t, faulty, last && i == len(turns)-1)
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		if err := e.Reply(t.format.reply(t, results), cmp.Or(cause, e.show(ctx))); err != nil {
			return err
		}
	}
	if last && e.hand.unsent() {
		return errLeftDown
	}
	return nil
}

func (e *Executor) admitAll(ctx context.Context, turns []*Turn) error {
	if len(turns) == 0 {
		return nil
	}
	bounds, err := e.Desktop.Bounds(ctx)
	if err != nil {
		return err
	}
	e.scale = screenstate.Fit(bounds, e.ScreenshotSize)
	for _, t := range turns {
		for _, c := range t.calls {
			if err := e.admit(c, e.scale); err != nil {
				return err
			}
		}
	}
	return nil
}

func (e *Executor) runTurn(ctx context.Context, t *Turn, faulty, last bool) (results []result, cause error) {
	e.batch = e.Desktop.Batch()
	cause = FirstFault(t)
	var picture string
	for i, c := range t.calls {
		var r result
		switch {
		case c.fault != nil:
			r.problem = problemFrom(c.fault)
		case faulty && !slices.ContainsFunc(t.calls[:i], func(c *call) bool { return c.fault != nil }):
			r.problem = &problem{brief: besideFault}
		case cause != nil:
			r.problem = &problem{brief: afterFailure}
		default:
			r, picture = e.runCall(ctx, c), ""
		}
		if last && i == len(t.calls)-1 && r.problem == nil && e.hand.unsent() {
			r.problem = &problem{brief: "Incomplete: " + errLeftDown.Error() + ".", cause: errLeftDown}
		}
		if r.picture == "" && t.format.showsScreen(c, r.problem == nil) {
			if r.picture = picture; picture == "" { // calls that are not run share one
				e.illustrate(ctx, &r)
			}
			picture = r.picture
		}
		if r.problem != nil && (faulty || r.problem.cause != nil) {
			if cause == nil && !faulty {
				e.logSkipped(ctx, r, t.calls[i:])
			}
			cause = cmp.Or(cause, r.problem.cause)
			e.letGo(r.problem)
		}
		results = append(results, r)
	}
	return results, cause
}

// logSkipped gives the log a row for each input that the end of the first call leaves untried.
func (e *Executor) logSkipped(ctx context.Context, r result, calls []*call) {
	var steps []step
	if r.stoppedAt > 0 {
		steps = slices.Clone(calls[0].steps[r.stoppedAt:])
	}
	for _, c := range calls[1:] {
		steps = append(steps, c.steps...)
	}
	ctx = context.WithoutCancel(ctx)
	inputs, held := r.untried, e.hand
	at, _ := e.pointer(ctx) // a lost display leaves only a row's point wrong
	for _, s := range steps {
		if s.fromPointer {
			s.inputs[0].At = at
		}
		if s.points() {
			at = endOf(s.inputs[0])
		}
		gestures, _ := held.resolve(s) // what makes no gesture needs no row
		inputs = append(inputs, gestures...)
	}
	if len(inputs) > 0 {
		_ = e.Desktop.Skip(ctx, inputs...) // nothing was sent, and the reply gives the first fault
	}
}

// letGo drops a gesture that went wrong, so that none of it joins a later one.
func (e *Executor) letGo(p *problem) {
	if e.hand.holds() {
		p.brief += " No key or button is down any more."
	}
	e.hand = hand{}
}
