package session

import (
	"context"
	"encoding/json"
	"image"
	"slices"
	"strings"
	"unicode/utf8"

	"guard/action"
	"guard/screenstate"
)

// viewer is the agent: a client cannot name one, so it cannot make the host keep many views.
func (x *exchange) viewer() string { return "socket " + x.session.Caller.Run }

func (x *exchange) viewerIfAsked() string {
	if x.request.View {
		return x.viewer()
	}
	return ""
}

func (x *exchange) status(ctx context.Context) (reply, error) {
	mode, err := x.session.Mode(ctx)
	if err != nil {
		return reply{}, err
	}
	screen, err := x.session.Bounds(ctx)
	if err != nil {
		return reply{}, err
	}
	pointer, err := x.session.Pointer(ctx)
	if err != nil {
		return reply{}, err
	}
	halted, err := x.session.Halted(ctx)
	return reply{Status: &wireStatus{mode, screen.Dx(), screen.Dy(), pointToWire(pointer), halted}}, err
}

func (x *exchange) screenshot(ctx context.Context) (reply, error) {
	return pictured(x.session.Screenshot(ctx, x.viewerIfAsked()))
}

func (x *exchange) preview(ctx context.Context) (reply, error) {
	return pictured(x.session.Preview(ctx, x.viewer()))
}

func (x *exchange) show(ctx context.Context) (reply, error) {
	return reply{}, x.session.Show(ctx, x.viewer())
}

func (x *exchange) address(ctx context.Context) (reply, error) {
	address, err := x.session.Address(ctx)
	return reply{Address: address}, err
}

func pictured(picture *image.RGBA, err error) (reply, error) {
	if err != nil {
		return reply{}, err
	}
	encoded, err := screenstate.Fit(picture.Rect, image.Point{}).PNG(picture)
	return reply{PNG: encoded}, err
}

func (x *exchange) controls(ctx context.Context) (reply, error) {
	listing, err := x.session.Controls(ctx, x.viewerIfAsked(), x.request.App)
	if err != nil {
		return reply{}, err
	}
	return reply{Listing: listingToWire(listing)}, nil
}

func (x *exchange) check(context.Context) (reply, error) {
	actions, err := actionsFromWire(x.request.Actions, x.viewer())
	if err != nil {
		return reply{}, err
	}
	return reply{}, x.session.Check(actions...)
}

func (x *exchange) skip(ctx context.Context) (reply, error) {
	actions, err := actionsFromWire(x.request.Actions, x.viewer())
	if err != nil {
		return reply{}, err
	}
	return reply{}, x.session.Skip(ctx, actions...)
}

func (x *exchange) do(ctx context.Context) (reply, error) {
	actions, err := actionsFromWire(x.request.Actions, x.viewer())
	if err != nil {
		return reply{}, err
	}
	outcomes, err := x.session.Do(ctx, actions...)
	x.heard(outcomes, err)
	return reply{Outcomes: outcomes}, err
}

// skillResult is what the stand-in prints, and its exit status.
type skillResult struct {
	Output json.RawMessage `json:"output"`
	Exit   int             `json:"exit"`
}

// skill answers one command line of agent-desktop. The back end is always
// guard's own, which refuses every flag that names a file or a program.
func (x *exchange) skill(ctx context.Context) (reply, error) {
	if slices.ContainsFunc(x.request.Argv, func(word string) bool { return strings.ContainsRune(word, utf8.RuneError) }) {
		return reply{}, action.Invalid("an argument holds a lone surrogate or the replacement character")
	}
	x.session.Caller = x.session.Caller.InBatch()
	output, exit, err := x.server.Skill(ctx, x.request.Argv, x.session, overheard{x})
	if err != nil {
		return reply{}, err
	}
	return reply{Skill: &skillResult{output, exit}}, nil
}

// overheard tells the host of a skill's actions.
type overheard struct{ *exchange }

func (o overheard) Check(actions ...action.Action) error { return o.session.Check(actions...) }

func (o overheard) Do(ctx context.Context, actions ...action.Action) ([]action.Outcome, error) {
	outcomes, err := o.session.Do(ctx, actions...)
	o.heard(outcomes, err)
	return outcomes, err
}
