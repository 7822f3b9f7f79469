package session

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"image"
	"image/png"

	"guard/action"
	"guard/gate"
	"guard/internal/desktop"
	"guard/policy"
	"guard/screenstate"
)

// Client is a session at a host. It keeps no connection between calls.
type Client struct {
	path  string
	terms gate.Caller
}

// NewClient calls the host at path, on the given terms.
func NewClient(path string, terms gate.Caller) *Client { return &Client{path, terms} }

// Batch joins the calls that are made through it into one batch.
func (c *Client) Batch() gate.Actor { return NewClient(c.path, c.terms.InBatch()) }

// Check returns the error that Do would give for malformed actions.
func (c *Client) Check(actions ...action.Action) error {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	_, err := c.propose(ctx, "check", actions)
	return err
}

// Do takes actions through the host's gate.
func (c *Client) Do(ctx context.Context, actions ...action.Action) ([]action.Outcome, error) {
	return c.propose(ctx, "do", actions)
}

// Skip logs actions that will not be attempted.
func (c *Client) Skip(ctx context.Context, actions ...action.Action) error {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	_, err := c.propose(ctx, "skip", actions)
	return err
}

func (c *Client) propose(ctx context.Context, call string, actions []action.Action) ([]action.Outcome, error) {
	sent, err := actionsToWire(actions)
	if err != nil {
		return nil, err
	}
	last, err := c.ask(ctx, request{Call: call, Actions: sent})
	return outcomesFromWire(last.Outcomes), err
}

// Screenshot captures the screen. The host keeps one view for all viewers that are not empty.
func (c *Client) Screenshot(ctx context.Context, viewer string) (*image.RGBA, error) {
	return pictureIn(c.ask(ctx, request{Call: "screenshot", View: viewer != ""}))
}

// Preview captures the screen, which becomes the agent's view only at Show.
func (c *Client) Preview(ctx context.Context, _ string) (*image.RGBA, error) {
	return pictureIn(c.ask(ctx, request{Call: "preview"}))
}

// Show makes the last preview the agent's view.
func (c *Client) Show(ctx context.Context, _ string) error {
	_, err := c.ask(ctx, request{Call: "show"})
	return err
}

func pictureIn(last reply, err error) (*image.RGBA, error) {
	if err != nil {
		return nil, err
	}
	picture, err := png.Decode(bytes.NewReader(last.PNG))
	if err != nil {
		return nil, err
	}
	if rgba, ok := picture.(*image.RGBA); ok {
		return rgba, nil
	}
	return screenstate.Copy(picture, picture.Bounds()), nil
}

// Controls lists a window's controls.
func (c *Client) Controls(ctx context.Context, viewer, app string) (desktop.Listing, error) {
	last, err := c.ask(ctx, request{Call: "controls", View: viewer != "", App: app})
	if last.Listing == nil {
		return desktop.Listing{}, lacking(err)
	}
	return last.Listing.listing(), err
}

// Pointer is where the pointer is.
func (c *Client) Pointer(ctx context.Context) (image.Point, error) {
	status, err := c.status(ctx)
	pointer, _ := status.Pointer.point() // absent only with an error
	return pointer, err
}

// Bounds is the screen's area.
func (c *Client) Bounds(ctx context.Context) (image.Rectangle, error) {
	status, err := c.status(ctx)
	return image.Rect(0, 0, status.Width, status.Height), err
}

// Mode is the mode of the host's policy.
func (c *Client) Mode(ctx context.Context) (policy.Mode, error) {
	status, err := c.status(ctx)
	return status.Mode, err
}

// Halted reports whether the host's guard is halted.
func (c *Client) Halted(ctx context.Context) (bool, error) {
	status, err := c.status(ctx)
	return status.Halted, err
}

func (c *Client) status(ctx context.Context) (wireStatus, error) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	last, err := c.ask(ctx, request{Call: "status"})
	if last.Status == nil {
		return wireStatus{}, lacking(err)
	}
	return *last.Status, err
}

// Close has nothing to release.
func (c *Client) Close() error { return nil }

// lacking is the error for a reply without its result.
func lacking(err error) error { return cmp.Or(err, errors.New("the host's reply holds no result")) }
