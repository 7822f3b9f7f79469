package session

import (
	"context"

	"guard/audit"
)

// Halt stops every agent that shares this home; how says by what means, for
// the log. After an error the halt may hold all the same, unlogged: ask Halted.
func (h *Home) Halt(how string) error {
	return h.Authority.HaltAndLog(&h.log, audit.Intent{User: userName()}, how)
}

// Halted reports whether guard is halted.
func (h *Home) Halted() bool { return h.Authority.Halted() }

// Watch calls changed soon after it begins, and after each halt, resumption,
// revocation or change of policy, until ctx ends. It uses no CPU meanwhile.
func (h *Home) Watch(ctx context.Context, changed func()) { h.Authority.Watch(ctx, changed) }
