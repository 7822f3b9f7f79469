// Package policy reads policy.toml and decides whether a classified action is
// sent, put to a person or refused. Only Load touches the system.
package policy

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
)

// ErrInvalid is wrapped by every error from Load and Parse.
var ErrInvalid = errors.New("bad policy")

const (
	defaultPromptTimeout = 60 * time.Second
	maxApprovalTTL       = 10 * time.Second
)

// Mode says how much guard may do.
type Mode string

// The modes.
const (
	// Off refuses everything.
	Off Mode = "off"
	// Observe judges and logs, and sends nothing.
	Observe Mode = "observe"
	// Ask sends what is ordinary and puts the rest to a person.
	Ask Mode = "ask"
	// Auto, for when nobody is present, sends what is ordinary and refuses the rest.
	Auto Mode = "auto"
)

// Policy is what policy.toml says. The zero Policy refuses everything.
type Policy struct {
	Mode Mode
	// PromptTimeout is how long a prompt waits before it refuses.
	PromptTimeout time.Duration
	// ApprovalTTL is how long an approval lasts from the answer.
	ApprovalTTL time.Duration
	// PromptDisplay is the X display for prompts; empty for the guarded one.
	PromptDisplay string
	// AcceptSyntheticInput lets XTEST input answer a prompt, as VNC needs.
	AcceptSyntheticInput bool
	// Revision is a digest of the meaning as it was read: comments, layout and
	// the order of rules do not change it.
	Revision string

	rules []rule
}

func defaults() Policy {
	return Policy{Mode: Ask, PromptTimeout: defaultPromptTimeout, ApprovalTTL: maxApprovalTTL}
}

// digest is logged with every action. A new setting must join it only when not
// at its default, so that an unchanged policy keeps its revision.
func (p Policy) digest() string {
	var rules []string
	for _, r := range p.rules {
		rules = append(rules, fmt.Sprintf("rule %s %x %s %x\n", r.effect, r.app, r.class, r.label))
	}
	slices.Sort(rules)
	sum := sha256.Sum256(fmt.Appendf(nil, "guard policy v1\n%s %d %d %x %t\n%s",
		p.Mode, p.PromptTimeout, p.ApprovalTTL, p.PromptDisplay, p.AcceptSyntheticInput, strings.Join(slices.Compact(rules), "")))
	return hex.EncodeToString(sum[:16])
}
