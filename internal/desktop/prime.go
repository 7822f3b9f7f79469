package desktop

import (
	"context"
	"fmt"
	"os"
	"strings"

	"guard/internal/desktop/atspi"
)

// prime reads again in a program whose first answers are empty, until they have
// filled in. A note spares later steps, in whichever process, the wait.
func (s *scene) prime(ctx context.Context) error {
	const mostReadings = 6
	if !s.Lazy {
		return nil
	}
	note, program := strings.TrimSuffix(s.desktop.historyPath, ".json")+".primed", fmt.Sprint(s.window.PID)
	if primed, _ := os.ReadFile(note); string(primed) == program { // with no note it is only primed again
		return nil
	}
	bus, err := s.desktop.accessibility(ctx)
	if err != nil {
		return err
	}
	if found, err := bus.Prime(ctx, atspi.Query{Window: s.window, Focused: s.focus == s.window.ID}); err != nil || !found {
		return err
	}
	for reading := range mostReadings {
		before := s.control()
		if err := pause(ctx, 2*settleTime); err != nil {
			return err
		}
		if s.sight, err = s.read(ctx, false); err != nil {
			return err
		}
		if reading > 0 && s.control() == before {
			break
		}
	}
	return os.WriteFile(note, []byte(program), 0o600)
}
