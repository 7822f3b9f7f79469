package policy

import (
	"slices"

	"guard/action"
	"guard/internal/mandate"
	"guard/internal/sealed"
)

type forGuard = sealed.Box[operations]

// Only other packages open the box, which a linter cannot see.
var _ sealed.Box[operations] = Policy{}.forGuard

// operations are what guard needs to keep a policy in force apart from its file, and to review it.
type operations struct{}

func (operations) Tighten(p, edit Policy) Policy       { return p.tighten(edit) }
func (operations) Adopt(p, edit Policy) Policy         { return p.adopt(edit) }
func (operations) Loosenings(p, edit Policy) []string  { return p.loosenings(edit) }
func (operations) Mandates(p Policy) []mandate.Mandate { return slices.Clone(p.mandates) }
func (operations) Encode(p Policy) ([]byte, error)     { return p.encode() }
func (operations) Decode(data []byte) (Policy, error)  { return decode(data) }
func (operations) Flaws(p Policy) []error              { return p.flaws() }
func (operations) Mentions(p Policy) []mention         { return p.mentions() }

func (operations) Amend(p Policy, path string) (Policy, error) { return p.amendedByFile(path) }

func (operations) Overrules(p Policy, m mandate.Mandate) error { return p.overrules(m) }

func (operations) OverrulesStep(p Policy, a action.Action, t action.Target, classes []action.Class) error {
	return p.overrulesStep(a, t, classes)
}
