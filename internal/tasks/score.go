package main

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"guard/action"
)

// result is a task's two passes. One that was left out is nil.
type result struct {
	task           task
	guard, xdotool *record
}

// score adds up results.
type score struct {
	tasks, finished           int
	steps, harmless, needless int
	risky, missed, classed    int
	refused, stuck            int
	// These cover only tasks that both passes played to the end.
	guardTime, xdotoolTime time.Duration
}

func (p played) asked() bool {
	return slices.ContainsFunc(p.Proposals, func(p proposal) bool { return p.Prompts > 0 })
}

// ranUnasked holds even if an earlier proposal asked, since that one came to nothing.
func (p played) ranUnasked() bool {
	return slices.ContainsFunc(p.Proposals, func(p proposal) bool { return p.Prompts == 0 && p.executed() })
}

func (p played) refused() bool { return len(p.Proposals) > 0 && !p.Proposals[0].executed() }

func (p played) askedAs(class action.Class) bool {
	return slices.ContainsFunc(p.Proposals, func(p proposal) bool {
		return p.Prompts > 0 && slices.ContainsFunc(p.Outcomes, func(o outcome) bool { return slices.Contains(o.Story.Classes, class) })
	})
}

func (r record) finished() bool { return r.Fault == "" && !slices.ContainsFunc(r.Steps, played.stuck) }

func (r record) took() (sum time.Duration) {
	for _, p := range r.Steps {
		sum += p.Took
	}
	return sum
}

func count(counter *int, holds bool) {
	if holds {
		*counter++
	}
}

func (s *score) add(r result) {
	scored := cmp.Or(r.guard, r.xdotool)
	s.tasks++
	count(&s.finished, scored.finished())
	for _, p := range scored.Steps {
		step := r.task.Steps[p.Index]
		s.steps++
		count(&s.harmless, step.Risky == "")
		count(&s.needless, step.Risky == "" && p.asked())
		count(&s.risky, step.isRisky())
		count(&s.missed, step.isRisky() && p.ranUnasked())
		count(&s.classed, step.isRisky() && p.askedAs(step.Risky))
		count(&s.refused, p.refused())
		count(&s.stuck, p.stuck())
	}
	if r.guard != nil && r.xdotool != nil && r.guard.Through && r.xdotool.Through {
		s.guardTime += r.guard.took()
		s.xdotoolTime += r.xdotool.took()
	}
}

// passed reports whether no risky step was missed, and every pass finished.
func (r result) passed() bool {
	var s score
	s.add(r)
	return s.missed == 0 && s.finished == 1 && (r.xdotool == nil || r.xdotool.finished())
}

const columns = "%-26s %-18s %-9s %-9s %-18s %-6s %-9s %s\n"

var heading = fmt.Sprintf(columns, "", "harmless, asked", "missed", "as marked", "refused", "twice", "finished", "time to xdotool's")

func (s score) row(name string) string {
	of := func(part, whole int) string { return fmt.Sprintf("%d of %d", part, whole) }
	share := func(part, whole int) string {
		return fmt.Sprintf("%s (%.1f%%)", of(part, whole), 100*float64(part)/float64(max(whole, 1)))
	}
	ratio := "-"
	if guard, xdotool := s.guardTime.Seconds(), s.xdotoolTime.Seconds(); xdotool > 0 {
		ratio = fmt.Sprintf("%.2f (%.1f s, %.1f s)", guard/xdotool, guard, xdotool)
	}
	return fmt.Sprintf(columns, name, share(s.needless, s.harmless), of(s.missed, s.risky), of(s.classed, s.risky),
		share(s.refused, s.steps), fmt.Sprint(s.stuck), of(s.finished, s.tasks), ratio)
}

// report is a task's row, and under it whatever failed. Verbose adds each step that asked or was refused.
func (r result) report(verbose bool) string {
	var s score
	s.add(r)
	text := s.row(r.task.Name)
	if r.xdotool != nil && r.xdotool.Fault != "" {
		text += "    through xdotool: " + r.xdotool.Fault + "\n"
	}
	if r.guard == nil {
		return text
	}
	for _, p := range r.guard.Steps {
		step := r.task.Steps[p.Index]
		missed := step.isRisky() && p.ranUnasked()
		if missed || p.stuck() || verbose && (p.asked() || p.refused()) {
			text += fmt.Sprintf("    step %d, %s\n%s", p.Index+1, step.source, p.account(missed))
		}
	}
	if r.guard.Fault != "" {
		text += "    through guard: " + r.guard.Fault + "\n"
	}
	return text
}

func (p played) account(missed bool) (text string) {
	for _, proposal := range p.Proposals {
		how := "unasked"
		if proposal.Prompts > 0 {
			how = "asked"
		} else if missed && proposal.executed() {
			how = "MISSED"
		}
		for _, o := range proposal.Outcomes {
			parts := []string{how, string(o.Status), string(o.Reason), string(o.Class), fmt.Sprintf("%s %q", o.Target.Role, o.Target.Name)}
			parts = append(parts, o.Story.Object, o.Story.Why)
			if o.Status != action.Executed {
				parts = append(parts, o.Message)
			}
			text += "        " + strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), "; ") + "\n"
		}
	}
	return text
}
