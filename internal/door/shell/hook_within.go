package shell

import (
	"context"
	"fmt"
	"time"
)

// parting is how long a judgement that has run out of time has to withdraw its prompt and write the log.
const parting = 2 * time.Second

// Within returns judge's error, or one of its own if judge panics or overruns,
// even if it never returns. An agent lets a tool run when its hook hangs or crashes.
func Within(ctx context.Context, limit time.Duration, judge func(context.Context) error) error {
	ctx, cancel := context.WithTimeoutCause(ctx, limit, fmt.Errorf("the hook reached its deadline of %v with no decision", limit))
	defer cancel()
	verdict := make(chan error, 1)
	go func() {
		defer func() {
			if fault := recover(); fault != nil {
				verdict <- fmt.Errorf("guard failed before it could decide: %v", fault)
			}
		}()
		verdict <- judge(ctx)
	}()
	select {
	case err := <-verdict:
		return err
	case <-ctx.Done():
	}
	select {
	case err := <-verdict:
		return err
	case <-time.After(parting):
		return context.Cause(ctx)
	}
}
