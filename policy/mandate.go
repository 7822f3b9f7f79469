package policy

import (
	"math"
	"slices"
	"strings"
	"time"

	"guard/action"
	"guard/internal/safetext"
	"guard/risk"
)

// The defaults and limits of a grant.
const (
	DefaultMandateDuration = 30 * time.Minute
	MaxMandateDuration     = 24 * time.Hour
	DefaultMandateUses     = 50
	maxUses                = 1_000_000
)

// Mandate is one agent's leave to do some things unasked. Its JSON is a stored format.
type Mandate struct {
	ID    string `json:"id"`
	Agent string `json:"agent"`
	// App is the application; for a command, its programs' names, which only describe it.
	App string `json:"app"`
	// Origin is the one web origin; without it no page is covered.
	Origin  string         `json:"origin"`
	Classes []action.Class `json:"classes"`
	// Label, if not empty, is the only control covered.
	Label string `json:"label"`
	// Command, if not empty, is the digest of the one shell command covered, and Directory describes it.
	Command   string    `json:"command_digest"`
	Directory string    `json:"directory"`
	Expires   time.Time `json:"expires"`
	Uses      int       `json:"uses"`
}

// Proposal is one judged step, and who made it.
type Proposal struct {
	Agent string
	// Door is the origin of the request: "user", "agent", "mcp" or "hook".
	Door    string
	Action  action.Action
	Target  action.Target
	Classes []action.Class
}

// Grantable lists the classes that a mandate may hold, gravest first.
func Grantable() []action.Class {
	return slices.DeleteFunc(action.Classes(), func(c action.Class) bool {
		return c == action.Purchase || c == action.Permission || c == action.Secret || c == action.Unknown || c == action.Ordinary
	})
}

// FoldName gives the form in which programs' names are compared. It drops
// invisible characters, which come along with a pasted name.
func FoldName(name string) string { return strings.ToLower(safetext.Line(name, math.MaxInt)) }

// coverable is false for what a person must see each time.
func (p Proposal) coverable() bool {
	t := p.Target
	switch {
	case len(p.Classes) == 0 || !subset(p.Classes, Grantable()) || p.Action.Claim.Warning != "":
		return false
	case p.Door == "mcp" && (p.Action.Op == action.Shell || slices.Contains(p.Classes, action.Execute)):
		return false
	case p.Action.Op == action.Shell:
		return t.CommandDigest != ""
	case p.Action.Op == action.Launch: // its application is whatever the agent calls it
		return false
	}
	staysInside := t.Drop == nil || FoldName(t.Drop.App) == FoldName(t.App) && t.Drop.Origin == t.Origin
	return staysInside && !t.FromPixels && !t.FocusUnsure
}

// Covers reports whether the mandate's terms take in p. Time and uses are the caller's to count.
func (m Mandate) Covers(p Proposal) bool {
	if !p.coverable() || m.Agent == "" || m.Agent != FoldName(p.Agent) {
		return false
	}
	if m.Command != "" || p.Action.Op == action.Shell {
		return p.Action.Op == action.Shell && m.Command == p.Target.CommandDigest
	}
	return m.App == FoldName(p.Target.App) && m.Origin == strings.ToLower(p.Target.Origin) && subset(p.Classes, m.Classes) &&
		(m.Label == "" || m.coversControl(p.Target))
}

// coversControl needs every control that may fire to bear the label.
func (m Mandate) coversControl(t action.Target) bool {
	other := func(c action.Control) bool { return risk.Label(c.Name) != m.Label }
	return !other(t.Control) && !slices.ContainsFunc(t.Reaches, other)
}

// Includes reports whether m allows all that other does, as long and as often.
func (m Mandate) Includes(other Mandate) bool {
	return m.Agent == other.Agent && m.App == other.App && m.Origin == other.Origin && m.Command == other.Command &&
		subset(other.Classes, m.Classes) && (m.Label == "" || m.Label == other.Label) &&
		!other.Expires.After(m.Expires) && other.Uses <= m.Uses
}

// MandateFor gives the mandate that a prompt about p may offer, with no ID or expiry yet.
func MandateFor(p Proposal) (Mandate, bool) {
	m := Mandate{Agent: p.Agent, App: p.Target.App, Origin: p.Target.Origin, Classes: p.Classes, Uses: DefaultMandateUses}
	if p.Action.Op == action.Shell {
		m.Classes, m.Command, m.Directory = nil, p.Target.CommandDigest, p.Target.Window
	}
	m, err := m.Checked()
	return m, err == nil && m.Covers(p)
}

func subset(some, all []action.Class) bool {
	return !slices.ContainsFunc(some, func(c action.Class) bool { return !slices.Contains(all, c) })
}
