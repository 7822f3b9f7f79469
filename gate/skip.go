package gate

import (
	"context"
	"fmt"

	"guard/action"
)

// Skip logs actions as skipped, without judging or sending them. It is for a
// caller that spreads one batch over several calls of Do, after a step has not gone through.
func (g *Gate) Skip(ctx context.Context, actions ...action.Action) error {
	var steps []action.Action
	for _, a := range actions {
		if err := a.Validate(); err != nil {
			return err
		}
		if steps = append(steps, a.Steps()...); len(steps) > maxSteps {
			return fmt.Errorf("%w: past the limit of %d steps at once", action.ErrInvalid, maxSteps)
		}
	}
	inForce, err := g.Policy()
	if err == nil {
		err = g.Log.Ready()
	}
	for i := 0; i < len(steps) && err == nil; i++ {
		s := &step{proposal: proposal{Action: steps[i]}, policy: inForce}
		s.stop(refuse(action.Skipped, "not attempted, because an earlier step did not go through"))
		_, err = g.Log.Record(ctx, g.intent(s), s.result)
	}
	return err
}
