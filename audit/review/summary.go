package review

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"strings"
)

func (l Landed) String() string {
	if l.Count == 0 {
		return "none"
	}
	text := fmt.Sprintf("%s, of which %s sent", number(l.Count), number(l.Sent))
	if l.Uncertain > 0 {
		text += fmt.Sprintf(" and %s uncertain", number(l.Uncertain))
	}
	if l.Left > 0 {
		text += fmt.Sprintf("; %s allowed, and left to the agent to run", number(l.Left))
	}
	return text
}

func (p Prompts) String() string {
	if p.Count == 0 {
		return "none"
	}
	return fmt.Sprintf("%s: %s allowed, %s denied, %s unanswered", number(p.Count), number(p.Allowed), number(p.Denied), number(p.Unanswered))
}

func (t tally) String() string {
	var parts []string
	for i, name := range t.ranked() {
		if i == 2*topCount {
			parts = append(parts, fmt.Sprintf("and %d more", len(t)-i))
			break
		}
		parts = append(parts, clean(name, 32)+" "+number(t[name]))
	}
	return strings.Join(parts, ", ")
}

// Summarise writes the selection's statistics for a person.
func Summarise(ctx context.Context, out io.Writer, selection Selection, s *Stats) error {
	if s.First.IsZero() {
		return sayNothingMatched(ctx, out, selection)
	}
	var lines story
	lines.tell("Destructive", s.Destructive.String())
	lines.tell("Prompts", s.Prompts.String())
	lines.tell("Status", s.Statuses.String())
	lines.tell("Refused for", s.Reasons.String())
	lines.tell("Class", s.Classes.String())
	lines.tell("Authority", s.Authorities.String())
	lines.tell("Delivery", s.Deliveries.String())
	lines.tell("Agent", s.Agents.String())
	lines.tell("Application", s.Apps.String())
	lines.tell("Changes", s.Changes.String())

	// None of these tables fills a page, so only flush writes.
	totals := newTable(out)
	fmt.Fprintf(totals.out, "%s in %s, from %s to %s\n\n", count(s.Actions, "action"), count(s.Runs, "run"), localTime(s.First), localTime(s.Last))
	for _, line := range lines {
		_ = totals.add(line[:]...)
	}
	miscalled := newTable(out)
	fmt.Fprintf(miscalled.out, "\nCalled harmless by the endpoint, found destructive by guard: %s\n", s.Miscalled.Landed)
	if len(s.Miscalled.Newest) == topCount && s.Miscalled.Count > topCount {
		fmt.Fprintf(miscalled.out, "The newest %d:\n", topCount)
	}
	for _, e := range s.Miscalled.Newest {
		_ = miscalled.addEntry(e, e.result())
	}
	labels := newTable(out)
	if len(s.Labels) > 0 {
		fmt.Fprintln(labels.out, "\nLabels that prompt most")
		_ = labels.add("PROMPTS", "ALLOWED", "DENIED", "CLASS", "TARGET")
	}
	for _, l := range s.Labels {
		_ = labels.add(number(l.Count), number(l.Allowed), number(l.Denied), clean(string(l.Class), 12), cmp.Or(Target(l.Target, l.App), "-"))
	}
	return cmp.Or(totals.flush(), miscalled.flush(), labels.flush())
}
