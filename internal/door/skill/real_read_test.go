package skill

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"guard/action"
	"guard/confirm"
)

func TestOnlyTheAgentsOwnClipboardIsReadUnasked(t *testing.T) {
	t.Parallel()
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

func TestEveryWayToPasteAsksForTheUsersClipboard(t *testing.T) {
	t.Parallel()
	for i, way := range []string{
		"click ITEM", "--headed click ITEM", "--headed double-click ITEM", "triple-click ITEM", "right-click ITEM", "toggle ITEM", "expand ITEM",
		"select MENU Paste", "mouse-click --xy 330,210", "mouse-down --xy 330,210", "mouse-up --xy 330,210", "drag --from MENU --to ITEM", "press cmd+v", "press cmd+shift+v",
		"press return", "press space", "select ITEM Paste",
	} {
		if testing.Short() && i%4 != 0 {
			continue
		}
		t.Run(way, func(t *testing.T) {
			t.Parallel()
			s := newStage(t)
			s.write("clipboard", usersText)
			s.write("state.json", `{"Focus":"Search","Overlay":"menu"}`)
			argv := strings.Fields(strings.NewReplacer("ITEM", s.ref("Paste"), "MENU", s.ref("More")).Replace(way))
			s.refused(action.UserDenied, argv...)
			want(s, fmt.Sprint("secret is among ", s.asked[0].Classes), slices.Contains(s.asked[0].Classes, action.Secret), true)
			s.decision, s.meanwhile = confirm.Allowed, func() { s.write("clipboard", "copied meanwhile") }
			s.refused(action.TargetChanged, argv...)
			want(s, "the field", s.state().Fields["Search"], "")
		})
	}
}

func TestAMenuAsksToPasteEvenTheAgentsOwnText(t *testing.T) {
	t.Parallel()
	s := newStage(t)
	s.ok("clipboard-set", typedText)
	s.click("Search", "More")
	s.refused(action.UserDenied, "select", s.ref("More"), "Paste")
	s.refused(action.UserDenied, "click", s.ref("Paste"))
	want(s, "the field after a denial", s.state().Fields["Search"], "")
	s.decision = confirm.Allowed
	s.click("Paste")
	s.wantAsked(action.Unknown, action.Unknown, action.Unknown)
	want(s, "the field", s.state().Fields["Search"], typedText)
}

func TestAHaltStopsReads(t *testing.T) {
	t.Parallel()
	s := newStage(t)
	s.must(os.WriteFile(filepath.Join(s.homeDir, "halted"), nil, 0o600))
	for _, command := range []string{"snapshot", "screenshot", "list-windows", "clipboard-get"} {
		s.refused(action.Halted, command)
	}
	s.ok("version")
}
