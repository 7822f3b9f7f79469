package audit_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"guard/action"
	"guard/audit"
	"guard/internal/authority"
	"guard/policy"
)

// releasedHome copies the files that the program of commit cb11c0c wrote, and gives the database.
// entries.jsonl is that program's export of the log.
func releasedHome(t *testing.T) string {
	dir := t.TempDir()
	check(t, os.CopyFS(dir, os.DirFS("testdata/released")))
	return filepath.Join(dir, "audit.db")
}

func TestAReleasedLogOpensWhole(t *testing.T) {
	path := releasedHome(t)
	exported, err := os.ReadFile("testdata/released/entries.jsonl")
	check(t, err)
	log := mustOpen(t, path)
	entries := list(t, log, 0)
	slices.SortFunc(entries, func(a, b audit.Entry) int { return int(a.ID - b.ID) })
	lines := slices.Collect(strings.Lines(string(exported)))
	if len(entries) != 12 || len(lines) != 12 {
		t.Fatalf("got %d entries for %d lines", len(entries), len(lines))
	}
	for i, line := range lines {
		var then, now map[string]any
		encoded, err := json.Marshal(entries[i])
		check(t, err)
		check(t, json.Unmarshal(encoded, &now))
		check(t, json.Unmarshal([]byte(line), &then))
		if then["count"] = 1.0; !reflect.DeepEqual(now, then) {
			t.Errorf("got  %v\nwant %v", now, then)
		}
		// None of guard's own words and digests is taken for a secret.
		if again := logged(t, entries[i].Intent, entries[i].Message)[0]; !reflect.DeepEqual(again.Intent, entries[i].Intent) || again.Message != entries[i].Message {
			t.Errorf("%+v is now logged as %+v", entries[i], again)
		}
	}
	rows, err := audit.OpenChainToRead(path)
	check(t, err)
	defer rows.Close()
	for _, want := range []int64{24, 26} {
		if proof, err := rows.Verify(t.Context(), nil, audit.Quietly); err != nil || proof.Own != proof.Head || proof.Own.Seq != want {
			t.Errorf("got %+v, %v", proof, err)
		}
		_, err = log.Record(t.Context(), deletion, denied)
		check(t, err)
	}
}

func TestAReleasedPolicyStaysInForce(t *testing.T) {
	home := homeOf(t, releasedHome(t))
	policies, err := home.Policies(t.Context())
	check(t, err)
	p := policies.InForce
	if policies.Waiting() || p.Revision != "4b1230543f786310aa26d1211c9bac4b" || p.Mode != policy.Auto || p.PromptTimeout != 2*time.Minute ||
		p.ApprovalTTL != 7*time.Second || p.PromptDisplay != ":3" || !p.AcceptSyntheticInput || p.StopAfterDenials != 9 || p.LogLabels ||
		!p.LogShellArguments || p.HaltHotkey != (action.Chord{Mods: action.Ctrl | action.Shift, Key: "h"}) {
		t.Errorf("got %+v, and %q waits", p, policies.Loosenings())
	}
	for _, c := range []struct {
		app, label string
		class      action.Class
		want       string
	}{
		{"shop", "Buy", action.Purchase, "forbids"},
		{"keepassxc", "Copy Password", action.Secret, "a policy rule requires approval"},
		{"gimp", "Sharpen", action.Unknown, "declares this ordinary"},
		{"gimp", "Sharpen", action.Secret, "needs a person's approval"},
	} {
		got := p.Decide(action.Action{Op: action.Click}, action.Target{App: c.app, Control: action.Control{Name: c.label}}, []action.Class{c.class})
		if !strings.Contains(got.Message, c.want) {
			t.Errorf("%+v: got %+v", c, got)
		}
	}
	if loss, err := home.Loss(t.Context()); loss != nil || err != nil {
		t.Errorf("got %v, %v", loss, err)
	}
}

func TestReleasedMandatesKeepTheirCounts(t *testing.T) {
	home := homeOf(t, releasedHome(t))
	// A grant lasts only while the boot does in which it was made.
	home.Clock = func() authority.Moment {
		return authority.Moment{Wall: time.Date(2026, 12, 31, 6, 0, 0, 0, time.UTC), Boot: "4294ce1c-d019-411f-b4fc-5874b39bc60a", Uptime: 4 * time.Hour}
	}
	_, err := home.Policies(t.Context())
	check(t, err)
	all, err := home.Mandates(t.Context())
	check(t, err)
	distant := time.Date(2999, 1, 31, 18, 0, 0, 0, time.UTC)
	want := []authority.MandateStatus{
		{Source: "grant", State: authority.Live, Used: 2, Mandate: policy.Mandate{
			ID: "mohnmke3u", Agent: "builder", App: "zenity", Classes: []action.Class{action.Delete}, Uses: 3, Expires: time.Date(2027, 1, 1, 5, 18, 39, 619095550, time.UTC)}},
		{Source: "policy", State: authority.Revoked, Mandate: policy.Mandate{
			ID: "pc8c10ad20b4a", Agent: "mailer", App: "chromium", Origin: "https://mail.example.org", Classes: []action.Class{action.Send}, Uses: 50, Expires: distant}},
		{Source: "policy", State: authority.Live, Used: 1, Mandate: policy.Mandate{
			ID: "pe4283441146a", Agent: "tidy", App: "zenity", Classes: []action.Class{action.Delete, action.Discard}, Label: "delete", Uses: 20, Expires: distant}},
	}
	got, _ := json.Marshal(all)
	if wanted, _ := json.Marshal(want); string(got) != string(wanted) {
		t.Errorf("got  %s\nwant %s", got, wanted)
	}
	for agent, left := range map[string]int{"builder": 1, "tidy": 19} {
		step := policy.Proposal{Agent: agent, Target: action.Target{App: "zenity", Control: action.Control{Name: "Delete"}}, Classes: []action.Class{action.Secret, action.Delete}}
		if found, err := home.Find(t.Context(), step); found != nil || err != nil {
			t.Errorf("%s: a secret is covered: %v", agent, err)
		}
		step.Classes = step.Classes[1:]
		for use := 0; use <= left; use++ {
			if spent, err := home.Spend(t.Context(), step); err != nil || (spent != nil) != (use < left) {
				t.Fatalf("%s, use %d of the %d left: got %v, %v", agent, use+1, left, spent, err)
			}
		}
	}
}
