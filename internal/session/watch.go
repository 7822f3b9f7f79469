package session

import (
	"context"

	"guard/confirm"
	"guard/gate"
	"guard/policy"
)

type watcherKey struct{}

// WatchPrompts has watch called as each prompt of a call with this context opens and closes.
func WatchPrompts(ctx context.Context, watch func(open bool)) context.Context {
	return context.WithValue(ctx, watcherKey{}, watch)
}

// TellWatcher calls the function given to WatchPrompts, if any.
func TellWatcher(ctx context.Context, open bool) {
	if watch, ok := ctx.Value(watcherKey{}).(func(bool)); ok {
		watch(open)
	}
}

type watched struct{ gate.Prompter }

func (w watched) Ask(ctx context.Context, p policy.Policy, request confirm.Request) (confirm.Answer, error) {
	TellWatcher(ctx, true)
	defer TellWatcher(ctx, false)
	return w.Prompter.Ask(ctx, p, request)
}
