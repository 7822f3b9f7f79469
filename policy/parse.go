package policy

import (
	"fmt"
	"slices"

	"guard/internal/safetext"
)

// maxFileSize holds about a thousand rules. go-toml takes quadratic time in the number of keys.
const maxFileSize = 64 << 10

var (
	topKeys = []string{"mode", "prompt_timeout", "approval_ttl", "prompt_display", "accept_synthetic_input",
		"stop_after_denials", "log_labels", "log_shell_arguments", "halt_hotkey", "rule", "mandate"}
	ruleKeys = []string{"effect", "app", "class", "label"}
)

// Parse reads the text of a policy file; what it leaves out has its default.
// An error wraps ErrInvalid and gives the line and the cause.
func Parse(data []byte) (Policy, error) {
	p, err := defaults().amendedBy(data)
	if err != nil {
		return Policy{}, fmt.Errorf("%w: %w", ErrInvalid, err)
	}
	return p, nil
}

// amendedBy gives p with the settings of a file in place of its own, and with that file's rules and mandates too.
func (p Policy) amendedBy(data []byte) (Policy, error) {
	if len(data) > maxFileSize {
		return Policy{}, fmt.Errorf("the file is past the limit of %d KiB", maxFileSize>>10)
	}
	text := safetext.Decode(data)
	settings, err := readDocument(text)
	if err != nil {
		return Policy{}, err
	}
	p.rules, p.mandates, p.written = slices.Clone(p.rules), slices.Clone(p.mandates), written{}
	for _, s := range settings {
		if err := p.set(s); err != nil {
			return Policy{}, err
		}
	}
	p.Revision = p.digest()
	return p, nil
}

func (p *Policy) set(s setting) (err error) {
	switch s.key {
	case "mode":
		p.Mode, err = oneOf(s, Off, Observe, Ask, Auto)
	case "prompt_timeout":
		p.PromptTimeout, err = s.duration()
	case "approval_ttl":
		if p.ApprovalTTL, err = s.duration(); p.ApprovalTTL > maxApprovalTTL {
			err = s.errorf("approval_ttl is %s, but an approval may last at most %s", p.ApprovalTTL, maxApprovalTTL)
		}
	case "prompt_display":
		p.PromptDisplay, err = s.display()
	case "accept_synthetic_input":
		p.AcceptSyntheticInput, err = s.boolean()
	case "stop_after_denials":
		p.StopAfterDenials, err = s.count()
	case "log_labels":
		p.LogLabels, err = s.boolean()
	case "log_shell_arguments":
		p.LogShellArguments, err = s.boolean()
	case "halt_hotkey":
		p.HaltHotkey, err = s.hotkey()
	case "rule":
		err = p.addRule(s)
	case "mandate":
		var m Mandate
		m, err = parseMandate(s)
		p.mandates, p.written.mandates = append(p.mandates, m), append(p.written.mandates, writtenMandate{m, s})
	default:
		if slices.Contains(ruleKeys, s.key) {
			return s.errorf("%s belongs under a [[rule]] line", s.key)
		}
		if slices.Contains(mandateKeys, s.key) {
			return s.errorf("%s belongs under a [[mandate]] line", s.key)
		}
		err = s.unknownKey(topKeys)
	}
	return err
}

func (p *Policy) addRule(table setting) error {
	c, err := parseRule(table)
	if err != nil {
		return err
	}
	rules := c.rules(maxRules - len(p.rules))
	if rules == nil {
		return table.errorf("the lists come to more than the limit of %d rules", maxRules)
	}
	p.rules, p.written.conditions = append(p.rules, rules...), append(p.written.conditions, c)
	return nil
}
