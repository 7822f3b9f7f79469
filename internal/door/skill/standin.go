package skill

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"os"
	"time"

	"guard/gate"
	"guard/internal/desktop"
	"guard/internal/desktop/agentdesktop"
	"guard/internal/session"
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
	command, err := agentdesktop.Parse(argv)
	// A line that does not parse opens no back end, so it is answered here in any case.
	if session.Socket() == "" || err != nil {
		backend := &lazyBackend{began: time.Now(), close: func() {}}
		reply := Answer(ctx, argv, backend)
		backend.close()
		return reply, reply.ExitStatus()
	}
	output, status, err := answerAtHost(ctx, argv)
	if err != nil {
		reply := FromOutcomes(command.Name, nil, err)
		return reply, reply.ExitStatus()
	}
	return output, status
}

func answerAtHost(ctx context.Context, argv []string) (json.RawMessage, int, error) {
	if _, err := RealBinary(""); err != nil {
		return nil, 0, err
	}
	return session.NewClient(session.Socket(), gate.Caller{Execute: true}).Skill(ctx, argv)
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
	// began is when the command line came, all of which is one batch.
	began   time.Time
	backend Backend
	close   func()
}

func (l *lazyBackend) Run(ctx context.Context, c agentdesktop.Command) agentdesktop.Reply {
	if l.backend == nil {
		realBinary, err := RealBinary("")
		if err != nil {
			return FromOutcomes(c.Name, nil, err)
		}
		backend, closeBackend, err := openBackend(realBinary, c.Name, l.began)
		if err != nil {
			return FromOutcomes(c.Name, nil, err)
		}
		l.backend, l.close = backend, closeBackend
	}
	return l.backend.Run(ctx, c)
}

func openBackend(realBinary, command string, began time.Time) (Backend, func(), error) {
	caller := gate.Caller{
		Agent:   cmp.Or(os.Getenv(agentVariable), desktop.ProgramName(os.Getppid())),
		Run:     cmp.Or(os.Getenv(runVariable), os.Getenv("AGENT_DESKTOP_SESSION")),
		Execute: true, BatchBegan: began,
	}
	if realBinary == "" {
		own, err := session.Embed("", "", caller)
		if err != nil {
			return nil, nil, err
		}
		return NewOwn(own.Desktop, own, own.Home), func() { _ = own.Close() }, nil
	}
	open := session.OpenHome
	if command == "clipboard-set" || command == "clipboard-clear" {
		open = session.LocateHome // the gate meets a broken policy itself, which must not stop a restore
	}
	home, err := open("")
	if err != nil {
		return nil, nil, err
	}
	backend, err := OpenFront(realBinary, home, session.PrompterForRealProgram(os.Getenv("DISPLAY")), caller, agentdesktop.Screen)
	return backend, func() { _ = home.Close() }, err // every row is already on disk
}
