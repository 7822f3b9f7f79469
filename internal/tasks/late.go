package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
)

func (r *record) proposals() (all []*proposal) {
	for _, step := range r.Steps {
		for i := range step.Proposals {
			all = append(all, &step.Proposals[i])
		}
	}
	return all
}

// countLate gives the prompts that came while no step ran to the step before them; those before any, to the first.
func (s *stage) countLate(r *record, shot string) error {
	late := s.answerer.take(shot)
	s.early += late.count
	if all := r.proposals(); len(all) > 0 {
		last := all[len(all)-1]
		last.Prompts, last.LatePrompts, s.early = last.Prompts+s.early, last.LatePrompts+s.early, 0
	}
	return late.err
}

// askedRows gives the rows of the log that were put to the person.
func (s *stage) askedRows(guard string) (rows []outcome, err error) {
	printed, err := s.run(guard, "audit", "export", "--format", "jsonl")
	if err != nil {
		return nil, fmt.Errorf("guard audit export: %w", err)
	}
	for line := range bytes.Lines(printed) {
		var row outcome
		var answer struct{ Authority, Device string }
		for _, part := range []any{&row.Outcome, &row.Story, &answer} {
			if err := json.Unmarshal(line, part); err != nil {
				return nil, fmt.Errorf("guard audit export printed %q: %w", line, err)
			}
		}
		if answer.Authority == "person" || answer.Device != "" {
			rows = append(rows, row)
		}
	}
	return rows, nil
}

// placeLate gives each asked row that is no step's own to the proposal before it.
// If its prompt came only once the next proposal was running, that one is relieved of it.
func placeLate(proposals []*proposal, asked []outcome) {
	if len(proposals) == 0 {
		return
	}
	for _, row := range asked {
		if slices.ContainsFunc(proposals, func(p *proposal) bool { return p.owns(row) }) {
			continue
		}
		before := 0
		for i, p := range proposals {
			if id := p.Outcomes[0].ID; id != 0 && id < row.ID {
				before = i
			}
		}
		p := proposals[before]
		if p.Late = append(p.Late, row); len(p.Late) <= p.LatePrompts || before+1 == len(proposals) {
			continue
		}
		if next := proposals[before+1]; p.Prompts == p.explained(asked)-1 && next.Prompts > next.explained(asked) {
			next.Prompts--
			p.Prompts++
			p.LatePrompts++
		}
	}
}

func (p *proposal) owns(row outcome) bool {
	return slices.ContainsFunc(p.Outcomes, func(o outcome) bool { return o.ID == row.ID })
}

// explained is how many of a proposal's prompts the log accounts for.
func (p *proposal) explained(asked []outcome) int {
	n := max(len(p.Late), p.LatePrompts)
	for _, row := range asked {
		count(&n, p.owns(row))
	}
	return n
}
