package gate_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"guard/action"
	"guard/confirm"
	"guard/gate"
	"guard/screenstate"
)

func TestOnlyAPersonsAnswerMarksAStepApproved(t *testing.T) {
	o := newOffice(t, "")
	expect := func(what string, got action.Outcome, want bool) {
		t.Helper()
		if got.Approved != want {
			t.Errorf("%s gave %+v", what, got)
		}
	}
	o.answer = says(confirm.Allowed)
	expect("an allowed step", o.click("Delete"), true)
	expect("an ordinary step", o.click("Cancel"), false)

	o.target = button("files", "Delete")
	rehearsal := o.gateFor(gate.Caller{Agent: "agent"})
	expect("a dry run", o.do(rehearsal, action.Action{Op: action.Click}), false)

	send := o.beforeInput
	o.beforeInput = func() error { return &screenstate.Change{Reason: action.ScreenChanged, What: "moved"} }
	expect("an approval of another screen", o.click("Delete"), false)
	o.beforeInput = send

	o.grant(1, time.Hour)
	underMandate := o.click("Delete")
	o.expect("a mandate", underMandate, "")
	expect("a mandate", underMandate, false)
}

func TestSkipLogsEachStepAndNoText(t *testing.T) {
	o := newOffice(t, "")
	g := o.gate("agent", "agent")
	o.must(g.Skip(t.Context(), action.Action{Op: action.Type, Text: "hunter2\n"}, action.Action{Op: action.Click}))
	rows := o.rows()
	if len(rows) != 3 || len(o.sent)+len(o.asked) > 0 || strings.Contains(fmt.Sprint(rows), "hunter2") {
		t.Fatalf("logged %+v", rows)
	}
	for _, row := range rows {
		if row.Status != action.Refused || row.Reason != action.Skipped || row.Delivery != action.NotDelivered {
			t.Errorf("logged %+v", row)
		}
	}
}
