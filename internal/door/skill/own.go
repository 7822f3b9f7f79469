package skill

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"

	"guard/action"
	"guard/gate"
	"guard/internal/desktop"
	"guard/internal/desktop/agentdesktop"
	"guard/internal/session"
)

// The own_ files answer agent-desktop's commands where that program does not run. They
// read the desktop's controls, and translate every acting command into actions for the gate.

// Own implements Backend.
type Own struct {
	desktop *desktop.Desktop
	gate    gate.Actor
	refs    refStore
	home    *gate.Home
}

// NewOwn reads from screen, acts through gate, and keeps its refs in home.
func NewOwn(screen *desktop.Desktop, actor gate.Actor, home *gate.Home) *Own {
	return &Own{screen, actor, refStore{filepath.Join(home.Paths.StateDir, "refs")}, home}
}

// AnswerAtHost is a host's session.Server.Skill.
func AnswerAtHost(ctx context.Context, argv []string, reader *session.Local, actor gate.Actor) (json.RawMessage, int, error) {
	answer := Answer(ctx, argv, NewOwn(reader.Desktop, actor, reader.Home))
	output, err := json.Marshal(answer)
	return output, answer.ExitStatus(), err
}

// Run answers one command.
func (b *Own) Run(ctx context.Context, c agentdesktop.Command) agentdesktop.Reply {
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
	work := &work{Own: b, command: c}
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

func reply(c agentdesktop.Command, data any, err error) agentdesktop.Reply {
	if f, ok := errors.AsType[*failure](err); ok {
		return agentdesktop.FailureReply(c.Name, f.code, f.message)
	}
	switch {
	case errors.Is(err, desktop.ErrHung):
		return agentdesktop.FailureReply(c.Name, "APP_UNRESPONSIVE", err.Error())
	case err != nil:
		return FromOutcomes(c.Name, nil, err)
	default:
		return agentdesktop.SuccessReply(c.Name, data)
	}
}
