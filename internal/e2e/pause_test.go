package e2e

import (
	"slices"
	"testing"

	"guard/action"
)

func TestARevocationInAPauseEndsTheTurn(t *testing.T) {
	t.Parallel()
	// Far more time goes in the waits than in the moves.
	steps := slices.Repeat([]string{`{"type":"move","x":5,"y":5}`, `{"type":"wait"}`}, 60)
	for _, place := range []string{"alone", "through a host"} {
		t.Run(place, func(t *testing.T) {
			s := newSession(t)
			command := []any{guardBinary, "act", "--execute", "--format", "openai"}
			if place != "alone" {
				command = s.serve().behind(command...)
			}
			r := s.startProgram("env", openAICall("c", "", steps...), command...)
			s.await("the first move", func() bool { return len(s.loggedUnder(action.Move)) > 0 })
			s.start("", "mandate", "revoke", "--all").ended(0)
			r.ended(3).mentions("authority_changed")
		})
	}
}
