package authority

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"slices"
	"time"

	"guard/policy"
)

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

// Standing is a mandate and what is left of it.
type Standing struct {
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
func (s Standing) Left() time.Duration { return max(s.Expires.Sub(s.clock.Wall), 0) }

func (s Standing) at(reading Moment, ended State) Standing {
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

// standings lists the granted mandates and those of the policy in force, the soonest to expire first.
func (a *Authority) standings(ctx context.Context, tx *sql.Tx) ([]Standing, error) {
	inForce, _, err := acceptedPolicy(ctx, tx)
	if err != nil {
		return nil, err
	}
	rows, err := tx.QueryContext(ctx, `SELECT id, terms, used, ended, clock FROM mandate`)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	var all []Standing
	for reading, written := a.Clock(), inForce.Mandates(); rows.Next(); {
		s := Standing{Source: "grant"}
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
	slices.SortStableFunc(all, func(x, y Standing) int { return cmp.Compare(x.Left(), y.Left()) })
	return all, rows.Err()
}

func insertMandate(ctx context.Context, tx *sql.Tx, id string, terms *string, reading Moment) error {
	clock, err := json.Marshal(reading)
	if err != nil {
		return err
	}
	_, err = tx.ExecContext(ctx, `INSERT OR IGNORE INTO mandate (id, terms, used, ended, clock) VALUES (?, ?, 0, '', ?)`, id, terms, string(clock))
	return err
}

// save forgets a grant that is over. A policy's mandate is remembered, or its text would bring it back.
func (s Standing) save(ctx context.Context, tx *sql.Tx) error {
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
	_, err = tx.ExecContext(ctx, `UPDATE mandate SET used = max(used, ?), ended = max(ended, ?), clock = ? WHERE id = ?`, s.Used, ended, string(clock), s.ID)
	return err
}
