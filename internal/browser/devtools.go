package browser

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"io"
	"sync"
)

// devtools speaks Chromium's protocol over its pipe: JSON messages, each ended by a zero byte.
type devtools struct {
	mutex   sync.Mutex
	to      io.Writer
	lastID  int
	waiting map[int]chan message
}

// message is an event, or the reply to the call with its ID.
type message struct {
	ID      int             `json:"id"`
	Session string          `json:"sessionId"`
	Method  string          `json:"method"`
	Params  json.RawMessage `json:"params"`
	Error   *struct {
		Message string `json:"message"`
	} `json:"error"`
}

type object = map[string]any

// send makes a call of a target, or with no session of the browser, and does not wait.
// If that fails the browser has gone, which its process's end reports.
func (d *devtools) send(session, method string, params object) { d.post(session, method, params, nil) }

func (d *devtools) post(session, method string, params object, reply chan message) {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	if d.lastID++; reply != nil {
		d.waiting[d.lastID] = reply
	}
	call := object{"id": d.lastID, "method": method, "params": params}
	if session != "" {
		call["sessionId"] = session
	}
	encoded, _ := json.Marshal(call) // it holds only strings, numbers and lists
	_, _ = d.to.Write(append(encoded, 0))
}

// call waits for the reply, so no handler of an event may make one.
func (d *devtools) call(ctx context.Context, session, method string, params object) error {
	reply := make(chan message, 1)
	d.post(session, method, params, reply)
	select {
	case m := <-reply:
		if m.Error != nil {
			return errors.New(m.Error.Message)
		}
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

// listen hands over each event in turn, until the pipe fails.
func (d *devtools) listen(from io.Reader, handle func(message)) error {
	for r := bufio.NewReader(from); ; {
		data, err := r.ReadBytes(0)
		if err != nil {
			return err
		}
		var m message
		if err := json.Unmarshal(data[:len(data)-1], &m); err != nil {
			return err
		}
		if m.ID == 0 {
			handle(m)
			continue
		}
		d.mutex.Lock()
		if reply, ok := d.waiting[m.ID]; ok {
			delete(d.waiting, m.ID)
			reply <- m
		}
		d.mutex.Unlock()
	}
}
