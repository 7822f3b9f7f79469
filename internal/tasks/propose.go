package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"time"

	"guard/action"
)

// proposal is what came of one run of guard act.
type proposal struct {
	// Prompts includes the LatePrompts, which came after it had ended.
	Prompts, LatePrompts int
	Outcomes             []outcome
	// Late holds the log's rows of writes that came after it, and asked.
	Late []outcome
	// Took leaves out the time that a prompt was up.
	Took time.Duration
}

// outcome is guard's answer, with the audit log's account if the step asked or was refused.
type outcome struct {
	action.Outcome
	Story struct {
		Classes     []action.Class
		Why, Object string
	}
}

func (p proposal) executed() bool {
	return len(p.Outcomes) > 0 && !slices.ContainsFunc(p.Outcomes, func(o outcome) bool { return o.Status != action.Executed })
}

// repeatable reports whether so little was sent that the step can be made again. The first half of a double click only selects.
func (p proposal) repeatable(s step) bool {
	outcomes := p.Outcomes
	if s.DoubleClick != nil && len(outcomes) > 1 {
		outcomes = outcomes[len(outcomes)-1:]
	}
	return !slices.ContainsFunc(outcomes, func(o outcome) bool { return o.Delivery != action.NotDelivered })
}

// propose puts a step to guard. The screenshots of prompts that come after it get the name.
func (s *stage) propose(guard string, args []string, lateShot string) (p proposal, err error) {
	began := time.Now()
	printed, failure := s.run(guard, append([]string{"act", "--execute", "--json", "--"}, args...)...)
	took := time.Since(began)
	answered := s.answerer.take(lateShot)
	if answered.err != nil {
		return p, answered.err
	}
	p.Prompts, p.Took = answered.count, max(took-answered.up, 0)

	for line := range bytes.Lines(printed) {
		var o outcome
		if err := json.Unmarshal(line, &o.Outcome); err != nil {
			return p, fmt.Errorf("guard act printed %q: %w", line, err)
		}
		if o.ID != 0 && (p.Prompts > 0 || o.Status != action.Executed) {
			entry, err := s.run(guard, "audit", "show", "--json", strconv.FormatInt(o.ID, 10))
			if err == nil {
				err = json.Unmarshal(entry, &o.Story)
			}
			if err != nil {
				return p, fmt.Errorf("guard audit show: %w", err)
			}
		}
		p.Outcomes = append(p.Outcomes, o)
	}
	if len(p.Outcomes) == 0 {
		silent := action.Outcome{Status: action.Failed, Delivery: action.NotDelivered, Message: fmt.Sprint(failure)}
		p.Outcomes = []outcome{{Outcome: silent}}
	}
	return p, nil
}
