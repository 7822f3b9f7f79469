package session

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"os"
	"slices"
	"sync"
	"time"

	"guard/action"
	"guard/gate"
	"guard/internal/proc"
)

const (
	maxConnections = 32
	// patience is how long either side waits for a line that is due.
	patience = 10 * time.Second
	// maxUnread is how many lines a client may be ahead of its call.
	maxUnread = 2
)

var errWithdrawn = errors.New("the client withdrew the call")

// Server answers calls for a host.
type Server struct {
	// Session gives the agent's name and origin, which no request can set.
	Session *Local
	// UIDs may call, besides the host's own user.
	UIDs []int
	// Heard, if set, is told what each call of the gate gave, before the
	// client is. Calls to it may overlap.
	Heard func([]action.Outcome, error)
	// Skill answers a command line of agent-desktop with what to print, and the exit status.
	Skill func(ctx context.Context, argv []string, reader *Local, actor gate.Actor) (json.RawMessage, int, error)
}

// Serve answers until ctx ends. It closes the listener, and waits for the calls that are under way.
func (s *Server) Serve(ctx context.Context, listener *net.UnixListener) error {
	var calls sync.WaitGroup
	defer calls.Wait()
	serving, stop := context.WithCancel(ctx)
	defer stop()
	defer listener.Close()
	context.AfterFunc(serving, func() { listener.Close() })
	room := make(chan struct{}, maxConnections)
	for {
		conn, err := listener.AcceptUnix()
		if ctx.Err() != nil && err != nil {
			return nil //nolint:nilerr // the listener was closed on purpose
		}
		if err != nil {
			return fmt.Errorf("cannot accept a call at the socket: %w", err)
		}
		if err := s.admit(conn, room); err != nil {
			_ = writeLine(conn, reply{Error: errorToWire(err)}) // it may have gone already
			conn.Close()
			continue
		}
		calls.Go(func() {
			defer conn.Close()
			defer func() { <-room }()
			s.answer(serving, conn)
		})
	}
}

func (s *Server) admit(conn *net.UnixConn, room chan<- struct{}) error {
	peer, err := proc.PeerOf(conn)
	if err != nil {
		return &wireError{"forbidden", fmt.Sprintf("cannot tell which user is calling: %v", err)}
	}
	if peer.UID != os.Geteuid() && !slices.Contains(s.UIDs, peer.UID) {
		return &wireError{"forbidden", fmt.Sprintf("this host takes no calls from the user %d", peer.UID)}
	}
	select {
	case room <- struct{}{}:
		return nil
	default:
		return &wireError{"busy", fmt.Sprintf("this host is at its limit of %d calls at once", maxConnections)}
	}
}

// exchange is one call at the host.
type exchange struct {
	server  *Server
	conn    *net.UnixConn
	request request
	// session is the host's, on the request's terms.
	session *Local
	// lines are what the client wrote after its request.
	lines chan []byte
}

func (s *Server) answer(ctx context.Context, conn *net.UnixConn) {
	x := &exchange{server: s, conn: conn, lines: make(chan []byte, maxUnread)}
	last, err := x.run(ctx)
	last.Error = errorToWire(err)
	_ = x.send(last) // the log has the outcome, whether or not the client is still there
}

func (x *exchange) run(ctx context.Context) (reply, error) {
	ctx, withdraw := context.WithCancelCause(ctx)
	defer withdraw(nil)
	reader := bufio.NewReader(x.conn)
	line, err := x.firstLine(ctx, reader)
	if err != nil {
		return reply{}, err
	}
	if x.request, err = parseRequest(line); err != nil {
		return reply{}, err
	}
	handle := x.handler()
	if handle == nil {
		return reply{}, action.Invalid("the socket has no call %.40q", x.request.Call)
	}
	x.session = x.server.Session.Under(x.request.terms())
	go x.listen(reader, withdraw)
	return handle(WatchPrompts(ctx, func(open bool) {
		event := promptClosed
		if open {
			event = promptOpened
		}
		if x.send(reply{Event: event}) != nil {
			withdraw(errWithdrawn)
		}
	}))
}

// handler lists every call that there is.
func (x *exchange) handler() func(context.Context) (reply, error) {
	return map[string]func(context.Context) (reply, error){
		"status": x.status, "screenshot": x.screenshot, "preview": x.preview, "show": x.show, "controls": x.controls,
		"check": x.check, "do": x.do, "skip": x.skip, "skill": x.skill, "shell": x.shell, "hook": x.hook, "address": x.address,
	}[x.request.Call]
}

func (x *exchange) firstLine(ctx context.Context, reader *bufio.Reader) ([]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	defer context.AfterFunc(ctx, func() { _ = x.conn.CloseRead() })()
	line, err := readLine(reader, maxRequestSize)
	if err != nil && !errors.Is(err, action.ErrInvalid) {
		return nil, action.Invalid("no request, ending in a line break, came within %v", patience)
	}
	return line, err
}

// listen withdraws the call when the client closes its side. It ends with the connection.
func (x *exchange) listen(reader *bufio.Reader, withdraw context.CancelCauseFunc) {
	defer withdraw(errWithdrawn)
	for {
		line, err := readLine(reader, maxRequestSize)
		if err != nil {
			return
		}
		select {
		case x.lines <- line:
		default:
			return
		}
	}
}

// receive reads the client's next line, for a call with several. One written before a withdrawal still counts.
func (x *exchange) receive(ctx context.Context, value any) error {
	select {
	case line := <-x.lines:
		return decodeStrictly(line, value)
	case <-ctx.Done():
		if len(x.lines) > 0 {
			return decodeStrictly(<-x.lines, value)
		}
		return context.Cause(ctx)
	}
}

func (x *exchange) send(line any) error { return writeLine(x.conn, line) }

func (x *exchange) heard(outcomes []action.Outcome, err error) {
	if x.server.Heard != nil {
		x.server.Heard(outcomes, err)
	}
}

func writeLine(conn net.Conn, line any) error {
	if err := conn.SetWriteDeadline(time.Now().Add(patience)); err != nil {
		return err
	}
	return json.NewEncoder(conn).Encode(line)
}
