package gate

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"guard/action"
	"guard/audit"
	"guard/confirm"
	"guard/internal/authority"
	"guard/internal/safetext"
	"guard/policy"
)

// Grant starts a mandate, and gives it with its ID. command is the text of the one that it is for, if any.
func (s Steward) Grant(ctx context.Context, m policy.Mandate, duration time.Duration, command string) (policy.Mandate, error) {
	request := confirm.Request{Asker: "guard mandate grant", Operation: "Grant a mandate", Consequence: "The agent will do this without asking you."}
	if command != "" {
		request.Command, request.App, request.Window = command, m.App, m.Directory
		if err := authority.CheckShowable(command); err != nil {
			return m, err
		}
	}
	m, err := m.Checked()
	if err == nil && (duration <= 0 || duration > policy.MaxMandateDuration) {
		err = fmt.Errorf("a mandate lasts more than no time and at most %s", authority.Spell(policy.MaxMandateDuration))
	}
	if err != nil {
		return m, fmt.Errorf("%w: %w", action.ErrInvalid, err)
	}
	m.ID = authority.NewMandateID()
	request.Details = []string{fmt.Sprintf("For %s it lets %s.", authority.Spell(duration), m.Terms())}

	a := s.Authority
	inForce, err := s.Gate.Policy()
	if err != nil {
		return m, refused(err)
	}
	ctx, lease, end := a.Begin(ctx, m.Agent, inForce.Revision, s.Gate.Policy)
	defer end()
	if err := lease.CheckSignals(); err != nil {
		return m, refused(err)
	}
	return m, s.confirmed(ctx, authority.MandateIntent(authority.OpGrant, m, duration), func() error {
		if err := lease.Check(); err != nil {
			return err
		}
		return a.Grant(ctx, m, duration, lease.CheckSignals)
	}, request)
}

// Revoke ends mandates by ID. If one is not known it still ends the rest.
func (s Steward) Revoke(ctx context.Context, ids ...string) ([]authority.Standing, error) {
	known := map[string]bool{}
	revoked, err := s.revoke(ctx, func(m authority.Standing) bool {
		known[m.ID] = true
		return slices.ContainsFunc(ids, func(id string) bool { return policy.FoldName(id) == m.ID })
	})
	for _, id := range ids {
		if err == nil && !known[policy.FoldName(id)] {
			err = fmt.Errorf("%w: there is no mandate %s (see `guard mandate list`)", action.ErrInvalid, safetext.Quote(id, 40))
		}
	}
	return revoked, err
}

// RevokeAll ends every mandate of an agent, or of all agents if it is empty, and whatever they have under way.
func (s Steward) RevokeAll(ctx context.Context, agent string) ([]authority.Standing, error) {
	return s.revoke(ctx, func(m authority.Standing) bool { return agent == "" || m.Agent == policy.FoldName(agent) }, agent)
}

// revoke acts first and logs after, since stopping must not wait.
func (s Steward) revoke(ctx context.Context, chosen func(authority.Standing) bool, agents ...string) ([]authority.Standing, error) {
	g := s.Gate
	revoked, err := s.Authority.Revoke(ctx, chosen, agents...)
	if err != nil {
		return nil, fmt.Errorf("cannot revoke, though `guard halt` will work: %w", err)
	}
	var intents []audit.Intent
	for _, m := range revoked {
		intents = append(intents, authority.MandateIntent(authority.OpRevoke, m.Mandate, 0))
	}
	if len(revoked) == 0 && len(agents) > 0 {
		intents = append(intents, audit.Intent{Origin: "user", Operation: authority.OpRevoke, Agent: agents[0], Detail: "all that is under way"})
	}
	if err = g.Log.Ready(); err != nil {
		return revoked, err
	}
	for _, intent := range intents {
		intent.Run, intent.User = g.Caller.Run, g.Caller.User
		_, logErr := g.Log.Record(ctx, intent, authority.ResultOf(nil, "revoked"))
		err = errors.Join(err, logErr)
	}
	return revoked, err
}
