package mcp

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"guard/internal/safetext"
)

const maxMessageSize = 4 << 20

// stdio gives the SDK only lines that it can read, since at any other it would
// end the session without a word. Those get a JSON-RPC error instead.
func stdio(in io.Reader, out io.Writer, calls *queue) sdk.Transport {
	reader, writer := io.Pipe()
	replies := &sharedWriter{out: out}
	go func() { writer.CloseWithError(filterLines(bufio.NewReaderSize(in, 64<<10), writer, replies, calls)) }()
	return &sdk.IOTransport{Reader: reader, Writer: replies}
}

func filterLines(in *bufio.Reader, messages, replies io.Writer, calls *queue) error {
	for {
		line, end := readLine(in)
		message, fault := decode(line)
		pass := func() error {
			_, err := messages.Write(append(line, '\n'))
			return err
		}
		var err error
		request, _ := message.(*jsonrpc.Request)
		switch {
		case len(line) == 0:
		case fault != nil:
			err = json.NewEncoder(replies).Encode(map[string]any{"jsonrpc": "2.0", "id": nil, "error": fault})
		case request != nil && request.Method == "tools/call":
			err = calls.inOrder(pass)
		default:
			err = pass()
		}
		if err != nil {
			return err
		}
		if end != nil {
			return end
		}
	}
}

// readLine trims the line. Of one past the limit it keeps only enough to show that.
func readLine(in *bufio.Reader) (line []byte, err error) {
	for {
		part, err := in.ReadSlice('\n')
		if len(line) <= maxMessageSize {
			line = append(line, part...)
		}
		switch {
		case errors.Is(err, bufio.ErrBufferFull):
		case len(line) > maxMessageSize:
			return line, err
		default:
			return bytes.TrimSpace(safetext.Decode(line)), err
		}
	}
}

func decode(line []byte) (jsonrpc.Message, *jsonrpc.Error) {
	if len(line) > maxMessageSize {
		why := fmt.Sprintf("the message is past the limit of %d MiB", maxMessageSize>>20)
		return nil, &jsonrpc.Error{Code: jsonrpc.CodeInvalidRequest, Message: why}
	}
	if !json.Valid(line) {
		return nil, &jsonrpc.Error{Code: jsonrpc.CodeParseError, Message: "the line is not valid JSON; send one message on each line"}
	}
	message, err := jsonrpc.DecodeMessage(line)
	if err != nil {
		return nil, &jsonrpc.Error{Code: jsonrpc.CodeInvalidRequest, Message: "the line is not a single JSON-RPC 2.0 message"}
	}
	return message, nil
}

// sharedWriter keeps whole lines from two writers apart.
type sharedWriter struct {
	mutex sync.Mutex
	out   io.Writer
}

func (w *sharedWriter) Write(line []byte) (int, error) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	return w.out.Write(line)
}

func (*sharedWriter) Close() error { return nil }

// queue runs calls in the order in which the client wrote them. The SDK starts
// each in a goroutine of its own, so text could overtake the click before it.
type queue struct {
	mutex sync.Mutex
	// last is closed once every call so far has left.
	last   chan struct{}
	joined chan struct{}
}

func newQueue() *queue {
	q := &queue{last: make(chan struct{}), joined: make(chan struct{}, 1)}
	close(q.last)
	return q
}

// place is one call's place in the queue.
type place struct{ ahead, own chan struct{} }

func (q *queue) join() place {
	q.mutex.Lock()
	defer q.mutex.Unlock()
	p := place{q.last, make(chan struct{})}
	q.last = p.own
	select {
	case q.joined <- struct{}{}:
	default:
	}
	return p
}

// inOrder hands a call to the SDK, and waits until it has joined. One that the SDK turns away never does.
func (q *queue) inOrder(handOver func() error) error {
	select {
	case <-q.joined:
	default:
	}
	if err := handOver(); err != nil {
		return err
	}
	select {
	case <-q.joined:
	case <-time.After(time.Second):
	}
	return nil
}

func (p place) await(ctx context.Context) error {
	select {
	case <-p.ahead:
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

// leave lets no later call overtake an earlier one, even if this one never ran.
func (p place) leave() {
	go func() {
		<-p.ahead
		close(p.own)
	}()
}
