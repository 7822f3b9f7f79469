package skill

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"os"
	"time"

	"guard/internal/desktop"
	"guard/internal/door/skill/front"
	"guard/internal/door/skill/linux"
	"guard/internal/door/skill/protocol"
	"guard/internal/prompter"
	"guard/internal/screenshot"
	"guard/internal/wiring"
)

// StandIn answers one agent-desktop command line with one JSON value, and returns the exit status.
func StandIn(ctx context.Context, argv []string, out io.Writer) int {
	ctx, cancel := untilOrphaned(ctx)
	defer cancel()
	backend := &lazyBackend{close: func() {}}
	reply := protocol.Answer(ctx, argv, backend)
	backend.close()
	if err := json.NewEncoder(out).Encode(reply); err != nil {
		return 1
	}
	return reply.ExitStatus()
}

// untilOrphaned withdraws the prompt of a script that has been killed. The
// scripts set no time limit, and do not pass a signal on.
func untilOrphaned(ctx context.Context) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancelCause(ctx)
	parent := os.Getppid()
	go func() {
		for ticks := time.Tick(50 * time.Millisecond); os.Getppid() == parent; {
			select {
			case <-ticks:
			case <-ctx.Done():
				return
			}
		}
		cancel(errors.New("the skill that proposed this has ended"))
	}()
	return ctx, func() { cancel(nil) }
}

// lazyBackend opens nothing for a command line that does not parse.
type lazyBackend struct {
	backend protocol.Backend
	close   func()
}

func (l *lazyBackend) Run(ctx context.Context, c protocol.Command) protocol.Reply {
	if l.backend == nil {
		realBinary, err := RealBinary("")
		if err != nil {
			return protocol.FromOutcomes(c.Name, nil, err)
		}
		backend, closeBackend, err := openBackend(realBinary)
		if err != nil {
			return protocol.FromOutcomes(c.Name, nil, err)
		}
		l.backend, l.close = backend, closeBackend
	}
	return l.backend.Run(ctx, c)
}

func openBackend(realBinary string) (protocol.Backend, func(), error) {
	home, err := wiring.Open("")
	if err != nil {
		return nil, nil, err
	}
	closeHome := func() { _ = home.Close() } // every row is already on disk
	display := os.Getenv("DISPLAY")
	caller := wiring.Caller{
		Agent: cmp.Or(os.Getenv(agentVariable), desktop.ProgramName(os.Getppid())),
		Run:   cmp.Or(os.Getenv(runVariable), os.Getenv("AGENT_DESKTOP_SESSION")), Execute: true,
	}
	if realBinary != "" {
		backend, err := front.Open(realBinary, home, prompter.ForRealProgram(display), caller, screenshot.Screen)
		return backend, closeHome, err
	}
	backend, err := linux.Open(display, home, prompter.For(display), caller)
	return backend, func() { backend.Close(); closeHome() }, err
}
