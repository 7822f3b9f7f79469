package gate

import (
	"context"
	"time"

	"guard/audit"
	"guard/confirm"
	"guard/internal/authority"
)

// Acknowledge ends the report of a missing log. It reports false if there was none.
func (s Steward) Acknowledge(ctx context.Context) (bool, error) {
	a := s.Authority
	if loss, err := a.Loss(ctx); loss == nil {
		return false, err
	}
	if _, err := a.Policies(ctx); err != nil { // which starts the new store, if no step has
		return true, refused(err)
	}
	loss, err := a.Loss(ctx)
	if loss == nil {
		return false, err
	}
	request := confirm.Request{
		Asker: "guard audit acknowledge", Operation: "Acknowledge a lost log", Consequence: "Deny unless you know why it is gone.",
		Details: []string{"guard found its log gone or replaced at " + loss.Noticed.Local().Format(time.DateTime) + ". “guard doctor” and “guard audit verify” will no longer say so."},
	}
	intent := audit.Intent{Operation: authority.OpAcknowledge, Detail: "noticed at " + loss.Noticed.UTC().Format(time.RFC3339)}
	return true, s.confirmed(ctx, intent, func() error { return a.Acknowledge(context.WithoutCancel(ctx), loss) }, request)
}
