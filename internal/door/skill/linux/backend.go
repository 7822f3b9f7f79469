// Package linux answers agent-desktop's commands on X11, where that program
// does not run. It reads through AT-SPI, and translates every acting command
// into actions for the gate.
package linux

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"guard/action"
	"guard/internal/desktop"
	"guard/internal/desktop/atspi"
	"guard/internal/door/skill/protocol"
	"guard/internal/wiring"
)

// Gate is where the back end's actions go.
type Gate interface {
	Check(...action.Action) error
	Do(context.Context, ...action.Action) ([]action.Outcome, error)
}

// Backend implements protocol.Backend.
type Backend struct {
	desktop *desktop.Desktop
	gate    Gate
	refs    refStore
	maySee  func() error
}

// New reads from screen, acts through gate, and keeps its refs in home.
func New(screen *desktop.Desktop, gate Gate, home *wiring.Home) *Backend {
	return &Backend{screen, gate, refStore{filepath.Join(home.Paths.StateDir, "refs")}, home.MaySee}
}

// Run answers one command.
func (b *Backend) Run(ctx context.Context, c protocol.Command) protocol.Reply {
	for _, flag := range []string{"trace", "wait-for", "wait-for-gone", "out"} {
		if c.Has(flag) {
			return reply(c, nil, unsupported("--"+flag))
		}
	}
	if c.Name == action.ReadClipboard {
		return b.readClipboard(ctx, c)
	}
	if data, err := b.read(ctx, c); !errors.Is(err, errNotARead) {
		return reply(c, data, err)
	}
	work := &work{Backend: b, command: c}
	err := work.run(ctx)
	if _, own := errors.AsType[*failure](err); err != nil && len(work.outcomes) == 0 || own && !work.delivered() {
		return reply(c, nil, err)
	}
	return work.reply(err)
}

// failure is an error with one of upstream's codes.
type failure struct{ code, message string }

func (f *failure) Error() string { return f.message }

func fail(code, format string, args ...any) error {
	return &failure{code, fmt.Sprintf(format, args...)}
}

func unsupported(what string) error {
	return fail("PLATFORM_NOT_SUPPORTED", "the Linux back end does not have %s", what)
}

func reply(c protocol.Command, data any, err error) protocol.Reply {
	if f, ok := errors.AsType[*failure](err); ok {
		return protocol.Failure(c.Name, f.code, f.message)
	}
	switch {
	case errors.Is(err, atspi.ErrHung):
		return protocol.Failure(c.Name, "APP_UNRESPONSIVE", err.Error())
	case err != nil:
		return protocol.FromOutcomes(c.Name, nil, err)
	default:
		return protocol.Success(c.Name, data)
	}
}
