package review

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"guard/action"
	"guard/audit"
	"guard/internal/safetext"
)

// story is pairs of a heading and its cleaned text.
type story [][2]string

func (s *story) tell(heading string, parts ...string) {
	parts = slices.DeleteFunc(parts, func(part string) bool { return part == "" })
	if len(parts) > 0 {
		*s = append(*s, [2]string{heading, clean(strings.Join(parts, ": "), 2*maxProse)})
	}
}

var objectHeadings = map[action.Op]string{action.Shell: "Command", audit.OpGrant: "Terms", audit.OpRevoke: "Terms"}

// story tells all that the log holds of an action. grant is the row that granted its mandate, if that is known.
func (e Entry) story(grant Entry, copies *Copies) (s story, undoable bool) {
	const exactly = "2006-01-02 15:04:05.000 MST"
	s.tell("When", e.Time.Local().Format(exactly))
	if e.Count > 1 {
		s.tell("Repeated", count(e.Count, "time")+" in all, until "+e.Last.Local().Format(exactly),
			"this is the first, and the others may differ in their run, point or text")
	}
	s.tell("Agent", e.Agent)
	s.tell("Origin", e.Origin)
	s.tell("Run", e.Run)
	if e.isChange() {
		s.tell("Change", changes[e.Operation], e.Detail, e.Why)
		s.tell("Mandate", e.Mandate)
	} else {
		if e.Origin != "" || e.Operation != audit.Various {
			s.tell("Sandbox", cmp.Or(sandboxes[e.Sandbox], e.Sandbox))
		}
		e.tellProposal(&s)
	}
	s.tell(cmp.Or(objectHeadings[e.Operation], "Done to"), e.Object)
	allowed := e.authority()
	if grant.ID != 0 {
		allowed += fmt.Sprintf(", granted in action %d by %s", grant.ID, grant.answerer())
	}
	s.tell("Authority", allowed, grant.Object)
	s.tell("Policy revision", e.PolicyRevision)
	s.tell("Screen hash", e.ScreenHash)
	s.tell("Window digest", e.WindowDigest)
	s.tell("Last check", string(e.LastCheck))
	s.tell("Result", Status(e.Status, e.Reason), e.Message)
	if !e.isChange() {
		s.tell("Delivery", string(e.Delivery), deliveries[e.Delivery])
	}
	if took := e.Ended.Sub(e.Time).Round(time.Millisecond); took > 0 {
		s.tell("Took", took.String())
	}
	undoable, undo := copies.undoability(e)
	s.tell("Undo", undo)
	return s, undoable
}

func (e Entry) tellProposal(s *story) {
	s.tell("Proposed", e.proposal())
	s.tell("Endpoint claimed", e.claim())
	s.tell("guard found", cmp.Or(e.classes(", "), "nothing: it was not judged"), e.Why)
	s.tell("Application", e.App)
	s.tell("Window", e.Window)
	s.tell("Page", e.WebOrigin)
	control := e.Target.Role
	if e.Target.Name != "" {
		control += " " + safetext.Quote(e.Target.Name, maxProse)
	}
	s.tell("Control", control)
}

func (e Entry) claim() string {
	var claims []string
	if e.ClaimedHarmless {
		claims = append(claims, "harmless")
	}
	if e.Confidence != nil {
		claims = append(claims, fmt.Sprintf("confidence %g", *e.Confidence))
	}
	if e.RemoteWarning {
		claims = append(claims, "a warning")
	}
	return cmp.Or(strings.Join(claims, ", "), "nothing")
}

var sandboxes = map[string]string{
	"on":       "on: confined by guard run",
	"off":      "off: guard run --no-sandbox, so the agent could go round guard",
	"external": "external: guard serve, behind a boundary that guard does not check",
	"":         "none: the agent called guard itself",
}

var deliveries = map[action.Delivery]string{
	action.NotDelivered:        "nothing was sent",
	action.DeliveredUnverified: "it was sent, and its effect was not read back",
	action.DeliveredVerified:   "it was sent, and its effect was read back",
	action.DeliveryUncertain:   "all, some or none of it may have arrived",
	action.LeftToAgent:         "guard did not run it, and does not know whether the agent did",
}

func (e Entry) grants() bool {
	return e.isChange() && e.Operation == audit.OpGrant && e.Status == action.Executed && e.Mandate != ""
}

// Show writes an action's whole story.
func Show(ctx context.Context, out io.Writer, log *audit.Chain, copies *Copies, e Entry) error {
	var grant Entry
	if e.Mandate != "" && !e.isChange() {
		about := Selection{log, audit.Filter{Mandates: []string{e.Mandate}}, audit.Quietly}
		err := about.each(ctx, func(other Entry) error {
			if other.grants() && other.ID < e.ID {
				grant = other
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
	t := newTable(out)
	fmt.Fprintf(t.out, "Action %d: %s\n\n", e.ID, e.headline())
	lines, _ := e.story(grant, copies)
	t.addStory(lines)
	return t.flush()
}
