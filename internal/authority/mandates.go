package authority

import (
	"cmp"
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
func (a *Authority) Mandates(ctx context.Context) (all []MandateStatus, err error) {
	err = a.read(ctx, func(tx *sql.Tx) (err error) {
		all, err = a.statuses(ctx, tx)
		return err
	})
	if err != nil || !slices.ContainsFunc(all, func(s MandateStatus) bool { return s.unrecorded }) {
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
func (a *Authority) Find(ctx context.Context, p policy.Proposal) (*MandateStatus, error) {
	all, err := a.Mandates(ctx)
	return covering(all, p), err
}

func covering(all []MandateStatus, p policy.Proposal) *MandateStatus {
	if i := slices.IndexFunc(all, func(s MandateStatus) bool { return s.State == Live && s.Covers(p) }); i >= 0 {
		return &all[i]
	}
	return nil
}

// Spend is Find, and takes one use, which no other process can then take.
func (a *Authority) Spend(ctx context.Context, p policy.Proposal) (spent *MandateStatus, err error) {
	err = a.change(ctx, func(tx *sql.Tx) error {
		all, err := a.statuses(ctx, tx)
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
func (a *Authority) Refund(ctx context.Context, spent *MandateStatus) error {
	return a.change(ctx, func(tx *sql.Tx) error {
		_, err := tx.ExecContext(ctx, `UPDATE mandate SET used = max(used - 1, 0) WHERE id = ?`, spent.ID)
		return err
	})
}

// CheckUnexpired is for the moment of input. A revocation shows in the lease.
func (a *Authority) CheckUnexpired(spent *MandateStatus) error {
	if spent.at(a.Clock(), "").Left() == 0 {
		return action.Refuse(action.ApprovalExpired, "the mandate expired before the input could be sent")
	}
	return nil
}

// Revoke ends the chosen mandates, and all that their
// agents have under way. So it does for each of agents, where "" is every agent.
func (a *Authority) Revoke(ctx context.Context, chosen func(MandateStatus) bool, agents ...string) (revoked []MandateStatus, err error) {
	err = a.change(ctx, func(tx *sql.Tx) error {
		all, err := a.statuses(ctx, tx)
		if err != nil {
			return err
		}
		revoked = slices.DeleteFunc(all, func(s MandateStatus) bool { return !chosen(s) || s.State == Revoked })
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

// State is whether a mandate is live, or why not.
type State string

// The states.
const (
	Live     State = "live"
	Expired  State = "expired"
	UsedUp   State = "used up"
	Revoked  State = "revoked"
	Untimely State = "clock set back"
)

// MandateStatus is a mandate and what is left of it.
type MandateStatus struct {
	policy.Mandate
	// Source is "grant" or "policy".
	Source string `json:"source"`
	State  State  `json:"state"`
	Used   int    `json:"used"`

	// clock is the mandate's own, which never goes back.
	clock Moment
	// unrecorded is set when it has ended since the store last heard of it.
	unrecorded bool
}

// Left is the time to the mandate's expiry.
func (s MandateStatus) Left() time.Duration { return max(s.Expires.Sub(s.clock.Wall), 0) }

func (s MandateStatus) at(reading Moment, ended State) MandateStatus {
	wasRunning := ended == "" && s.Left() > 0
	// Nothing can prove how long the machine was off, so a grant does not outlast its boot.
	_, sameBoot := reading.since(s.clock)
	var known bool
	s.clock, known = s.clock.advancedTo(reading)
	switch {
	case ended != "":
		s.State = ended
	case s.Left() == 0:
		s.State, s.unrecorded = Expired, wasRunning
	case s.Source == "grant" && !sameBoot:
		s.State, s.unrecorded = Expired, true
	case !known:
		s.State, s.unrecorded = Untimely, true
	case s.Used >= s.Uses:
		s.State = UsedUp
	default:
		s.State = Live
	}
	return s
}

// statuses lists the granted mandates and those of the policy in force, the soonest to expire first.
func (a *Authority) statuses(ctx context.Context, tx *sql.Tx) ([]MandateStatus, error) {
	inForce, _, err := acceptedPolicy(ctx, tx)
	if err != nil {
		return nil, err
	}
	rows, err := tx.QueryContext(ctx, `SELECT id, terms, used, ended, clock FROM mandate`)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	var all []MandateStatus
	for reading, written := a.Clock(), inForce.Mandates(); rows.Next(); {
		s := MandateStatus{Source: "grant"}
		var terms, clock []byte
		var ended State
		if err := rows.Scan(&s.ID, &terms, &s.Used, &ended, &clock); err != nil {
			return nil, err
		}
		if err := json.Unmarshal(clock, &s.clock); err != nil {
			return nil, err
		}
		if terms != nil {
			if err := json.Unmarshal(terms, &s.Mandate); err != nil {
				return nil, err
			}
			all = append(all, s.at(reading, ended))
			continue
		}
		for _, m := range written {
			if m.ID == s.ID {
				s.Mandate, s.Source = m, "policy"
				all = append(all, s.at(reading, ended))
			}
		}
	}
	slices.SortStableFunc(all, func(x, y MandateStatus) int { return cmp.Compare(x.Left(), y.Left()) })
	return all, rows.Err()
}

func insertMandate(ctx context.Context, tx *sql.Tx, id string, terms *string, reading Moment) error {
	clock, err := json.Marshal(reading)
	if err != nil {
		return err
	}
	_, err = tx.ExecContext(ctx, `INSERT OR IGNORE INTO mandate (id, terms, used, ended, clock) VALUES (?, ?, 0, '', ?)`,
		id, terms, string(clock))
	return err
}

// save forgets a grant that is over. A policy's mandate is remembered, or its text would bring it back.
func (s MandateStatus) save(ctx context.Context, tx *sql.Tx) error {
	if s.Source == "grant" && s.State != Live && s.State != UsedUp {
		_, err := tx.ExecContext(ctx, `DELETE FROM mandate WHERE id = ?`, s.ID)
		return err
	}
	var ended State
	if s.State == Revoked || s.State == Untimely {
		ended = s.State
	}
	clock, err := json.Marshal(s.clock)
	if err != nil {
		return err
	}
	_, err = tx.ExecContext(ctx, `UPDATE mandate SET used = max(used, ?), ended = max(ended, ?), clock = ? WHERE id = ?`,
		s.Used, ended, string(clock), s.ID)
	return err
}
