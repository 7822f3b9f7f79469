package policy

import (
	"encoding/json"

	"guard/action"
)

// stored is a policy as the database keeps it. Its names never change.
type stored struct {
	Settings Policy      `json:"settings"`
	Rules    [][4]string `json:"rules"`
	Mandates []Mandate   `json:"mandates"`
}

// Encode keeps the whole meaning of a policy, which may be one that no file holds.
func (p Policy) Encode() ([]byte, error) {
	s := stored{Settings: p, Mandates: p.mandates}
	for _, r := range p.rules {
		s.Rules = append(s.Rules, [4]string{string(r.effect), r.app, string(r.class), r.label})
	}
	return json.Marshal(s)
}

// Decode reads what Encode wrote. A setting that is newer than the data has its default.
func Decode(data []byte) (Policy, error) {
	s := stored{Settings: defaults()}
	if err := json.Unmarshal(data, &s); err != nil {
		return Policy{}, err
	}
	p := s.Settings
	p.mandates = s.Mandates
	for _, r := range s.Rules {
		p.rules = append(p.rules, rule{ruleEffect(r[0]), r[1], action.Class(r[2]), r[3]})
	}
	p.Revision = p.digest()
	return p, nil
}
