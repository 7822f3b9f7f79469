// Package host keeps one gate running for an agent that must not reach the real
// display: it joins the X11 relay and the socket to a session, and tells when to stop the agent.
package host

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"sync"
	"sync/atomic"

	"guard/action"
	"guard/gate"
	"guard/internal/door/skill"
	"guard/internal/door/xproxy"
	"guard/internal/session"
)

// Options says whom a host serves, and where.
type Options struct {
	Agent string
	// Sandbox is logged with every action, as in audit.Intent.
	Sandbox string
	// Number is the private display's, or xproxy.AnyNumber.
	Number int
	// Dir is for the cookie and the socket; by default a new temporary folder.
	Dir string
	// UIDs may connect, besides the host's own user.
	UIDs []int
	// Unsent is told of each step that was not sent, and Complain of whatever else was refused.
	Unsent   func(action.Outcome)
	Complain func(error)
}

// Host is a private display and a socket, both in front of one gate.
type Host struct {
	Display *xproxy.Display
	Files   Files

	options Options
	session *session.Local
	relay   *xproxy.Relay

	// ctx ends when the host stops serving, and its cause says why.
	ctx     context.Context
	stop    context.CancelCauseFunc
	serving sync.WaitGroup
	cleanup []func()

	denials    atomic.Int64
	stopWanted atomic.Bool
}

// Start serves on $DISPLAY until Close, until the person stops the agent, or until the display goes away.
func Start(ctx context.Context, options Options) (*Host, error) {
	if session.Socket() != "" {
		return nil, fmt.Errorf("%w: this is already behind a guard, since GUARD_SOCKET is set", action.ErrInvalid)
	}
	h := &Host{options: options}
	h.ctx, h.stop = context.WithCancelCause(ctx)
	if err := h.open(os.Getenv("DISPLAY")); err != nil {
		h.Close()
		return nil, err
	}
	return h, nil
}

func (h *Host) open(display string) error {
	home, err := session.OpenHome("")
	if err != nil {
		return err
	}
	if policies, err := home.Authority.Policies(h.ctx); err == nil && policies.Waiting() {
		h.options.Complain(errors.New("an edit that loosens the policy is waiting for `guard policy accept`"))
	}
	screen, err := session.Platform().Open(display, home.Paths.StateDir)
	if err != nil {
		return err
	}
	caller := gate.Caller{Agent: h.options.Agent, Sandbox: h.options.Sandbox, Execute: true}
	h.session = session.NewLocal(home, screen, asker{h, session.PrompterFor(display)}, caller)
	h.atClose(func() { _ = h.session.Close() }) // every row is already on disk

	cookie := make([]byte, 16)
	_, _ = rand.Read(cookie) // it never fails
	if h.relay, err = xproxy.Open(display, xproxy.Access{Cookie: cookie, UIDs: h.options.UIDs}, door{h}); err != nil {
		return err
	}
	h.atClose(h.relay.Close)
	if h.Display, err = xproxy.Claim(h.options.Number, h.options.Sandbox != Confined); err != nil {
		return err
	}
	h.atClose(h.Display.Close)
	calls, err := h.publish(cookie)
	if err != nil {
		return err
	}
	leave, err := session.StartIndicator(h.ctx, display, home)
	if err != nil {
		return err
	}
	h.atClose(leave)
	server := session.Server{Session: h.session, UIDs: h.options.UIDs, Heard: h.heard, Skill: skill.AnswerAtHost}
	h.serving.Go(func() { h.stop(server.Serve(h.ctx, calls)) })
	h.serving.Go(func() { h.stop(h.relay.Serve(h.ctx, h.Display.Listeners...)) })
	return nil
}

func (h *Host) atClose(release func()) { h.cleanup = append(h.cleanup, release) }

// Done is closed when the host stops serving.
func (h *Host) Done() <-chan struct{} { return h.ctx.Done() }

// Err says why the host stopped by itself. It wraps gate.ErrRefused if that was for denials.
func (h *Host) Err() error {
	if err := context.Cause(h.ctx); !errors.Is(err, errClosed) {
		return err
	}
	return nil
}

var errClosed = errors.New("the agent has ended")

// Close withdraws any prompt, waits for input that is under way, and removes the host's files.
func (h *Host) Close() {
	h.stop(errClosed)
	h.serving.Wait()
	for i := len(h.cleanup) - 1; i >= 0; i-- {
		h.cleanup[i]()
	}
	h.cleanup = nil
}
