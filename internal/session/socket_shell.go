package session

import (
	"context"
	"errors"
	"path/filepath"

	"guard/action"
	"guard/gate"
	"guard/internal/desktop/command"
	"guard/screenstate"
)

// The events by which a host starts and ends a command. The client runs it; the host never does.
const (
	runEvent  = "run"
	stopEvent = "stop"
)

// maxRemark bounds each text that a client gives beside its command.
const maxRemark = 4096

// ending is the client's last line.
type ending struct {
	End string `json:"end"`
	command.Excess
}

// endingOf is the zero ending for a command that was cut short by the host or the caller.
func endingOf(delivery action.Delivery, err error) ending {
	_, changed := errors.AsType[*screenstate.Change](err)
	excess, exceeded := errors.AsType[command.Excess](err)
	switch {
	case changed:
		return ending{End: "changed"}
	case exceeded:
		return ending{"over_limit", excess}
	case errors.Is(err, command.ErrUnstarted):
		return ending{End: "unstarted"}
	case delivery == action.NotDelivered:
		return ending{End: "failed"}
	case delivery == action.DeliveryUncertain:
		return ending{}
	default:
		return ending{End: "done"}
	}
}

func (x *exchange) hook(ctx context.Context) (reply, error) {
	if x.session.Caller.Origin != gate.FromMCP {
		x.session.Caller.Origin = gate.FromHook
	}
	return x.command(ctx, func(ctx context.Context, _ bool) (action.Delivery, error) {
		delivery, err := x.runAtClient(ctx, false)
		if err == nil {
			delivery = action.LeftToAgent
		}
		return delivery, err
	})
}

func (x *exchange) shell(ctx context.Context) (reply, error) { return x.command(ctx, x.runAtClient) }

func (x *exchange) command(ctx context.Context, run Runner) (reply, error) {
	waiting, cancel := context.WithTimeoutCause(ctx, patience, action.Invalid("no command followed the request within %v", patience))
	defer cancel()
	var p command.Proposal
	if err := x.receive(waiting, &p); err != nil {
		return reply{}, err
	}
	longest := max(len(p.Directory), len(p.Resolution), len(p.Blind), len(p.Tool), len(p.Starts), len(p.Tree))
	if !filepath.IsAbs(p.Directory) || longest > maxRemark {
		return reply{}, action.Invalid("a command needs an absolute directory, and no field beside it may pass %d bytes", maxRemark)
	}
	if !p.Valid() {
		return reply{}, action.Invalid(`a command has at most %d "files", each with an absolute "path" `+
			`and a "use" of "opened", "placed", "taken" or "browsed"; an "edit" has an absolute "path" too`, command.MaxFiles)
	}
	if p.Edit != nil {
		if err := (action.Action{Op: action.Shell, Text: p.Command}).Validate(); err != nil {
			return reply{}, err
		}
	}
	outcomes, err := Authorise(ctx, x.session, p, run)
	x.heard(outcomes, err)
	return reply{Outcomes: outcomes}, err
}

func (x *exchange) runAtClient(ctx context.Context, limited bool) (action.Delivery, error) {
	var last ending
	err := x.send(reply{Event: runEvent, Limited: limited})
	if err == nil {
		err = x.receive(ctx, &last)
	}
	switch {
	case err != nil:
		_ = x.send(reply{Event: stopEvent}) // now, and not after the log is written; a client that has gone has stopped
		return action.DeliveryUncertain, err
	case last.End == "done":
		return action.DeliveredUnverified, nil
	case last.End == "changed":
		return action.NotDelivered, command.ErrChanged()
	case last.End == "failed":
		return action.NotDelivered, errors.New("the client could not start the command")
	case last.End == "unstarted":
		return action.DeliveryUncertain, command.ErrUnstarted
	case last.End == "over_limit" && last.Valid():
		return action.DeliveryUncertain, last.Excess
	default:
		return action.DeliveryUncertain, action.Invalid(`a command's "end" is "done", "changed", "failed", "unstarted", ` +
			`or "over_limit" with its "limit"`)
	}
}

// Command has the host authorise and log a command, which run then runs here.
// Its context ends when the host says so, or can no longer be heard.
func (c *Client) Command(ctx context.Context, forHook bool, p command.Proposal, run Runner) ([]action.Outcome, error) {
	name := "shell"
	if forHook {
		name = "hook"
	}
	started, err := c.start(ctx, request{Call: name})
	if err != nil {
		return nil, err
	}
	defer started.close()
	_ = started.send(p) // the host's reply says why it did not listen

	running, stop := context.WithCancel(ctx)
	defer stop()
	allowed, ended := make(chan bool, 1), make(chan struct{})
	var last reply
	go func() {
		defer close(ended)
		defer stop()
		last, err = started.follow(ctx, allowed, stop)
	}()
	var runErr error
	select {
	case limited := <-allowed:
		var delivery action.Delivery
		delivery, runErr = run(running, limited)
		if end := endingOf(delivery, runErr); end.End == "" {
			_ = started.conn.CloseWrite() // a command that was cut short is withdrawn, not done
		} else {
			_ = started.send(end) // after a stop nobody is listening
		}
	case <-ended:
	}
	<-ended
	switch {
	case ctx.Err() != nil && (err != nil || last.Error != nil && last.Error.Kind == "failed"):
		err = context.Cause(ctx)
	case err != nil:
	case last.Error != nil && last.Error.Kind == "failed" && runErr != nil && !errors.Is(runErr, context.Canceled):
		err = runErr
	case last.Error != nil:
		err = last.Error
	}
	return last.Outcomes, err
}

// follow reads a command's events up to the last line.
func (c *call) follow(ctx context.Context, allowed chan<- bool, stop func()) (reply, error) {
	for {
		var line reply
		if err := c.receive(&line); err != nil || line.Event == "" {
			return line, err
		}
		switch line.Event {
		case promptOpened, promptClosed:
			TellWatcher(ctx, line.Event == promptOpened)
		case runEvent:
			select {
			case allowed <- line.Limited:
			default:
			}
		case stopEvent:
			stop()
		}
	}
}
