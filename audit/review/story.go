package review

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"strings"
	"time"

	"guard/action"
	"guard/audit"
	"guard/internal/safetext"
)

// story is pairs of a heading and its cleaned text.
type story [][2]string

func (s *story) tell(heading string, parts ...string) {
	var text []string
	for _, part := range parts {
		if part != "" {
			text = append(text, part)
		}
	}
	if len(text) > 0 {
		*s = append(*s, [2]string{heading, clean(strings.Join(text, ": "), 2*maxProse)})
	}
}

// story tells all that the log holds of an action. grant is the row that granted its mandate, if that is known.
func (e Entry) story(grant Entry) (s story) {
	const exactly = "2006-01-02 15:04:05.000 MST"
	s.tell("When", e.Time.Local().Format(exactly))
	if e.Count > 1 {
		s.tell("Repeated", count(e.Count, "time")+" in all, until "+e.Last.Local().Format(exactly), "this is the first, and the others may differ in their run, point or text")
	}
	s.tell("Agent", e.Agent)
	s.tell("Origin", e.Origin)
	s.tell("Run", e.Run)
	if e.isChange() {
		s.tell("Change", changes[e.Operation], e.Detail, e.Why)
		s.tell("Mandate", e.Mandate)
	} else {
		if e.Origin != "" || e.Operation != audit.Various {
			s.tell("Sandbox", e.sandbox())
		}
		e.tellProposal(&s)
	}
	s.tell(cmp.Or(map[action.Op]string{action.Shell: "Command", audit.OpGrant: "Terms", audit.OpRevoke: "Terms"}[e.Operation], "Done to"), e.Object)
	if grant.ID != 0 {
		s.tell("Authority", fmt.Sprintf("%s, granted in action %d by %s", e.authority(), grant.ID, grant.answerer()), grant.Object)
	} else {
		s.tell("Authority", e.authority())
	}
	s.tell("Policy revision", e.PolicyRevision)
	s.tell("Screen hash", e.ScreenHash)
	s.tell("Window digest", e.WindowDigest)
	s.tell("Result", Status(e.Status, e.Reason), e.Message)
	if !e.isChange() {
		s.tell("Delivery", string(e.Delivery), e.delivery())
	}
	if took := e.Ended.Sub(e.Time).Round(time.Millisecond); took > 0 {
		s.tell("Took", took.String())
	}
	return s
}

func (e Entry) tellProposal(s *story) {
	s.tell("Proposed", e.deed())
	s.tell("Endpoint claimed", e.claim())
	s.tell("guard found", cmp.Or(e.classes(", "), "nothing: it was not judged"), e.Why)
	s.tell("Application", e.App)
	s.tell("Window", e.Window)
	s.tell("Page", e.WebOrigin)
	if e.Target.Name == "" {
		s.tell("Control", e.Target.Role)
	} else {
		s.tell("Control", e.Target.Role+" "+safetext.Quote(e.Target.Name, maxProse))
	}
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

func (e Entry) sandbox() string {
	switch e.Sandbox {
	case "on":
		return "on: confined by guard run"
	case "off":
		return "off: guard run --no-sandbox, so the agent could go round guard"
	case "external":
		return "external: guard serve, behind a boundary that guard does not check"
	case "":
		return "none: the agent called guard itself"
	default:
		return e.Sandbox
	}
}

func (e Entry) delivery() string {
	switch e.Delivery {
	case action.NotDelivered:
		return "nothing was sent"
	case action.DeliveredUnverified:
		return "it was sent, and its effect was not read back"
	case action.DeliveredVerified:
		return "it was sent, and its effect was read back"
	case action.DeliveryUncertain:
		return "all, some or none of it may have arrived"
	case action.LeftToAgent:
		return "guard did not run it, and does not know whether the agent did"
	default:
		return ""
	}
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
	lines := e.story(grant)
	_, undo := copies.undoability(e)
	lines.tell("Undo", undo)
	for _, line := range lines {
		_ = t.add(line[:]...) // less than a page is not yet written
	}
	return t.flush()
}
