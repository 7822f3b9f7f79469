package session

import (
	"cmp"
	"context"
	"os"
	"slices"
	"time"

	"guard/action"
	"guard/confirm"
	"guard/gate"
	"guard/internal/desktop/command"
	"guard/policy"
	"guard/screenstate"
)

// Runner rechecks and runs a command that the gate has let through. It returns
// once nothing of the command is left, which it brings about when ctx ends.
// It is to be limited if neither a person nor a mandate approved it.
type Runner func(ctx context.Context, limited bool) (action.Delivery, error)

// Authorise takes a proposal through the session's gate. The session needs no Desktop.
func Authorise(ctx context.Context, s *Local, p command.Proposal, run Runner) ([]action.Outcome, error) {
	t := &trip{session: s, proposal: p, run: run}
	asking := *s
	asking.Prompter = t
	return asking.Gate(t).Do(ctx, p.Action())
}

// trip is one command's way through the gate: its desktop, its scene and its prompter.
type trip struct {
	session  *Local
	proposal command.Proposal
	run      Runner
	target   action.Target
	// endTurn is nil unless the display's turn is held.
	endTurn func()
}

func (t *trip) Admit(a action.Action) (action.Action, error) { return a, nil }

// TakeTurn lets a command that will not ask go ahead of a prompt. Any other
// waits, so that it is judged knowing the answer to the prompt before it.
func (t *trip) TakeTurn(ctx context.Context) (func(), error) {
	if t.proposal.OnlyReads() && !slices.ContainsFunc(t.proposal.Files, func(f command.File) bool { return f.Secret }) && t.session.Caller.Origin != gate.FromMCP {
		return t.leaveTurn, nil
	}
	p, err := t.session.Home.Policy()
	if err == nil && p.Mode == policy.Ask {
		// Any other fault is the prompt's to report, since a mandate needs no display.
		if t.holdTurn(ctx, p) != nil {
			err = context.Cause(ctx)
		}
	}
	return t.leaveTurn, err
}

func (t *trip) holdTurn(ctx context.Context, p policy.Policy) (err error) {
	switch {
	case t.endTurn != nil:
	case t.session.Desktop != nil:
		t.endTurn, err = t.session.Desktop.TakeTurn(ctx)
	default:
		t.endTurn, err = Platform().AwaitTurn(ctx, cmp.Or(os.Getenv("DISPLAY"), p.PromptDisplay), t.session.Home.Paths.StateDir)
	}
	return err
}

func (t *trip) leaveTurn() {
	if t.endTurn != nil {
		t.endTurn()
		t.endTurn = nil
	}
}

func (t *trip) Look(context.Context, action.Action) (_ gate.Scene, err error) {
	if t.target, err = t.proposal.Target(t.session.Home.Paths.StateDir); err == nil && t.proposal.Depth >= command.MaxDepth {
		err = action.Refuse(action.PolicyForbids, "this command is nested inside %d others, which is guard's limit", command.MaxDepth)
	}
	return t, err
}

func (t *trip) Target() action.Target { return t.target }

func (t *trip) SecondClick() bool { return false }

func (t *trip) Capture(context.Context) (screenstate.State, error) { return screenstate.State{}, nil }

func (t *trip) Ask(ctx context.Context, p policy.Policy, request confirm.Request) (confirm.Answer, error) {
	if err := t.holdTurn(ctx, p); err != nil {
		return confirm.Answer{}, err
	}
	// The countdown must not promise more time than there is. The deadline still comes first, and gives the reason.
	if deadline, ok := ctx.Deadline(); ok {
		request.Timeout = min(request.Timeout, time.Until(deadline)+time.Second)
	}
	return t.session.Prompter.Ask(ctx, p, request)
}

func (t *trip) Send(ctx context.Context, approved *screenstate.State, commit func() error) (action.Delivery, error) {
	err := commit()
	if t.leaveTurn(); err != nil {
		return action.NotDelivered, err
	}
	return t.run(ctx, approved == nil)
}

func (*trip) LastCheck() action.LastCheck { return action.JustBefore }
