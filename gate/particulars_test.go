package gate_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"guard/action"
	"guard/audit"
	"guard/confirm"
)

func TestRememberingAcceptsThatRuleAloneAndTheCallGoesOn(t *testing.T) {
	o := newOffice(t, "# mine\n")
	const waiting = "# mine\n[[rule]]\neffect = 'ordinary'\napp = 'files'\nlabel = 'Quux'\n"
	o.edit(waiting)
	o.answer = func(confirm.Request) (confirm.Answer, error) {
		return confirm.Answer{Decision: confirm.Allowed, Remember: true, Device: "script"}, nil
	}
	o.target = button("files", "Zorblax")
	click := action.Action{Op: action.Click}
	o.expect("the second step of the call", o.do(o.gate("tidy", ""), click, click), "")
	if len(o.asked) != 1 || len(o.sent) != 2 || !strings.Contains(o.asked[0].Habit, "Zorblax") {
		t.Errorf("asked %+v, and sent %v", o.asked, o.sent)
	}
	var logged bool
	for _, row := range o.rows() {
		logged = logged || row.Operation == audit.OpAccept && row.Status == action.Executed && row.Device == "script" && strings.Contains(row.Object, "Zorblax")
	}
	if text, _ := os.ReadFile(o.home.Paths.Policy); !logged || !strings.HasPrefix(string(text), waiting) {
		t.Errorf("logged is %t, and the file holds %s", logged, text)
	}

	// An answer that was not on offer is a plain Allow.
	o.expect("a risky control", o.click("Delete"), "")
	o.answer = says(confirm.TimedOut)
	o.expect("it again", o.click("Delete"), action.PromptTimeout)
	o.expect("the edit that was waiting", o.click("Quux"), action.PromptTimeout)
	o.expect("the remembered control", o.click("Zorblax"), "")
	o.edit(waiting)
	o.expect("once its rule is removed", o.click("Zorblax"), action.PromptTimeout)
}

func TestATypedLineGoesToTheCardAlone(t *testing.T) {
	o := newOffice(t, "log_shell_arguments = true")
	o.answer = says(confirm.Allowed)
	const line = "rm swordfish"
	o.target = action.Target{App: "xterm", Control: action.Control{Role: "terminal"}, AtPrompt: true, Line: &action.CommandLine{Text: line}}
	outcome := o.do(o.gate("tidy", ""), action.Action{Op: action.Key, Chord: action.Chord{Key: "Return"}})
	o.expect("Return", outcome, "")
	if shown := strings.Join(confirm.NewTextPrompt(o.asked[0]).Lines(), "\n"); !strings.Contains(shown, "│ "+line) {
		t.Errorf("the prompt says:\n%s", shown)
	}
	if told := fmt.Sprintf("%+v %+v", outcome, o.rows()); strings.Contains(told, "swordfish") {
		t.Errorf("the caller and the log got %s", told)
	}
}
