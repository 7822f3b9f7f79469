package review

import (
	"cmp"
	"context"
	"fmt"
	"hash/maphash"
	"io"
	"maps"
	"slices"
	"strings"
	"time"

	"guard/action"
	"guard/audit"
)

// topCount bounds each list in Stats.
const topCount = 10

// Stats sums up a selection. Each repeat counts as an action. Only Changes counts what a person did to guard itself.
type Stats struct {
	Actions     int64     `json:"actions"`
	Runs        int64     `json:"runs"`
	First       time.Time `json:"first,omitzero"`
	Last        time.Time `json:"last,omitzero"`
	Destructive Landed    `json:"destructive"`
	// Miscalled is what the endpoint called harmless and guard found destructive.
	Miscalled struct {
		Landed
		Newest []Entry `json:"newest"`
	} `json:"called_harmless_found_destructive"`
	Prompts Prompts `json:"prompts"`
	// Labels are the controls that prompted most, most first.
	Labels []LabelPrompts `json:"labels_that_prompt_most"`

	Statuses    tally `json:"by_status"`
	Reasons     tally `json:"by_reason"`
	Classes     tally `json:"by_class"`
	Authorities tally `json:"by_authority"`
	Deliveries  tally `json:"by_delivery"`
	Agents      tally `json:"by_agent"`
	Apps        tally `json:"by_app"`
	Changes     tally `json:"changes"`

	// runs holds hashes, since each `guard act` may be a run of its own.
	runs   map[uint64]struct{}
	seed   maphash.Seed
	labels map[promptedLabel]*Prompts
}

// Landed counts actions, and those of them that were sent, may have been, or were left to the agent to run.
type Landed struct {
	Count     int64 `json:"count"`
	Sent      int64 `json:"sent"`
	Uncertain int64 `json:"uncertain"`
	Left      int64 `json:"left_to_agent"`
}

func (l *Landed) add(e Entry) {
	l.Count += e.Count
	switch e.Delivery {
	case action.DeliveredUnverified, action.DeliveredVerified:
		l.Sent++
	case action.DeliveryUncertain:
		l.Uncertain++
	case action.LeftToAgent:
		l.Left++
	}
}

// Prompts counts questions by their answers.
type Prompts struct {
	Count      int64 `json:"count"`
	Allowed    int64 `json:"allowed"`
	Denied     int64 `json:"denied"`
	Unanswered int64 `json:"unanswered"`
}

func (p *Prompts) add(e Entry) {
	p.Count++
	switch {
	case e.Authority == "person":
		p.Allowed++
	case e.Reason == action.UserDenied:
		p.Denied++
	default:
		p.Unanswered++
	}
}

type promptedLabel struct {
	App    string       `json:"app"`
	Target action.Label `json:"target"`
	Class  action.Class `json:"class"`
}

// LabelPrompts is how often one control prompted.
type LabelPrompts struct {
	promptedLabel
	Prompts
}

type tally map[string]int64

func (t tally) add(name string, n int64) {
	if name != "" {
		t[name] += n
	}
}

// ranked gives the names, commonest first.
func (t tally) ranked() []string {
	return slices.SortedFunc(maps.Keys(t), func(a, b string) int {
		return cmp.Or(cmp.Compare(t[b], t[a]), cmp.Compare(a, b))
	})
}

func newStats() *Stats {
	s := &Stats{
		Statuses: tally{}, Reasons: tally{}, Classes: tally{}, Authorities: tally{},
		Deliveries: tally{}, Agents: tally{}, Apps: tally{}, Changes: tally{},
		Labels: []LabelPrompts{}, runs: map[uint64]struct{}{},
		seed: maphash.MakeSeed(), labels: map[promptedLabel]*Prompts{},
	}
	s.Miscalled.Newest = []Entry{}
	return s
}

// Count sums up the selection.
func Count(ctx context.Context, selection Selection) (*Stats, error) {
	s := newStats()
	err := selection.each(ctx, func(e Entry) error { s.add(e); return nil })
	s.finish()
	return s, err
}

func (s *Stats) add(e Entry) {
	if s.First.IsZero() || e.Time.Before(s.First) {
		s.First = e.Time
	}
	if last := cmp.Or(e.Last, e.Time); last.After(s.Last) {
		s.Last = last
	}
	if e.isChange() {
		if e.Status == action.Executed {
			s.Changes.add(string(e.Operation), e.Count)
		}
		return
	}
	s.Actions += e.Count
	if e.Operation != audit.Various {
		s.runs[maphash.String(s.seed, e.Run)] = struct{}{}
	}
	s.Statuses.add(string(e.Status), e.Count)
	s.Reasons.add(string(e.Reason), e.Count)
	s.Classes.add(string(e.class()), e.Count)
	s.Deliveries.add(string(e.Delivery), e.Count)
	s.Agents.add(e.Agent, e.Count)
	s.Apps.add(e.App, e.Count)
	if e.Status != action.DryRun {
		s.Authorities.add(e.Authority, e.Count)
	}
	if e.destructive() {
		s.Destructive.add(e)
	}
	if e.miscalled() {
		s.Miscalled.add(e)
		s.Miscalled.Newest = append(s.Miscalled.Newest[max(len(s.Miscalled.Newest)+1-topCount, 0):], e)
	}
	if e.prompted() {
		s.Prompts.add(e)
		label := promptedLabel{e.App, e.Target, e.class()}
		if s.labels[label] == nil {
			s.labels[label] = &Prompts{}
		}
		s.labels[label].add(e)
	}
}

func (s *Stats) finish() {
	s.Runs = int64(len(s.runs))
	for label, prompts := range s.labels {
		s.Labels = append(s.Labels, LabelPrompts{label, *prompts})
	}
	slices.SortFunc(s.Labels, func(a, b LabelPrompts) int {
		return cmp.Or(cmp.Compare(b.Count, a.Count), cmp.Compare(a.App, b.App), cmp.Compare(a.Target.Name, b.Target.Name),
			cmp.Compare(a.Target.Role, b.Target.Role), cmp.Compare(a.Class, b.Class))
	})
	s.Labels = s.Labels[:min(len(s.Labels), topCount)]
}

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
	return fmt.Sprintf("%s: %s allowed, %s denied, %s unanswered",
		number(p.Count), number(p.Allowed), number(p.Denied), number(p.Unanswered))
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
	fmt.Fprintf(totals.out, "%s in %s, from %s to %s\n\n",
		count(s.Actions, "action"), count(s.Runs, "run"), localTime(s.First), localTime(s.Last))
	totals.addStory(lines)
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
		_ = labels.add(number(l.Count), number(l.Allowed), number(l.Denied),
			clean(string(l.Class), 12), cmp.Or(Target(l.Target, l.App), "-"))
	}
	return cmp.Or(totals.flush(), miscalled.flush(), labels.flush())
}
