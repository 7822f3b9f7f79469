package policy

import (
	"crypto/sha256"
	"fmt"
	"strings"
	"time"

	"github.com/pelletier/go-toml/v2/unstable"

	"guard/action"
)

var mandateKeys = []string{"agent", "app", "origin", "class", "label", "command_digest", "expires", "uses"}

func parseMandate(table setting) (Mandate, error) {
	m := Mandate{Uses: DefaultMandateUses}
	if table.kind != unstable.ArrayTable {
		return m, table.errorf("start each mandate with [[mandate]], in double brackets")
	}
	for _, s := range table.members {
		if err := setTerm(&m, s); err != nil {
			return m, err
		}
	}
	m, err := m.Checked()
	switch {
	case err != nil:
		return m, table.errorf("%v", err)
	case m.Expires.IsZero():
		return m, table.errorf("a mandate needs an end, such as expires = 2027-01-31T18:00:00Z")
	}
	// Named by its terms, so that saving the file again does not renew its uses.
	sum := sha256.Sum256([]byte(mandateMeaning(m)))
	m.ID = fmt.Sprintf("p%x", sum[:6])
	return m, nil
}

func mandateMeaning(m Mandate) string {
	return fmt.Sprintf("mandate %x %x %x %s %x %x %d %d\n", m.Agent, m.App, m.Origin, m.Classes, m.Label, m.Command, m.Expires.Unix(), m.Uses)
}

func setTerm(m *Mandate, s setting) (err error) {
	switch s.key {
	case "agent":
		m.Agent, err = s.quotedText()
	case "app":
		m.App, err = s.app()
	case "origin":
		m.Origin, err = s.quotedText()
	case "class", "classes":
		var classes []action.Class
		classes, err = s.classes(Grantable())
		m.Classes = append(m.Classes, classes...)
	case "label":
		if _, err = s.label(); err == nil {
			m.Label = Unescape(s.text)
		}
	case "command_digest":
		m.Command, err = s.quotedText()
	case "expires":
		m.Expires, err = s.moment()
	case "uses":
		m.Uses, err = s.count()
	default:
		err = s.strayKey("mandate", mandateKeys)
	}
	return err
}

// classes reads one class, or a list.
func (s setting) classes(choices []action.Class) (classes []action.Class, _ error) {
	items, err := s.items()
	for _, item := range items {
		class, err := oneOf(item, choices...)
		if err != nil {
			return nil, err
		}
		classes = append(classes, class)
	}
	return classes, err
}

// moment insists on an offset, since the time zone can be changed without touching the policy.
func (s setting) moment() (time.Time, error) {
	text := strings.Replace(strings.ToUpper(strings.TrimSpace(s.text)), " ", "T", 1)
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04Z07:00"} {
		if t, err := time.Parse(layout, text); err == nil && t.UTC().Year() >= 1970 && t.UTC().Year() <= 9999 {
			return t.UTC().Truncate(time.Second), nil
		}
	}
	return time.Time{}, s.mustBe("a date and time with its offset, such as 2027-01-31T18:00:00Z or 2027-01-31T18:00:00+01:00")
}
