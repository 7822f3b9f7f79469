package session

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"image"
	"time"

	"guard/action"
	"guard/gate"
	"guard/internal/desktop"
	"guard/policy"
)

// afterLastPrompt is the time that a call keeps for capturing, checking and sending.
const afterLastPrompt = 5 * time.Second

// Local acts for one caller on one desktop. Goroutines may share it.
type Local struct {
	Home     *Home
	Desktop  *desktop.Desktop
	Prompter gate.Prompter
	Caller   Identity
	terms    Terms
	// leave, if not nil, gives up the halt hotkey.
	leave func()
}

// Terms are what a caller may ask of a session. None of them loosens anything.
type Terms struct {
	// Execute counts only if the session executes too.
	Execute bool
	// MCP marks the actions as an MCP client's, for which mandates cover less.
	MCP bool
	// PromptTimeout, if not 0, shortens the policy's.
	PromptTimeout time.Duration
	// CallTimeout, if not 0, bounds each Do, with its prompts and its wait for a turn.
	CallTimeout time.Duration
}

// Within shortens a CallTimeout to the context's deadline, so that a prompt never counts down past that.
func (t Terms) Within(ctx context.Context) Terms {
	if deadline, ok := ctx.Deadline(); ok && t.CallTimeout > 0 {
		t.CallTimeout = min(t.CallTimeout, max(time.Until(deadline), time.Millisecond))
	}
	return t
}

// NewLocal joins parts that are already open. Close closes them.
func NewLocal(home *Home, screen *desktop.Desktop, prompter gate.Prompter, caller Identity) *Local {
	caller.Run = cmp.Or(caller.Run, NewRun())
	return &Local{Home: home, Desktop: screen, Prompter: prompter, Caller: caller}
}

// Attend holds the halt hotkey on a display, and shows the indicator there, until Close.
func (s *Local) Attend(display string) (err error) {
	if s.leave, err = StartPresence(context.Background(), display, s.Home); errors.Is(err, errors.ErrUnsupported) {
		return nil
	}
	return err
}

// Under returns a session that shares this one's parts, on stricter terms.
func (s *Local) Under(terms Terms) *Local {
	stricter := *s
	stricter.Caller.Execute = s.Caller.Execute && terms.Execute
	if terms.MCP {
		stricter.Caller.Origin = "mcp"
	}
	stricter.terms.PromptTimeout = shorter(s.terms.PromptTimeout, terms.PromptTimeout)
	stricter.terms.CallTimeout = shorter(s.terms.CallTimeout, terms.CallTimeout)
	return &stricter
}

// shorter takes what is not positive for no limit.
func shorter(a, b time.Duration) time.Duration {
	if a <= 0 || b > 0 && b < a {
		return max(b, 0)
	}
	return a
}

// Gate puts a desktop behind the session's policy, log and terms, for one call that starts now.
func (s *Local) Gate(screen gate.Desktop) *gate.Gate {
	g := s.Home.Gate(s.withPerson(screen), watched{s.Prompter}, s.Caller)
	read, started := g.Policy, time.Now()
	g.Policy = func() (policy.Policy, error) {
		p, err := read()
		p.PromptTimeout = shorter(p.PromptTimeout, s.terms.PromptTimeout)
		if s.terms.CallTimeout > 0 {
			left := s.terms.CallTimeout - afterLastPrompt - time.Since(started)
			p.PromptTimeout = min(p.PromptTimeout, max(left.Truncate(time.Second), time.Second))
		}
		return p, err
	}
	return g
}

// Check returns the error that Do would give for malformed actions.
func (s *Local) Check(actions ...action.Action) error { return s.Gate(s.Desktop).Check(actions...) }

// Do takes actions through the gate.
func (s *Local) Do(ctx context.Context, actions ...action.Action) ([]action.Outcome, error) {
	if limit := s.terms.CallTimeout; limit > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeoutCause(ctx, limit, fmt.Errorf("the call reached its limit of %v", limit.Round(time.Second/10)))
		defer cancel()
		s = s.Under(Terms{Execute: true, CallTimeout: limit}.Within(ctx))
	}
	return s.Gate(s.Desktop).Do(ctx, actions...)
}

// Skip logs actions that will not be attempted.
func (s *Local) Skip(ctx context.Context, actions ...action.Action) error {
	g := s.Gate(s.Desktop)
	return g.Skip(ctx, actions...)
}

// Screenshot captures the screen as viewer's latest view of it.
func (s *Local) Screenshot(ctx context.Context, viewer string) (*image.RGBA, error) {
	return Seeing(s.Home.MaySee, func() (*image.RGBA, error) { return s.Desktop.Screenshot(ctx, viewer) })
}

// Preview captures the screen, which becomes viewer's view only at Show.
func (s *Local) Preview(ctx context.Context, viewer string) (*image.RGBA, error) {
	return Seeing(s.Home.MaySee, func() (*image.RGBA, error) { return s.Desktop.Preview(ctx, viewer) })
}

// Show makes viewer's last preview its view.
func (s *Local) Show(_ context.Context, viewer string) error { return s.Desktop.Show(viewer) }

// Controls lists a window's controls. That is a view too, since it gives points to click.
func (s *Local) Controls(ctx context.Context, viewer, app string) (desktop.Listing, error) {
	// This waits for the last input's effect. It comes first, so that a window which opens meanwhile counts as unseen.
	if _, err := s.Preview(ctx, viewer); err != nil {
		return desktop.Listing{}, err
	}
	listing, err := Seeing(s.Home.MaySee, func() (desktop.Listing, error) { return desktop.ReadControls(ctx, s.Desktop, app) })
	if err != nil || viewer == "" {
		return listing, err
	}
	return listing, s.Show(ctx, viewer)
}

// Pointer is where the pointer is.
func (s *Local) Pointer(context.Context) (image.Point, error) { return s.Desktop.Pointer() }

// Bounds is the screen's area.
func (s *Local) Bounds(context.Context) (image.Rectangle, error) { return s.Desktop.Bounds() }

// Mode is the policy's mode as it is now.
func (s *Local) Mode(context.Context) (policy.Mode, error) {
	p, err := s.Home.Policy()
	return p.Mode, err
}

// Halted reports whether guard is halted.
func (s *Local) Halted(context.Context) (bool, error) { return s.Home.Halted(), nil }

// Close releases the display and the log.
func (s *Local) Close() error {
	if s.leave != nil {
		s.leave()
	}
	s.Desktop.Close()
	return s.Home.Close()
}
