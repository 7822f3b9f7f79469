package authority

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"maps"
	"os"
	"slices"
	"sync/atomic"
	"time"

	"guard/action"
	"guard/internal/store"
	"guard/policy"
)

// signals tell other processes that something happened: each value is new after
// each such event. They are a file, so that watching them takes no query.
type signals struct {
	Resumed event  `json:"resumed"`
	Policy  string `json:"policy"`
	// Revoked is by agent, with "" for all of them.
	Revoked map[string]event `json:"revoked"`
}

type event struct {
	ID   string `json:"id"`
	When Moment `json:"when"`
}

func (a *Authority) newEvent() event { return event{rand.Text(), a.Clock()} }

// before leaves out the events of the last span of time, so that a lease takes them for news.
func (s signals) before(reading Moment, span time.Duration) signals {
	recent := func(e event) bool {
		age, sameBoot := reading.since(e.When)
		return sameBoot && age < span
	}
	if recent(s.Resumed) {
		s.Resumed = event{}
	}
	s.Revoked = maps.Clone(s.Revoked)
	maps.DeleteFunc(s.Revoked, func(_ string, e event) bool { return recent(e) })
	return s
}

// signals reads a missing or damaged file as empty, which ends every lease that saw more.
func (a *Authority) signals() signals {
	var s signals
	if data, err := os.ReadFile(a.file(signalsName)); err == nil {
		_ = json.Unmarshal(data, &s)
	}
	if s.Revoked == nil {
		s.Revoked = map[string]event{}
	}
	return s
}

// signal is for use inside a write, whose lock keeps other writers off the file.
func (a *Authority) signal(change func(*signals)) error {
	s := a.signals()
	change(&s)
	return store.WriteJSON(a.file(signalsName), s)
}

// PolicyReader gives the policy that a call is under, as it is now.
type PolicyReader func() (policy.Policy, error)

// Lease is the authority under which one call began.
type Lease struct {
	authority *Authority
	agent     string
	policy    PolicyReader
	revision  string
	signals   signals
	// amended, if set, has the revisions before and after the last rule that the call's own prompt added.
	amended atomic.Pointer[[2]string]
}

// Begin takes a lease for an agent's call, which began under revision of the
// policy. The context ends, with a Refusal as its cause, soon after Check would fail.
// For a call in a batch, the lease runs from age ago, when the batch began.
func (a *Authority) Begin(
	ctx context.Context, agent, revision string, current PolicyReader, age time.Duration,
) (_ context.Context, _ *Lease, end func()) {
	l := &Lease{authority: a, agent: policy.FoldName(agent), policy: current, revision: revision, signals: a.signals()}
	a.mutex.Lock()
	if last, ok := a.lastCalls[l.agent]; ok {
		if gap, _ := a.Clock().since(last.ended); gap < streamGap {
			l.signals = last.signals
		}
		delete(a.lastCalls, l.agent)
	}
	a.mutex.Unlock()
	if age > 0 {
		l.signals = l.signals.before(a.Clock(), age)
	}
	ctx, end = a.While(ctx, l.Check)
	return ctx, l, end
}

// streamGap is the longest pause between two calls of a stream, such as the relay's, whose door cannot tell where a batch ends.
const streamGap = 15 * time.Millisecond

type lastCall struct {
	signals signals
	ended   Moment
}

// Completed notes that the call went through. If the next follows at once it
// takes over the lease, so that a revocation cannot fall between a stream's lines.
func (l *Lease) Completed() {
	l.authority.mutex.Lock()
	defer l.authority.mutex.Unlock()
	l.authority.lastCalls[l.agent] = lastCall{l.signals, l.authority.Clock()}
}

// Check gives a Refusal if the authority has been taken back.
func (l *Lease) Check() error {
	if err := l.CheckSignals(); err != nil {
		return err
	}
	current, err := l.policy()
	if errors.Is(err, policy.ErrInvalid) {
		return action.Refuse(action.AuthorityChanged, "the policy was broken after this was proposed: %v", err)
	} else if err != nil {
		return err
	}
	return l.CheckUnder(current)
}

// CheckUnder is Check for a caller that has just read the policy.
func (l *Lease) CheckUnder(current policy.Policy) error {
	if err := l.CheckSignals(); err != nil || current.Revision == l.revision {
		return err
	}
	if amended := l.amended.Load(); amended != nil && slices.Contains(amended[:], current.Revision) {
		return nil
	}
	return action.Refuse(action.AuthorityChanged, "the policy changed after this was proposed")
}

// CheckSignals is Check without the policy.
func (l *Lease) CheckSignals() error {
	if l.authority.Halted() {
		return action.Refuse(action.Halted, "guard is halted, so every action is refused")
	}
	switch now, before := l.authority.signals(), l.signals; {
	case now.Resumed.ID != before.Resumed.ID:
		return action.Refuse(action.Halted, "guard was halted while this agent was at work")
	case now.Revoked[""].ID != before.Revoked[""].ID || now.Revoked[l.agent].ID != before.Revoked[l.agent].ID:
		return action.Refuse(action.AuthorityChanged, "this agent's authority was revoked while it was at work")
	}
	return nil
}
