package skill

import (
	"context"
	"errors"
	"image"
	"slices"

	"guard/action"
	"guard/gate"
	"guard/internal/desktop/agentdesktop"
)

// The front_ files put guard in front of the real agent-desktop: reads pass
// through, and every other command becomes actions for the gate.

// Front implements protocol.Backend.
type Front struct {
	desktop *agentdesktop.Desktop
	gate    *gate.Gate
	memory  memoryFile
	home    *gate.Home
}

// OpenFront finds the real program. screen captures the whole screen; if it is nil
// or fails, the real program's screenshot is used.
func OpenFront(binary string, home *gate.Home, prompter gate.Prompter, caller gate.Caller, screen func(context.Context) (*image.RGBA, error)) (*Front, error) {
	desktop, err := agentdesktop.Open(binary, home.Paths.StateDir, screen)
	if err != nil {
		return nil, err
	}
	return &Front{desktop, home.Gate(desktop, prompter, caller), memoryOf(home.Paths.StateDir, caller), home}, nil
}

// Run answers one command.
func (f *Front) Run(ctx context.Context, c agentdesktop.Command) agentdesktop.Reply {
	switch c.Name {
	case "set-value":
		return f.setValue(ctx, c)
	case "clipboard-get":
		return f.borrowClipboard(ctx, c)
	case "clipboard-set", "clipboard-clear":
		return f.changeClipboard(ctx, c)
	case "press":
		return f.press(ctx, c)
	default:
		return f.forward(ctx, c)
	}
}

// forward is the way of every command that is no part of a paste.
func (f *Front) forward(ctx context.Context, c agentdesktop.Command) agentdesktop.Reply {
	if !agentdesktop.Observes(c) {
		actions, err := translate(c)
		if err != nil {
			return FromOutcomes(c.Name, nil, err)
		}
		return f.do(ctx, c, actions...)
	}
	if len(agentdesktop.FilesWritten(c)) > 0 {
		return f.do(ctx, c)
	}
	reply, err := f.read(ctx, c)
	if err != nil {
		return FromOutcomes(c.Name, nil, err)
	}
	return reply
}

func (f *Front) read(ctx context.Context, c agentdesktop.Command) (agentdesktop.Reply, error) {
	// These tell nothing of what is on the screen.
	if slices.Contains([]string{"status", "version", "skills", "permissions", "session", "list-displays"}, c.Name) {
		return f.desktop.Read(ctx, c)
	}
	return gate.Seeing(f.home, func() (agentdesktop.Reply, error) { return f.desktop.Read(ctx, c) })
}

// do runs a command's actions, after a step for each file that it writes.
func (f *Front) do(ctx context.Context, c agentdesktop.Command, actions ...action.Action) agentdesktop.Reply {
	outcomes, err := f.gate.Do(ctx, append(fileWrites(c, len(actions) > 0), actions...)...)
	return f.reply(c, outcomes, err)
}

// reply passes on the real program's own, where that speaks for the whole command.
func (f *Front) reply(c agentdesktop.Command, outcomes []action.Outcome, err error) agentdesktop.Reply {
	delivered := func(o action.Outcome) bool { return o.Status == action.Executed && o.Delivery != action.NotDelivered }
	failure, failed := errors.AsType[*agentdesktop.Failure](err)
	whole := len(outcomes) <= len(agentdesktop.FilesWritten(c))+1
	switch reply := FromOutcomes(c.Name, outcomes, err); {
	case reply.OK && whole:
		return f.desktop.LastReply()
	case !failed:
		return reply
	case failure.Acting && !slices.ContainsFunc(outcomes, delivered):
		return failure.Reply
	default:
		// The program's own disposition would speak for one read or one step, not for the command.
		reply.Error.Code = failure.Reply.Error.Code
		reply.Error.Message += ": " + failure.Reply.Error.Message
		return reply
	}
}
