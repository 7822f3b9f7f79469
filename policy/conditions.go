package policy

import (
	"slices"

	"github.com/pelletier/go-toml/v2/unstable"

	"guard/action"
	"guard/risk"
)

// maxRules bounds what the lists in a file may come to.
const maxRules = 4096

// conditions are a [[rule]] as it was written. It stands for a rule for each way to take one of each.
type conditions struct {
	effect       ruleEffect
	apps, labels []setting
	classes      []action.Class
}

// items reads one value, or a list.
func (s setting) items() ([]setting, error) {
	switch {
	case s.kind != unstable.Array:
		return []setting{s}, nil
	case len(s.members) == 0:
		return nil, s.errorf("%s is an empty list, which matches nothing; fill it, or leave it out", s.key)
	}
	return s.members, nil
}

func (c *conditions) set(s setting) (err error) {
	switch s.key {
	case "effect":
		c.effect, err = oneOf(s, forbidRule, askRule, ordinaryRule)
	case "class":
		c.classes, err = s.classes(action.Classes())
	case "app":
		c.apps, err = s.listOf(setting.name)
	case "label":
		c.labels, err = s.listOf(setting.label)
	default:
		err = s.strayKey("rule", ruleKeys)
	}
	return err
}

func (s setting) listOf(check func(setting) (string, error)) ([]setting, error) {
	items, err := s.items()
	for _, item := range items {
		if _, err := check(item); err != nil {
			return nil, err
		}
	}
	return items, err
}

func parseRule(table setting) (c conditions, _ error) {
	if table.kind != unstable.ArrayTable {
		return c, table.errorf("start each rule with [[rule]], in double brackets")
	}
	for _, s := range table.members {
		if err := c.set(s); err != nil {
			return c, err
		}
	}
	harmful := slices.IndexFunc(c.classes, func(class action.Class) bool { return class != action.Unknown })
	switch {
	case c.effect == "":
		return c, table.errorf(`the rule needs an effect: "forbid", "ask" or "ordinary"`)
	case c.effect != ordinaryRule && c.apps == nil && c.labels == nil && c.classes == nil:
		return c, table.errorf("the rule needs an app, a class or a label to match")
	case c.effect != ordinaryRule:
		return c, nil
	case harmful >= 0:
		return c, table.errorf("no rule can make the class %s ordinary; only an unknown control can be declared so", c.classes[harmful])
	case c.apps == nil || c.labels == nil:
		return c, table.errorf("an ordinary rule needs both an app and a label")
	}
	c.classes = nil // unknown is implied
	for _, app := range c.apps {
		if _, err := app.app(); err != nil {
			return c, err
		}
	}
	return c, nil
}

// rules gives nothing if there would be more than room. What restricts is taken in every way
// that it may have been meant, besides to the letter; what loosens, only to the letter.
func (c conditions) rules(room int) (rules []rule) {
	var apps, labels []string
	for _, s := range c.apps {
		if apps = append(apps, FoldName(s.text)); c.effect != ordinaryRule {
			apps = append(apps, ProgramsMeant(FoldName(s.text))...)
		}
	}
	for _, s := range c.labels {
		if c.effect == ordinaryRule {
			labels = append(labels, risk.Label(Unescape(s.text)))
			continue
		}
		for _, text := range append([]string{s.text}, alternatives(s.trimmed())...) {
			if label := risk.Label(text); label != "" {
				labels = append(labels, label)
			}
		}
	}
	if max(len(apps), 1)*max(len(labels), 1)*max(len(c.classes), 1) > room {
		return nil
	}
	for _, app := range orAny(apps) {
		for _, class := range orAny(c.classes) {
			for _, label := range orAny(labels) {
				rules = append(rules, rule{c.effect, app, class, label})
			}
		}
	}
	return rules
}

func orAny[T ~string](values []T) []T {
	if len(values) == 0 {
		return []T{""}
	}
	return values
}
