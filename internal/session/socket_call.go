package session

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"time"

	"guard/action"
	"guard/gate"
)

// parting is how long a client that has withdrawn a call waits to hear what was sent.
const parting = 2 * time.Second

// call is one call at the client.
type call struct {
	conn   *net.UnixConn
	reader *bufio.Reader
	// keep stops the context from withdrawing the call.
	keep func() bool
}

// start sends a request. When ctx ends the call is withdrawn, and the host's last line can still be read.
func (c *Client) start(ctx context.Context, r request) (*call, error) {
	r.Version, r.Execute, r.MCP = version, c.terms.Execute, c.terms.Origin == gate.FromMCP
	r.PromptTimeoutMS, r.TimeoutMS = c.terms.PromptTimeout.Milliseconds(), c.terms.Within(ctx).CallTimeout.Milliseconds()
	r.BatchAgeMS = (c.terms.BatchAge() + time.Millisecond - 1).Milliseconds()
	line, err := json.Marshal(r)
	if err != nil || len(line) >= maxRequestSize {
		return nil, action.Invalid("the request is past the socket's limit of %d MiB", maxRequestSize>>20)
	}
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	conn, err := net.DialUnix("unix", nil, &net.UnixAddr{Name: c.path, Net: "unix"})
	if err != nil {
		return nil, fmt.Errorf("cannot reach the host that GUARD_SOCKET names: %w", err)
	}
	started := &call{conn: conn, reader: bufio.NewReaderSize(conn, 64<<10)}
	started.keep = context.AfterFunc(ctx, func() {
		_ = errors.Join(conn.CloseWrite(), conn.SetReadDeadline(time.Now().Add(parting))) // they fail only once it is closed
	})
	// A host that turns a caller away does so without reading, so its reason counts for more than this error.
	if started.send(json.RawMessage(line)) != nil {
		_ = conn.CloseWrite()
	}
	return started, nil
}

func (c *call) send(line any) error { return writeLine(c.conn, line) }

func (c *call) receive(line any) error {
	text, err := readLine(c.reader, maxReplySize)
	if err == nil {
		err = json.Unmarshal(text, line)
	}
	if err != nil {
		return fmt.Errorf("the host did not answer, so what became of the call is known only to its log: %s", err.Error())
	}
	return nil
}

func (c *call) close() {
	c.keep()
	c.conn.Close()
}

// ask makes a call that has one reply. That may hold outcomes beside the error.
func (c *Client) ask(ctx context.Context, r request) (reply, error) {
	started, err := c.start(ctx, r)
	if err != nil {
		return reply{}, err
	}
	defer started.close()
	for {
		var line reply
		err := started.receive(&line)
		switch {
		case err != nil && ctx.Err() != nil:
			return reply{}, fmt.Errorf("%w; %w", context.Cause(ctx), err)
		case err != nil:
			return reply{}, err
		case line.Event == promptOpened || line.Event == promptClosed:
			TellWatcher(ctx, line.Event == promptOpened)
		case line.Event != "":
		case line.Error == nil:
			return line, nil
		case ctx.Err() != nil && line.Error.Kind == "failed":
			return line, context.Cause(ctx)
		default:
			return line, line.Error
		}
	}
}
