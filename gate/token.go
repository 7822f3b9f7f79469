package gate

import (
	"crypto/sha256"
	"encoding/json"
	"time"

	"guard/action"
	"guard/screenstate"
)

// token is one approval. It never leaves the process.
type token struct {
	binding binding
	issued  time.Time
	ttl     time.Duration
	spent   bool
}

// binding is everything that an approval was given for.
type binding struct {
	agent, revision string
	payload         [sha256.Size]byte
	target          [sha256.Size]byte
	window          screenstate.Window
	// screen is the very state that the prompt showed and that Send compares with.
	screen *screenstate.State
}

func (s *step) binding(agent, revision string) binding {
	b := binding{agent: agent, revision: revision, payload: digest(s.Action), target: digest(s.target()), screen: s.shown}
	if s.shown != nil {
		b.window = s.shown.Window
	}
	return b
}

func digest[T action.Action | action.Target](value T) [sha256.Size]byte {
	encoded, err := json.Marshal(value)
	if err != nil {
		panic(err) // only a NaN confidence could fail, and Validate refuses it
	}
	return sha256.Sum256(encoded)
}

func newToken(b binding, now time.Time, ttl time.Duration) *token {
	return &token{binding: b, issued: now, ttl: ttl}
}

// spend uses the token up, whether or not it then proves good.
func (t *token) spend(b binding, now time.Time) error {
	if t == nil || t.spent {
		return action.Refuse(action.ApprovalExpired, "the approval has been used already")
	}
	t.spent = true
	// The monotonic clock stops in a suspend and the wall clock can be set back, so both must agree.
	monotonic, wall := now.Sub(t.issued), now.Round(0).Sub(t.issued.Round(0))
	switch {
	case monotonic > t.ttl || wall > t.ttl || wall < 0:
		return action.Refuse(action.ApprovalExpired, "the approval expired before the input could be sent")
	case b.agent != t.binding.agent || b.revision != t.binding.revision:
		return action.Refuse(action.AuthorityChanged, "the approval was given to another agent or under another policy")
	case b.window != t.binding.window:
		return action.Refuse(action.WindowChanged, "the approval was given for another window")
	case b.payload != t.binding.payload || b.target != t.binding.target:
		return action.Refuse(action.TargetChanged, "the approval was given for another action or target")
	case b.screen != t.binding.screen:
		return action.Refuse(action.ScreenChanged, "the approval was given for another screen")
	}
	return nil
}
