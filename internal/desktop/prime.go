package desktop

import (
	"context"
	"fmt"
	"os"
)

// prime reads again in a program whose first answers are empty, until they have
// filled in. A note spares later steps, in whichever process, the wait.
func (s *scene) prime(ctx context.Context) error {
	const mostReadings = 6
	if !s.Lazy {
		return nil
	}
	note, program := s.desktop.state+".primed", fmt.Sprint(s.Window.PID)
	if primed, _ := os.ReadFile(note); string(primed) == program { // with no note it is only primed again
		return nil
	}
	tree, err := s.desktop.accessibility(ctx)
	if err != nil {
		return err
	}
	if found, err := tree.WarmUp(ctx, s.query(s.Window)); err != nil || !found {
		return err
	}
	for attempt := range mostReadings {
		before := s.control()
		if s.sight, err = s.readAfter(ctx, 2*SettleTime); err != nil {
			return err
		}
		if attempt > 0 && s.control() == before {
			break
		}
	}
	return os.WriteFile(note, []byte(program), 0o600)
}
