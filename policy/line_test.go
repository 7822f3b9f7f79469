package policy_test

import (
	"testing"

	"guard/action"
	"guard/policy"
)

func TestOnlyAMandateToExecuteCoversALineInATerminal(t *testing.T) {
	for class, want := range map[action.Class]bool{action.Delete: false, action.Overwrite: false, action.Send: false, action.Execute: true} {
		p := policy.Proposal{
			Agent: "ann", Door: "agent", Classes: []action.Class{class}, Action: action.Action{Op: action.Key, Chord: action.Chord{Key: "Return"}},
			Target: action.Target{App: "xterm", Control: action.Control{Role: "terminal"}, AtPrompt: true, Line: &action.CommandLine{Text: "x"}},
		}
		if got := (policy.Mandate{Agent: "ann", App: "xterm", Classes: p.Classes}).Covers(p); got != want {
			t.Errorf("a mandate for %s covers it: %t", class, got)
		}
	}
}
