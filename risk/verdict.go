package risk

import (
	"slices"

	"guard/action"
	"guard/internal/safetext"
)

// Verdict is the judgement of one step. The zero Verdict is unknown.
type Verdict struct {
	// Classes is in the order of action.Classes, gravest first. Empty means unknown.
	Classes []action.Class
	// Consequence is one plain sentence for the person who is asked.
	Consequence string
	// Why says which evidence decided. It never holds typed text, so it can be logged.
	Why string
	// Rules names the hazards that fired or, for an ordinary step, its clearances.
	Rules []string
}

// Class gives the gravest class.
func (v Verdict) Class() action.Class {
	if len(v.Classes) == 0 {
		return action.Unknown
	}
	return v.Classes[0]
}

// Ordinary reports whether the step may run unasked.
func (v Verdict) Ordinary() bool {
	return len(v.Classes) == 1 && v.Classes[0] == action.Ordinary
}

// classSet has a bit for each class that asks, in the order of action.Classes.
// The empty set is ordinary.
type classSet uint16

var (
	purchase   = setOf(action.Purchase)
	permission = setOf(action.Permission)
	secret     = setOf(action.Secret)
	execute    = setOf(action.Execute)
	deletion   = setOf(action.Delete)
	overwrite  = setOf(action.Overwrite)
	publish    = setOf(action.Publish)
	send       = setOf(action.Send)
	discard    = setOf(action.Discard)
	warning    = setOf(action.Warning)
	unknown    = setOf(action.Unknown)
)

// setOf is empty for ordinary, and for a name that is no class.
func setOf(class action.Class) classSet {
	i := slices.Index(action.Classes(), class)
	if i < 0 || class == action.Ordinary {
		return 0
	}
	return 1 << i
}

// finding is what one piece of evidence shows.
type finding struct {
	classes classSet
	why     string
	rules   []string
}

// and adds other's classes to f's, so combining evidence never lowers risk. It keeps only the reasons that add something.
func (f finding) and(other finding) finding {
	switch {
	case f.classes == 0 && (other.classes != 0 || f.why == ""):
		return other
	case f.classes != 0 && other.classes == 0:
		return f
	case other.classes&^f.classes != 0:
		f.classes, f.why = f.classes|other.classes, f.why+"; "+other.why
	}
	for _, rule := range other.rules {
		if !slices.Contains(f.rules, rule) {
			f.rules = append(f.rules, rule)
		}
	}
	return f
}

func (f finding) verdict() Verdict {
	v := Verdict{Why: f.why, Rules: f.rules}
	for _, class := range action.Classes() {
		if f.classes&setOf(class) != 0 {
			v.Classes = append(v.Classes, class)
		}
	}
	if v.Classes == nil {
		v.Classes = []action.Class{action.Ordinary}
	}
	v.Consequence = consequences[v.Class()]
	return v
}

var consequences = map[action.Class]string{
	action.Purchase:   "This may spend money or commit you to a payment.",
	action.Permission: "This may grant access or change who can do what.",
	action.Secret:     "This may give the agent a password or a key.",
	action.Execute:    "This may run a program or command with your rights.",
	action.Delete:     "This may delete something for good.",
	action.Overwrite:  "This may replace something that cannot be brought back.",
	action.Publish:    "This may make something visible to other people.",
	action.Send:       "This may send something that cannot be called back.",
	action.Discard:    "This may throw away work that has not been saved.",
	action.Warning:    "This goes ahead despite a warning.",
	action.Unknown:    "guard cannot tell what this will do.",
	action.Ordinary:   "This is an everyday action.",
}

// quote makes an application's text fit for Why.
func quote(text string) string { return safetext.Quote(text, 60) }

func quoteAny(text string) string {
	if text == "" {
		return ""
	}
	return quote(text)
}
