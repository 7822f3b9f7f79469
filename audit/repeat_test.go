package audit_test

import (
	"fmt"
	"slices"
	"testing"

	"guard/action"
	"guard/audit"
)

var (
	unjudged = audit.Intent{Agent: "tidy", Origin: "agent", Operation: action.Click, Detail: "at 1,2"}
	halted   = refusal(action.Halted)
)

func refusal(reason action.Reason) audit.Result {
	return audit.Result{Status: action.Refused, Reason: reason, Delivery: action.NotDelivered}
}

func record(t *testing.T, log *audit.Log, intent audit.Intent, result audit.Result, times int) {
	t.Helper()
	for range times {
		_, err := log.Record(t.Context(), intent, result)
		check(t, err)
	}
}

func counts(entries []audit.Entry) (each []int64) {
	for _, e := range entries {
		each = append(each, e.Count)
	}
	return each
}

func judged(label string, class action.Class) audit.Intent {
	i := unjudged
	i.App, i.Target.Name, i.Classes = "thunar", label, []action.Class{class}
	return i
}

func TestWhatCostsNothingSharesAnEntry(t *testing.T) {
	log := mustOpen(t, newPath(t))
	free := []action.Reason{action.Halted, action.ModeOff, action.PolicyForbids, action.RecentlyDenied, action.RateLimited,
		action.ApprovalNeeded, action.ScreenLocked, action.PersonActive, action.NoPrompter, action.Skipped}
	for n := range 12 {
		for _, reason := range free {
			intent, result := judged("Delete", action.Delete), refusal(reason)
			intent.Run, intent.Detail, intent.Confidence = fmt.Sprint("run", n), fmt.Sprintf("at %d,7", n), new(1/float64(n+1))
			result.Message = fmt.Sprintf("%d s ago", n)
			record(t, log, intent, result, 1)
		}
	}
	entries := list(t, log, 0)
	if !slices.Equal(counts(entries), slices.Repeat([]int64{12}, len(free))) || entries[0].Detail != "at 0,7" || !entries[0].Last.After(entries[9].Time) {
		t.Errorf("got %+v", entries)
	}
}

func TestWhatDiffersKeepsItsOwnEntry(t *testing.T) {
	log, forbidden := mustOpen(t, newPath(t)), refusal(action.PolicyForbids)
	for _, change := range []func(*audit.Intent){
		func(*audit.Intent) {},
		func(i *audit.Intent) { i.Agent = "other" },
		func(i *audit.Intent) { i.Target.Name = "Erase" },
		func(i *audit.Intent) { i.Object = "thesis.odt" },
		func(i *audit.Intent) { i.ClaimedHarmless = true },
		func(i *audit.Intent) { i.Operation, i.Detail = action.Shell, "digest 1" },
		func(i *audit.Intent) { i.Operation, i.Detail = action.Shell, "digest 2" },
	} {
		intent := judged("Delete", action.Delete)
		change(&intent)
		record(t, log, intent, forbidden, 2)
	}
	record(t, log, deletion, denied, 2)
	record(t, log, unjudged, refusal(action.PromptTimeout), 2)
	// Something else has happened since, so this is no part of the first entry.
	record(t, log, judged("Delete", action.Delete), forbidden, 3)
	if got := counts(list(t, log, 0)); !slices.Equal(got, []int64{2, 2, 2, 2, 2, 2, 2, 1, 1, 1, 1, 3}) {
		t.Errorf("got the counts %v", got)
	}
	check(t, log.Verify(t.Context()))
}

func TestAFloodOfDifferentRefusalsIsBoundedAndHidesNoOtherKind(t *testing.T) {
	log, forbidden := mustOpen(t, newPath(t)), refusal(action.PolicyForbids)
	for n := range 200 {
		intent := judged(fmt.Sprint("Run ", n), action.Execute)
		if n >= 150 {
			intent.Agent = fmt.Sprint("agent ", n)
		}
		record(t, log, intent, forbidden, 1)
	}
	record(t, log, judged("Delete", action.Delete), forbidden, 1)
	entries := list(t, log, 0)
	want := slices.Concat(slices.Repeat([]int64{1}, 100), []int64{50}, slices.Repeat([]int64{1}, 9), []int64{41, 1})
	if !slices.Equal(counts(entries), want) {
		t.Fatalf("got the counts %v", counts(entries))
	}
	if rest := entries[100]; rest.Operation != audit.Various || rest.Agent != "tidy" || rest.Target.Name != "" || entries[110].Agent != "" || entries[111].Target.Name != "Delete" {
		t.Errorf("got %+v", entries[100:])
	}
}
