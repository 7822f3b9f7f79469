package policy

import (
	"cmp"
	"fmt"
	"slices"

	"guard/action"
	"guard/internal/safetext"
	"guard/risk"
)

// This file finds the parts of a valid policy that can never apply. They do not stop guard: a
// policy that was once accepted must go on opening, and they allow nothing.

// written keeps a file's rules and mandates with their lines.
type written struct {
	conditions []conditions
	mandates   []writtenMandate
}

type writtenMandate struct {
	Mandate
	table setting
}

// member gives the setting with that key, or else the table itself, for its line.
func (s setting) member(key string) setting {
	if i := slices.IndexFunc(s.members, func(member setting) bool { return member.key == key }); i >= 0 {
		return s.members[i]
	}
	return setting{line: s.line}
}

// Flaws lists what is valid, but cannot be what its writer meant.
func (p Policy) Flaws() (flaws []error) {
	add := func(at setting, flaw error) {
		if flaw != nil {
			flaws = append(flaws, at.errorf("%v", flaw))
		}
	}
	for _, c := range p.written.conditions {
		for _, s := range slices.Concat(c.apps, c.labels) {
			add(s, c.flawOf(s))
		}
	}
	for _, m := range p.written.mandates {
		if label := m.table.member("label"); LabelFlaw(label.trimmed()) != nil {
			add(label, LabelFlaw(label.trimmed()))
		} else {
			add(m.table, cmp.Or(m.Flaw(), p.Overrules(m.Mandate)))
		}
	}
	return flaws
}

func (c conditions) flawOf(s setting) error {
	text := safetext.Quote(s.text, maxQuoted)
	switch _, err := compilePattern(risk.Label(s.text)); {
	case c.effect != ordinaryRule && err != nil:
		return fmt.Errorf(`the %s %s is a broken regular expression; write * for any text, and several as a list, such as ["Cut", "Del*"]`, s.key, text)
	case c.effect != ordinaryRule:
		return nil
	case s.key == "app":
		return appFlaw(FoldName(s.text))
	}
	if flaw := LabelFlaw(s.trimmed()); flaw != nil {
		return flaw
	}
	if sure := sureClasses(c.apps[0].text, "", Unescape(s.text)); len(sure) > 0 {
		remedy := "remove the rule, or grant a mandate"
		if i := slices.IndexFunc(sure, func(c action.Class) bool { return !slices.Contains(Grantable(), c) }); i >= 0 {
			sure, remedy = sure[i:], "remove the rule, since a person must approve it each time"
		}
		return fmt.Errorf("the label %s is of the class %s, which no rule can make ordinary; %s", text, sure[0], remedy)
	}
	return nil
}

// Overrules is not nil if rules take in all that a mandate for an application could cover.
func (p Policy) Overrules(m Mandate) (flaw error) {
	t := action.Target{App: m.App, Control: action.Control{Name: m.Label}}
	for _, class := range m.Classes {
		if flaw = p.OverrulesStep(action.Action{Op: action.Click}, t, []action.Class{class}); flaw == nil {
			break
		}
	}
	return flaw
}

// OverrulesStep is Overrules for a mandate that covers one step.
func (p Policy) OverrulesStep(a action.Action, t action.Target, classes []action.Class) error {
	for _, effect := range []ruleEffect{forbidRule, askRule} {
		if r, found := p.restriction(effect, a, t, classes); found {
			return fmt.Errorf("the %s rule for %s beats the mandate, which would cover nothing; narrow that rule first", effect, r)
		}
	}
	return nil
}

// Mention is a program that a policy names, which only the machine can tell from a mistake.
type Mention struct {
	Line int
	App  string
	// Exact is set where the name is matched to the letter.
	Exact bool
	// Labelled is set where the rule also names a control.
	Labelled bool
	// Mandate is set if it is in one.
	Mandate *Mandate
}

// Mentions lists the programs that rules and mandates name.
func (p Policy) Mentions() (mentions []Mention) {
	for _, c := range p.written.conditions {
		for _, s := range c.apps {
			names := []string{FoldName(s.text)}
			if c.effect == ordinaryRule && appFlaw(names[0]) != nil {
				continue
			} else if meant := ProgramsMeant(names[0]); len(meant) > 0 {
				names = meant
			}
			for _, name := range names {
				mentions = append(mentions, Mention{Line: s.line, App: name, Exact: c.effect == ordinaryRule, Labelled: c.labels != nil})
			}
		}
	}
	for _, m := range p.written.mandates {
		if m.Command == "" && appFlaw(m.App) == nil {
			mentions = append(mentions, Mention{Line: m.table.member("app").line, App: m.App, Exact: true, Mandate: &m.Mandate})
		}
	}
	return mentions
}
