package front

import (
	"os"
	"path/filepath"
	"testing"

	"guard/action"
	"guard/confirm"
)

func TestOnlyTheAgentsOwnClipboardIsReadUnasked(t *testing.T) {
	s := newStage(t)
	s.ok("clipboard-set", typedText)
	s.ok("clipboard-get")
	s.write("clipboard", usersText)
	s.ok("focus", s.ref("Search"))
	s.ok("press", "cmd+c", "--app", "Notes") // which copies nothing
	s.wantAsked()

	s.decision, s.meanwhile = confirm.Allowed, func() { s.write("clipboard", "copied meanwhile") }
	s.refused(action.TargetChanged, "clipboard-get")
	s.ok("clipboard-get")
	s.ok("clipboard-get")
	s.wantAsked(action.Secret, action.Secret)
	s.wantUnstored(typedText, usersText, "copied meanwhile")
}

func TestAHaltStopsReads(t *testing.T) {
	s := newStage(t)
	s.must(os.WriteFile(filepath.Join(s.homeDir, "halted"), nil, 0o600))
	for _, command := range []string{"snapshot", "screenshot", "list-windows", "clipboard-get"} {
		s.refused(action.Halted, command)
	}
	s.ok("version")
}
