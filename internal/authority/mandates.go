package authority

import (
	"context"
	"crypto/rand"
	"database/sql"
	"encoding/json"
	"slices"
	"strings"
	"time"

	"guard/action"
	"guard/internal/safetext"
	"guard/policy"
)

// NewMandateID names a grant, ahead of its record in the log.
func NewMandateID() string { return "m" + strings.ToLower(rand.Text()[:8]) }

// Grant starts a checked mandate, for a time from now, unless check fails. It
// checks under the lock that Revoke takes, so no grant slips past a revocation.
func (a *Authority) Grant(ctx context.Context, m policy.Mandate, duration time.Duration, check func() error) error {
	reading := a.Clock()
	m.Expires = reading.Wall.Add(duration).UTC()
	if m.Command != "" { // then these only describe it
		m.App, m.Directory = safetext.Redact(m.App), safetext.Redact(m.Directory)
	}
	encoded, err := json.Marshal(m)
	if err != nil {
		return err
	}
	return a.write(ctx, func(tx *sql.Tx) error {
		if err := check(); err != nil {
			return err
		}
		return insertMandate(ctx, tx, m.ID, new(string(encoded)), reading)
	})
}

// Mandates lists them all. One that is seen to have ended stays so, whatever the clock does next.
func (a *Authority) Mandates(ctx context.Context) (all []Standing, err error) {
	err = a.read(ctx, func(tx *sql.Tx) (err error) {
		all, err = a.standings(ctx, tx)
		return err
	})
	if err != nil || !slices.ContainsFunc(all, func(s Standing) bool { return s.unrecorded }) {
		return all, err
	}
	return all, a.change(ctx, func(tx *sql.Tx) error {
		for _, s := range all {
			if !s.unrecorded {
				continue
			}
			if err := s.save(ctx, tx); err != nil {
				return err
			}
		}
		return nil
	})
}

// Find gives a live mandate that covers p, or nil. It uses nothing up.
func (a *Authority) Find(ctx context.Context, p policy.Proposal) (*Standing, error) {
	all, err := a.Mandates(ctx)
	return covering(all, p), err
}

func covering(all []Standing, p policy.Proposal) *Standing {
	if i := slices.IndexFunc(all, func(s Standing) bool { return s.State == Live && s.Covers(p) }); i >= 0 {
		return &all[i]
	}
	return nil
}

// Spend is Find, and takes one use, which no other process can then take.
func (a *Authority) Spend(ctx context.Context, p policy.Proposal) (spent *Standing, err error) {
	err = a.change(ctx, func(tx *sql.Tx) error {
		all, err := a.standings(ctx, tx)
		if spent = covering(all, p); err != nil || spent == nil {
			return err
		}
		spent.Used++
		return spent.save(ctx, tx)
	})
	if err != nil {
		return nil, err
	}
	return spent, nil
}

// Refund gives back a use for which nothing was sent.
func (a *Authority) Refund(ctx context.Context, spent *Standing) error {
	return a.change(ctx, func(tx *sql.Tx) error {
		_, err := tx.ExecContext(ctx, `UPDATE mandate SET used = max(used - 1, 0) WHERE id = ?`, spent.ID)
		return err
	})
}

// CheckUnexpired is for the moment of input. A revocation shows in the lease.
func (a *Authority) CheckUnexpired(spent *Standing) error {
	if spent.at(a.Clock(), "").Left() == 0 {
		return action.Refuse(action.ApprovalExpired, "the mandate expired before the input could be sent")
	}
	return nil
}

// Revoke ends the chosen mandates, and all that their
// agents have under way. So it does for each of agents, where "" is every agent.
func (a *Authority) Revoke(ctx context.Context, chosen func(Standing) bool, agents ...string) (revoked []Standing, err error) {
	err = a.change(ctx, func(tx *sql.Tx) error {
		all, err := a.standings(ctx, tx)
		if err != nil {
			return err
		}
		revoked = slices.DeleteFunc(all, func(s Standing) bool { return !chosen(s) || s.State == Revoked })
		affected := slices.Clone(agents)
		for i := range revoked {
			revoked[i].State, affected = Revoked, append(affected, revoked[i].Agent)
			if err := revoked[i].save(ctx, tx); err != nil {
				return err
			}
		}
		// Ahead of the commit, so that stopping does not wait for the disk.
		return a.signal(func(s *signals) {
			for _, agent := range affected {
				s.Revoked[policy.FoldName(agent)] = a.newEvent()
			}
		})
	})
	return revoked, err
}
