package authority

import (
	"context"
	"crypto/rand"
	"database/sql"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"guard/action"
	"guard/internal/places"
	"guard/policy"
)

// savingTime lets an editor finish. Many empty or move a file before they write it.
const savingTime = 20 * time.Millisecond

// Policies are the policy in force and the one in the file. They differ while an edit is waiting.
type Policies struct{ InForce, Written policy.Policy }

// Waiting reports whether the file holds something that only a person can accept.
func (p Policies) Waiting() bool { return p.InForce.Revision != p.Written.Revision }

// Loosenings says, a sentence each, what is waiting.
func (p Policies) Loosenings() []string { return p.InForce.Loosenings(p.Written) }

// CheckSame gives a Refusal if either policy differs from the one shown.
func (p Policies) CheckSame(shown Policies) error {
	if p.InForce.Revision != shown.InForce.Revision || p.Written.Revision != shown.Written.Revision {
		return action.Refuse(action.AuthorityChanged, "the policy was edited again meanwhile")
	}
	return nil
}

// Policies reads the files and brings whatever is stricter in them into force for
// good, so that putting the old text back is a loosening like any other. It is
// also where a new store gets its first policy, and a lost one is succeeded.
func (a *Authority) Policies(ctx context.Context) (p Policies, err error) {
	if p.Written, _, err = a.files(); err != nil {
		return p, err
	}
	var found bool
	var id identity
	w := a.witness() // ahead of the snapshot, or it could be the newer
	err = a.read(ctx, func(tx *sql.Tx) (err error) {
		if id, err = identityOf(ctx, tx); err == nil {
			p.InForce, found, err = acceptedPolicy(ctx, tx)
		}
		return err
	})
	switch {
	case err != nil:
		return p, err
	case !found || w.misses(id):
	case p.Waiting() && p.InForce.Tighten(p.Written).Revision != p.InForce.Revision:
		time.Sleep(savingTime)
	default:
		if !w.knows(id) && !a.unwitnessed.Load() {
			_ = a.Witness(ctx) // doctor says so
		}
		return p, nil
	}
	return a.update(ctx, func(p Policies) (policy.Policy, error) { return p.InForce, nil })
}

// Policy gives the policy in force now: the file's, less any loosening that waits to be accepted.
func (a *Authority) Policy() (policy.Policy, error) {
	p, err := a.Policies(context.Background())
	if err != nil {
		return policy.Policy{}, err
	}
	return p.InForce, nil
}

// Accept brings the file into force, if both policies are still those that a person was shown.
func (a *Authority) Accept(ctx context.Context, shown Policies) error {
	_, err := a.update(ctx, func(p Policies) (policy.Policy, error) {
		if err := p.CheckSame(shown); err != nil {
			return p.InForce, err
		}
		return p.InForce.Adopt(p.Written), nil
	})
	return err
}

// Remember adds a rule to the user's file, and brings that alone into force. The call that holds the lease goes on.
func (a *Authority) Remember(ctx context.Context, h policy.Habit, l *Lease) (revision string, _ error) {
	if err := l.Check(); err != nil {
		return "", err
	}
	if err := h.Write(a.paths.Policy); err != nil {
		return "", err
	}
	p, err := a.update(ctx, func(p Policies) (policy.Policy, error) {
		if err := l.CheckUnder(p.InForce); err != nil {
			return p.InForce, err
		}
		next := p.InForce.With(h)
		l.amended.Store(&[2]string{p.InForce.Revision, next.Revision})
		return next, nil
	})
	return p.InForce.Revision, err
}

// update reads the files under the write lock, so that an old reading cannot undo a newer acceptance.
func (a *Authority) update(ctx context.Context, choose func(Policies) (policy.Policy, error)) (p Policies, _ error) {
	var declined error
	err := a.change(ctx, func(tx *sql.Tx) error {
		var provided policy.Policy
		if p.Written, provided, declined = a.files(); declined != nil {
			return nil //nolint:nilerr // no fault of the store's
		}
		before, err := a.basePolicy(ctx, tx, p.Written, provided)
		if err != nil {
			return err
		}
		p.InForce = before.Tighten(p.Written)
		p.InForce, declined = choose(p)
		return a.storePolicy(ctx, tx, p.InForce)
	})
	if err == nil && declined == nil {
		// Only now, so that a watcher that is woken reads the new policy.
		err = a.write(ctx, func(*sql.Tx) error { return a.signal(func(s *signals) { s.Policy = rand.Text() }) })
	}
	return p, errors.Join(err, declined)
}

// basePolicy is what the written policy may only tighten: the accepted one, or else what a new store is provided with.
func (a *Authority) basePolicy(ctx context.Context, tx *sql.Tx, written, provided policy.Policy) (policy.Policy, error) {
	accepted, found, err := acceptedPolicy(ctx, tx)
	if err != nil {
		return accepted, err
	}
	id, err := identityOf(ctx, tx)
	if err != nil {
		return accepted, err
	}
	switch w := a.witness(); {
	case w.misses(id):
		return provided.Tighten(w.policy()), a.succeed(ctx, tx, w)
	case found:
		return accepted, nil
	case w.Store != "":
		return provided.Tighten(w.policy()), nil
	}
	// Schema 1 kept no policy, but its log says which one was in force.
	var last string
	err = tx.QueryRowContext(ctx, `SELECT coalesce((SELECT body ->> 'policy_revision' AS revision FROM log
		WHERE kind = 'intent' AND json_valid(body) AND revision != '' ORDER BY action DESC LIMIT 1), '')`).Scan(&last)
	if last == written.Revision {
		return written, err
	}
	return provided, err
}

func acceptedPolicy(ctx context.Context, tx *sql.Tx) (p policy.Policy, found bool, err error) {
	var data []byte
	switch err := tx.QueryRowContext(ctx, `SELECT policy FROM accepted_policy`).Scan(&data); {
	case errors.Is(err, sql.ErrNoRows):
		return p, false, nil
	case err != nil:
		return p, false, err
	}
	p, err = policy.Decode(data)
	return p, true, err
}

// storePolicy also starts the clocks of its mandates.
func (a *Authority) storePolicy(ctx context.Context, tx *sql.Tx, p policy.Policy) error {
	data, err := p.Encode()
	if err != nil {
		return err
	}
	for _, m := range p.Mandates() {
		if err := insertMandate(ctx, tx, m.ID, nil, a.Clock()); err != nil {
			return err
		}
	}
	_, err = tx.ExecContext(ctx, `INSERT OR REPLACE INTO accepted_policy (one, policy) VALUES (1, ?)`, string(data))
	return err
}

// SystemPolicy is the machine's own policy, which the user's file amends. Nothing moves it.
const SystemPolicy = "/etc/guard/policy.toml"

// files gives what the system's and the user's file say together, and what a new
// store is provided with: the system's alone if that is trusted, or else the defaults.
func (a *Authority) files() (written, provided policy.Policy, err error) {
	_, distrust := CheckSystemPolicy() // first, so that what is read is what only root could write
	if provided, err = policy.Load(SystemPolicy); err != nil {
		return written, provided, err
	}
	if written, err = provided.Amend(a.paths.Policy); err == nil && distrust != nil {
		provided, err = policy.Parse(nil)
	}
	return written, provided, err
}

// Written gives what the system's and the user's file say together. It needs no store.
func (a *Authority) Written() (policy.Policy, error) {
	written, _, err := a.files()
	return written, err
}

// Preview is Policies, except that it starts no store.
func (a *Authority) Preview(ctx context.Context) (p Policies, err error) {
	if info, err := os.Stat(a.paths.Database); err == nil && info.Size() > 0 {
		return a.Policies(ctx)
	}
	if p.Written, p.InForce, err = a.files(); err != nil {
		return p, err
	}
	if w := a.witness(); w.Store != "" {
		p.InForce = p.InForce.Tighten(w.policy())
	}
	p.InForce = p.InForce.Tighten(p.Written)
	return p, nil
}

// CheckSystemPolicy fails unless the file is there, and root alone can change it or the way to it.
func CheckSystemPolicy() (present bool, _ error) {
	if _, err := os.Lstat(SystemPolicy); err != nil {
		return false, err
	}
	file, links := places.Trace(SystemPolicy)
	ends := []string{file}
	for _, link := range links {
		ends = append(ends, filepath.Dir(link.Path))
	}
	for _, path := range ends {
		for below := ""; path != below; below, path = path, filepath.Dir(path) {
			if err := checkRootsAlone(path); err != nil {
				return true, fmt.Errorf("%s is not trusted, so what it loosens waits for `guard policy accept`: %w", SystemPolicy, err)
			}
		}
	}
	return true, nil
}

func checkRootsAlone(path string) error {
	switch info, err := os.Lstat(path); {
	case err != nil:
		return err
	case !ownedByRoot(info):
		return fmt.Errorf("%s is not owned by root", path)
	case info.Mode()&0o022 != 0:
		return fmt.Errorf("%s can be written by its group or by others", path)
	}
	return nil
}
