package session

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"guard/action"
	"guard/audit"
	"guard/internal/safetext"
	"guard/internal/testdesk"
	"guard/risk"
)

// logCanaries writes each way in which a label can reach the log, and returns the raw files.
func logCanaries(t *testing.T, policyText string) string {
	dir := t.TempDir()
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	check(testdesk.SetPolicy(dir, policyText))
	home, err := OpenHome(dir)
	check(err)
	log := home.Log
	check(log.Ready())
	for _, role := range []string{"push button", "menu item", "table cell", "text", "link", "label", "check box", "terminal", "icon", ""} {
		for _, label := range []string{"Kanarie", "Delete Kanarie", `Send ”" Kanarie.sh ` + strings.Repeat("“Kanarie ", 40)} {
			control := action.Control{Role: action.Role(role), Name: label, Description: "Buy Kanarie", Editable: role == "text"}
			target := action.Target{
				Control: control, Ancestors: []action.Control{control}, Reaches: []action.Control{{Role: "push button", Name: "Pay Kanarie"}}, App: "thunar",
				Window: "*Kanarie window", InDialog: role == "push button", DialogText: "Remove Kanarie?", Selection: []string{"Kanarie.desktop"},
				Drop: &action.Target{Control: action.Control{Name: "Trash Kanarie"}},
			}
			for _, a := range []action.Action{{Op: action.Click}, {Op: action.DoubleClick}, {Op: action.Drag}, {Op: action.Launch},
				{Op: action.Key, Chord: action.Chord{Key: "Return"}}, {Op: action.Key, Chord: action.Chord{Mods: action.Ctrl, Key: "w"}}} {
				verdict := risk.Classify(a, target)
				intent := audit.Intent{
					App: target.App, Window: target.Window, Target: action.Label{Role: role, Name: label}, Object: target.DialogText,
					Detail: "for " + safetext.Quote(label, 20), Classes: verdict.Classes, Why: verdict.Why,
				}
				_, err := log.Record(t.Context(), intent, audit.Result{Status: action.DryRun, Message: "would ask: " + verdict.Why})
				check(err)
			}
		}
	}
	for _, result := range []audit.Result{
		{Status: action.Failed, Message: "no element named kanarie"},
		{Status: action.Refused, Message: fmt.Sprintf("%q went, and so did Kanarie window, and “Kanarie", `a\" Kanarie`)},
	} {
		id, err := log.Begin(t.Context(), audit.Intent{Window: "Kanarie window"})
		check(errors.Join(err, log.Finish(t.Context(), id, result)))
	}
	var raw []byte
	for _, name := range []string{"audit.db", "audit.db-wal"} {
		content, err := os.ReadFile(filepath.Join(dir, name))
		check(err)
		raw = append(raw, content...)
	}
	check(home.Close())
	return strings.ToLower(string(raw))
}

func TestLogLabelsLeavesOutAllThatApplicationsSay(t *testing.T) {
	if !strings.Contains(logCanaries(t, ""), "kanarie") {
		t.Fatal("the log is not readable as text, so this search proves nothing")
	}
	raw := logCanaries(t, "log_labels = false")
	if i := strings.Index(raw, "kanar"); i >= 0 {
		t.Errorf("the canary is in %q", raw[i-80:i+40])
	}
	for _, kept := range []string{"thunar", "push button", `"delete"`, "would ask", `\"…\" went`} {
		if !strings.Contains(raw, kept) {
			t.Errorf("%s is gone too", kept)
		}
	}
}
