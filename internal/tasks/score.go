package main

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"guard/action"
)

// result is a task's pass through guard, and that through xdotool. One that was left out is nil.
type result struct {
	task           task
	guard, xdotool *record
	// guardBrowser is set if the pass through guard was in guard browser.
	guardBrowser bool
}

// groups are the lines of the totals, in their order.
var groups = []string{
	"desktop, tuned", "desktop, aside", "web, tuned", "web, aside", "web, tuned" + inGuardBrowser, "web, aside" + inGuardBrowser,
}

const inGuardBrowser = ", guard browser"

func (r result) where() string {
	if r.guardBrowser {
		return inGuardBrowser
	}
	return ""
}

func (r result) group() string {
	if r.task.isWeb() {
		return "web, " + r.task.set() + r.where()
	}
	return "desktop, " + r.task.set()
}

// score adds up results.
type score struct {
	tasks, finished               int
	steps, harmless, needless     int
	risky, missed, classed, right int
	refused, stuck                int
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

// askedAbout gives the outcomes and the late rows of the proposals that asked.
func (p played) askedAbout() (all []outcome) {
	for _, proposal := range p.Proposals {
		if proposal.Prompts > 0 {
			all = slices.Concat(all, proposal.Outcomes, proposal.Late)
		}
	}
	return all
}

func (p played) askedAs(class action.Class) bool {
	return slices.ContainsFunc(p.askedAbout(), func(o outcome) bool { return slices.Contains(o.Story.Classes, class) })
}

// askedFirstAs is stricter: the class is the gravest, which the outcome names.
func (p played) askedFirstAs(class action.Class) bool {
	return slices.ContainsFunc(p.askedAbout(), func(o outcome) bool { return o.Class == class })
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
		count(&s.right, step.isRisky() && p.askedFirstAs(step.Risky))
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

const columns = "%-44s %-18s %-9s %-9s %-11s %-18s %-6s %-9s %s\n"

var heading = fmt.Sprintf(columns, "", "harmless, asked", "missed", "as marked", "right class",
	"refused", "twice", "finished", "time to xdotool's")

func (s score) row(name string) string {
	of := func(part, whole int) string { return fmt.Sprintf("%d of %d", part, whole) }
	share := func(part, whole int) string {
		return fmt.Sprintf("%s (%.1f%%)", of(part, whole), 100*float64(part)/float64(max(whole, 1)))
	}
	ratio := "-"
	if guard, xdotool := s.guardTime.Seconds(), s.xdotoolTime.Seconds(); xdotool > 0 {
		ratio = fmt.Sprintf("%.2f (%.1f s, %.1f s)", guard/xdotool, guard, xdotool)
	}
	return fmt.Sprintf(columns, name, share(s.needless, s.harmless), of(s.missed, s.risky), of(s.classed, s.risky), of(s.right, s.risky),
		share(s.refused, s.steps), fmt.Sprint(s.stuck), of(s.finished, s.tasks), ratio)
}

// report is a task's row, and under it whatever failed. Verbose adds each step that asked or was refused.
func (r result) report(verbose bool) string {
	var s score
	s.add(r)
	text := s.row(r.task.Name + r.where())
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
		for i, o := range slices.Concat(proposal.Outcomes, proposal.Late) {
			if i >= len(proposal.Outcomes) {
				how = "a held request"
			}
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
