package skill

import (
	"context"
	"encoding/json"
	"errors"
	"strings"
	"testing"

	"guard/action"
	"guard/internal/desktop/agentdesktop"
)

func outcome(status action.Status, reason action.Reason, delivery action.Delivery) action.Outcome {
	return action.Outcome{Status: status, Reason: reason, Delivery: delivery, Operation: action.Type, App: "Notes", Target: action.Label{Name: "Title"}, Message: "why"}
}

func printed(t *testing.T, reply agentdesktop.Reply) string {
	t.Helper()
	encoded, err := json.Marshal(reply)
	if err != nil {
		t.Fatal(err)
	}
	return string(encoded)
}

func TestFromOutcomes(t *testing.T) {
	verified, unverified := outcome(action.Executed, "", action.DeliveredVerified), outcome(action.Executed, "", action.DeliveredUnverified)
	denied := outcome(action.Refused, action.UserDenied, action.NotDelivered)
	for want, outcomes := range map[string][]action.Outcome{
		`{"version":"2.3","ok":true,"command":"type","data":{"disposition":{"delivery":"delivered_unverified","retry":"unsafe"}}}`:  {verified, unverified},
		`the user declined type on \"Title\" in Notes (user_denied)","disposition":{"delivery":"not_delivered","retry":"unsafe"}}}`: {denied},

		`"delivery":"delivery_uncertain","retry":"unsafe"`: {verified, denied},
		`in Notes was refused (prompt_timeout): why`:       {outcome(action.Refused, action.PromptTimeout, action.NotDelivered)},
		`guard only observes`:                              {outcome(action.DryRun, "", action.NotDelivered)},
		`"code":"ACTION_FAILED"`:                           {outcome(action.Failed, "", action.NotDelivered)},
	} {
		reply, last := fromOutcomes("type", outcomes, nil), outcomes[len(outcomes)-1]
		got := printed(t, reply)
		if !strings.Contains(got, want) || reply.OK != (last.Status == action.Executed) || strings.Contains(got, "declined") != (last.Reason == action.UserDenied) {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

// scripted refuses "click", fails "focus" and lets the rest succeed.
type scripted struct{ ran []string }

func (s *scripted) Run(_ context.Context, c agentdesktop.Command) agentdesktop.Reply {
	s.ran = append(s.ran, c.Name)
	switch c.Name {
	case "click":
		return fromOutcomes(c.Name, []action.Outcome{outcome(action.Refused, action.UserDenied, action.NotDelivered)}, errors.New("refused"))
	case "focus":
		return agentdesktop.FailureReply(c.Name, "STALE_REF", "gone")
	default:
		return agentdesktop.SuccessReply(c.Name, nil)
	}
}

func TestAnswer(t *testing.T) {
	const entries = `[{"command":"focus","args":{"ref_id":"@s1:e1"}},{"command":"status"},{"command":"click","args":{"ref_id":"@s1:e1"}},{"command":"version"}]`
	for _, c := range []struct {
		line, ran, says string
		status          int
	}{
		{"version", "version", `"data":{}`, 0},
		{"explode", "", `"code":"INVALID_ARGS"`, 2},
		{"batch " + entries, "focus status click", `"stopped":{"reason":"refused","index":2}`, 1},
		{"batch --stop-on-error " + entries, "focus", `"not_started_entries":3`, 0},
		{"batch --timeout-ms 0 " + entries, "", `"reason":"deadline"`, 0},
	} {
		script := &scripted{}
		reply := answer(t.Context(), strings.Fields(c.line), script.Run)
		if got := printed(t, reply); strings.Join(script.ran, " ") != c.ran || !strings.Contains(got, c.says) || reply.ExitStatus() != c.status {
			t.Errorf("%s: ran %q, exit %d, %s", c.line, script.ran, reply.ExitStatus(), got)
		}
	}
}
