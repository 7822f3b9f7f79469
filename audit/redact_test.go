package audit_test

import (
	"encoding/json"
	"errors"
	"strings"
	"testing"

	"guard/action"
	"guard/audit"
	"guard/internal/safetext"
)

// logged gives an action as the log keeps it, having written it in both ways.
func logged(t *testing.T, intent audit.Intent, message string) []audit.Entry {
	t.Helper()
	log := mustOpen(t, newPath(t))
	result := audit.Result{Status: action.Failed, Delivery: action.NotDelivered, Message: message}
	_, err := log.Record(t.Context(), intent, result)
	check(t, err)
	id, err := log.Begin(t.Context(), intent)
	check(t, errors.Join(err, log.Finish(t.Context(), id, result)))
	return list(t, log, 0)
}

func TestNoFieldKeepsASecret(t *testing.T) {
	long := "example.org/" + strings.Repeat("account/", 40) + "reset?code=kanarie - Chromium"
	for name, c := range map[string]struct{ app, role, drop, text string }{
		"a query":                      {"chromium", "link", "", "reset.html?token=kanarie - Chromium"},
		"a query that is cut":          {"chromium", "link", "", long},
		"a user":                       {"thunar", "text", "", "sftp://ann:kanarie@example.org"},
		"a token":                      {"mousepad", "text", "", "9fK2kanarieX7qZ4bV1mN8pL"},
		"a token that is split unseen": {"mousepad", "text", "", "9fK2kanarie\u200bX7qZ4b\u200bV1mN8pL"},
		"a terminal":                   {"xterm", "title bar", "", "login ann kanarie"},
		"a terminal's tab":             {"xfce4-terminal", "page tab", "", "kanarie"},
		"a terminal's menu":            {"konsole", "menu item", "", "login ann kanarie"},
		"a terminal in an editor":      {"kate", "terminal", "", "login ann kanarie"},
		"a drag into a terminal":       {"thunar", "icon", "xterm", "login ann kanarie"},
		"a panel's list of windows":    {"xfce4-panel", "toggle button", "", "login ann kanarie"},
		"a password manager":           {"keepassxc", "table cell", "", "kanarie"},
	} {
		quoted := safetext.Quote(c.text, 60)
		intent := audit.Intent{
			Operation: action.Click, App: c.app, DropApp: c.drop, Window: c.text, Target: action.Label{Role: c.role, Name: c.text}, Object: c.text,
			Detail: "at " + quoted, Why: "it closes " + quoted + ", which is open", WebOrigin: "https://ann:kanarie@example.org",
		}
		for _, entry := range logged(t, intent, "cannot find "+c.text) {
			row, err := json.Marshal(entry)
			if check(t, err); strings.Contains(string(row), "anari") || entry.App != c.app || !strings.HasSuffix(entry.Why, "”, which is open") {
				t.Errorf("%s: the log has %s", name, row)
			}
		}
	}
}

func TestTheEvidenceSurvives(t *testing.T) {
	const digest = "5552731aadc97e5df74ba7335b79702b"
	long := strings.Repeat("minutes of the meeting, ", 4) + "2026.odt"
	for _, intent := range []audit.Intent{
		{Operation: action.Shell, App: "xterm", Window: "/home/ann", Detail: digest, Object: "xterm -e top", Why: "it runs “xterm”"},
		{Operation: "grant", App: "keepassxc", Mandate: "m1", Object: "lets “a” delete in “keepassxc”", Why: "the command's digest is " + digest},
		{Operation: "accept-policy", Detail: "revision " + digest, PolicyRevision: digest, WindowDigest: digest, Run: "0f8fad5b-d9cb-469f-a165-70867728950e"},
		{Operation: action.Click, App: "keepassxc", Target: action.Label{Role: "menu item", Name: "Copy Password"}, Why: "“Copy Password” copies one"},
		{Operation: action.Key, App: "xterm", Target: action.Label{Role: "terminal"}, Why: "this goes to “vim”"},
		{Operation: action.Key, App: "soffice.bin", Window: long, Why: "it closes " + safetext.Quote(long, 60), WebOrigin: "https://d3x7k2q9v4m1z8b5.example.net"},
	} {
		intent.Classes = []action.Class{action.Unknown}
		want, _ := json.Marshal(intent)
		for _, entry := range logged(t, intent, intent.Why) {
			if got, _ := json.Marshal(entry.Intent); string(got) != string(want) || entry.Message != intent.Why {
				t.Errorf("got  %s, %q\nwant %s", got, entry.Message, want)
			}
		}
	}
}
