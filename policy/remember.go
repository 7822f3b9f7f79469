package policy

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"guard/action"
	"guard/risk"
)

// Habit is one control that a person may declare ordinary from the prompt.
type Habit struct {
	rule rule
	// name is the label as it shows.
	name string
}

// HabitFor gives the control that a prompt about p may offer to remember. The rule would hold wherever the program
// or the site has that label, so it is not offered for an item of data, or for a dialog's yes or no.
func HabitFor(p Proposal) (Habit, bool) {
	t := p.Target
	r, _ := exemptionFor(t)
	h := Habit{r, t.Name}
	page, _ := siteOf(t.Origin)
	_, applies := Policy{rules: []rule{h.rule}}.exemption(p.Action, t, p.Classes)
	answers := t.InDialog && risk.Says(t.Name).Has(risk.Accepts|risk.Leaves) || slices.Contains(answers, h.rule.label)
	isOwn := (t.Origin == "" || page.isWeb()) && t.Role.In(action.Commands) && !answers
	fits := h.rule.app != "" && h.rule.label != "" && len([]rune(t.Name)) <= maxName && len(r.origin) <= maxName
	return h, applies && isOwn && fits && p.Action.Held == 0 && p.Action.Claim.Warning == ""
}

// Terms says what is allowed, to follow "lets".
func (h Habit) Terms() string {
	where := quoteName(h.rule.app)
	if h.rule.origin != "" {
		where += " on the site " + quoteName(h.rule.origin) + ", and open any address there,"
	}
	return fmt.Sprintf("every agent use a control labelled %s in %s without asking, for good", quoteName(h.name), where)
}

// With gives p with the habit's rule, and nothing else changed.
func (p Policy) With(h Habit) Policy {
	p.rules = append(slices.Clone(p.rules), h.rule)
	p.Revision = p.digest()
	return p
}

// addition is what to append to the policy file, if that is then the same policy with the habit's rule.
func (h Habit) addition(path string) ([]byte, error) {
	before, err := readIfPresent(path)
	if err != nil {
		return nil, err
	}
	label := h.rule.label
	if LabelFlaw(label) != nil || strings.Contains(label, `\`) {
		label = ""
		for _, r := range h.rule.label {
			if strings.ContainsRune(signs, r) && r != '\\' {
				label += `\`
			}
			label += string(r)
		}
	}
	conditions, err := toml.Marshal(struct {
		Effect ruleEffect `toml:"effect"`
		App    string     `toml:"app"`
		Origin string     `toml:"origin,omitempty"`
		Label  string     `toml:"label"`
	}{h.rule.effect, h.rule.app, h.rule.origin, label})
	if err != nil {
		return nil, err
	}
	text := append([]byte("\n# Remembered from the prompt.\n[[rule]]\n"), conditions...)
	if bytes.Contains(before, []byte("\r\n")) {
		text = bytes.ReplaceAll(text, []byte("\n"), []byte("\r\n"))
	}
	old, oldErr := Parse(before)
	now, err := Parse(slices.Concat(before, text))
	if err = cmp.Or(oldErr, err); err == nil && now.Revision != old.With(h).Revision {
		err = errors.New("the label cannot be written as a rule")
	}
	return text, err
}

// CanWrite reports whether Write would succeed now.
func (h Habit) CanWrite(path string) bool {
	if _, err := h.addition(path); err != nil {
		return false
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0)
	return errors.Is(err, fs.ErrNotExist) || err == nil && file.Close() == nil
}

// Write appends the rule to the policy file, which keeps its comments, its mode and any link to it.
func (h Habit) Write(path string) error {
	text, err := h.addition(path)
	if err == nil {
		err = os.MkdirAll(filepath.Dir(path), 0o700)
	}
	if err != nil {
		return fmt.Errorf("cannot add a rule to %s: %w", path, err)
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	_, err = file.Write(text)
	return cmp.Or(err, file.Sync(), file.Close())
}
