package host

import (
	"context"
	"errors"
	"fmt"

	"guard/action"
	"guard/confirm"
	"guard/gate"
	"guard/internal/desktop"
	"guard/policy"
)

// door is the host as the relay sees it.
type door struct{ *Host }

func (d door) Do(ctx context.Context, a action.Action, rest gate.Live) error {
	g := d.session.Gate(d.session.Desktop)
	outcomes, err := g.DoLive(ctx, a, rest)
	if len(outcomes) == 0 {
		d.options.Complain(err)
	}
	d.heard(outcomes, err)
	if err == nil && outcomes[0].Status != action.Executed {
		return errors.New("it was judged, and not sent")
	}
	return err
}

// Forbidden logs the request too: an honest agent seldom makes one.
func (d door) Forbidden(ctx context.Context, program string, what error) {
	d.options.Complain(d.session.Gate(d.session.Desktop).TurnAway(ctx, "x11-request", program, what))
}

func (d door) MaySee() error { return d.session.Home.MaySee() }

func (d door) ReadClipboard(ctx context.Context, clipboard action.Clipboard, form string) (desktop.Content, error) {
	return gate.Seeing(d.session.Home, func() (desktop.Content, error) { return d.session.Desktop.ReadClipboard(ctx, clipboard, form) })
}

func (d door) DescribeClipboard(ctx context.Context, clipboard action.Clipboard, form string) (desktop.Content, error) {
	return gate.Seeing(d.session.Home, func() (desktop.Content, error) { return d.session.Desktop.DescribeClipboard(ctx, clipboard, form) })
}

func (d door) Served(content desktop.Sum) { d.session.Desktop.Known().Served(content) }

// heard is told of every call of the gate, from either door, once it is in the log.
func (h *Host) heard(outcomes []action.Outcome, _ error) {
	for _, outcome := range outcomes {
		if outcome.Status != action.Executed && outcome.Status != action.Allowed && outcome.Reason != action.Skipped {
			h.options.Unsent(outcome)
		}
		// Trying again what was just denied is no better for not being asked.
		if outcome.Reason == action.UserDenied || outcome.Reason == action.RecentlyDenied {
			h.countDenial()
		}
	}
	if h.stopWanted.Load() {
		h.stop(fmt.Errorf("%w: the user stopped the agent", gate.ErrRefused))
	}
}

func (h *Host) countDenial() {
	denials := h.denials.Add(1)
	if p, err := h.session.Home.Policy(); err == nil && p.StopAfterDenials > 0 && denials >= int64(p.StopAfterDenials) {
		h.stop(fmt.Errorf("%w: the agent was stopped after %d denials in a row (stop_after_denials in the policy)", gate.ErrRefused, denials))
	}
}

// asker shows a prompt with the agent held off the display.
type asker struct {
	host *Host
	gate.Prompter
}

func (a asker) Ask(ctx context.Context, p policy.Policy, request confirm.Request) (confirm.Answer, error) {
	defer a.host.relay.Hold(ctx)()
	request.CanStop = true
	answer, err := a.Prompter.Ask(ctx, p, request)
	if answer.Decision == confirm.Allowed {
		a.host.denials.Store(0)
	}
	if answer.Stop {
		a.host.stopWanted.Store(true)
	}
	return answer, err
}
