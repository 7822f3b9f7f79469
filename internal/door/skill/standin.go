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
	"guard/internal/door/socket"
	"guard/internal/prompter"
	"guard/internal/screenshot"
	"guard/internal/session"
	"guard/internal/session/local"
	"guard/internal/wiring"
)

// StandIn answers one agent-desktop command line with one JSON value, and returns the exit status.
func StandIn(ctx context.Context, argv []string, out io.Writer) int {
	ctx, cancel := untilOrphaned(ctx)
	defer cancel()
	reply, status := answer(ctx, argv)
	if err := json.NewEncoder(out).Encode(reply); err != nil {
		return 1
	}
	return status
}

func answer(ctx context.Context, argv []string) (json.Marshaler, int) {
	command, err := protocol.Parse(argv)
	// A line that does not parse opens no back end, so it is answered here in any case.
	if session.Socket() == "" || err != nil {
		backend := &lazyBackend{close: func() {}}
		reply := protocol.Answer(ctx, argv, backend)
		backend.close()
		return reply, reply.ExitStatus()
	}
	output, status, err := answerAtHost(ctx, argv)
	if err != nil {
		reply := protocol.FromOutcomes(command.Name, nil, err)
		return reply, reply.ExitStatus()
	}
	return output, status
}

func answerAtHost(ctx context.Context, argv []string) (json.RawMessage, int, error) {
	if _, err := RealBinary(""); err != nil {
		return nil, 0, err
	}
	return socket.NewClient(session.Socket(), local.Terms{Execute: true}).Skill(ctx, argv)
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
		backend, closeBackend, err := openBackend(realBinary, c.Name)
		if err != nil {
			return protocol.FromOutcomes(c.Name, nil, err)
		}
		l.backend, l.close = backend, closeBackend
	}
	return l.backend.Run(ctx, c)
}

func openBackend(realBinary, command string) (protocol.Backend, func(), error) {
	agent := cmp.Or(os.Getenv(agentVariable), desktop.ProgramName(os.Getppid()))
	run := cmp.Or(os.Getenv(runVariable), os.Getenv("AGENT_DESKTOP_SESSION"))
	if realBinary == "" {
		own, err := session.Embed(session.Caller{Agent: agent, Run: run, Execute: true})
		if err != nil {
			return nil, nil, err
		}
		return linux.New(own.Desktop, own, own.Home), func() { _ = own.Close() }, nil
	}
	open := wiring.Open
	if command == "clipboard-set" || command == "clipboard-clear" {
		open = wiring.Locate // the gate meets a broken policy itself, which must not stop a restore
	}
	home, err := open("")
	if err != nil {
		return nil, nil, err
	}
	caller := wiring.Caller{Agent: agent, Run: run, Execute: true}
	backend, err := front.Open(realBinary, home, prompter.ForRealProgram(os.Getenv("DISPLAY")), caller, screenshot.Screen)
	return backend, func() { _ = home.Close() }, err // every row is already on disk
}
