package atspi

import (
	"image"

	"github.com/godbus/dbus/v5"

	"guard/internal/desktop"
)

// A reading is a chain of some twenty questions, each waiting on the last
// answer, and a recheck or the next key asks the same ones. So a reading starts
// by asking them all at once. No answer is kept from one reading to the next.

// question is a call, in a form that can be compared.
type question struct {
	to     ref
	method string
	args   [3]any
	count  int
}

// trail is what a reading asked, in order.
type trail struct {
	window    uint32
	point     image.Point
	questions []question
}

func trailOf(q desktop.Query) trail {
	t := trail{window: q.Window.ID, point: image.Pt(-1, -1)}
	if q.Point != nil {
		t.point = *q.Point
	}
	return t
}

// askAhead begins the calls of the last reading, if that was of the same place.
func (r *reader) askAhead(q desktop.Query) {
	r.trail, r.ahead = new(trailOf(q)), map[question]*dbus.Call{}
	last := r.bus.lastTrail.Load()
	if last == nil || last.window != r.trail.window || last.point != r.trail.point {
		return
	}
	for _, asked := range last.questions {
		if r.ahead[asked] == nil {
			r.ahead[asked] = r.begin(asked.to, asked.method, asked.args[:asked.count])
		}
	}
}

// leaveTrail spares a browser, whose answers depend on when they are asked for.
func (r *reader) leaveTrail() {
	if r.toolkit == browser || r.err != nil {
		r.trail = nil
	}
	r.bus.lastTrail.Store(r.trail)
}

// beginOrTake gives the call that was begun ahead, once, or begins it.
func (r *reader) beginOrTake(to ref, method string, args []any) *dbus.Call {
	asked := question{to: to, method: method, count: len(args)}
	// Only a search has more arguments, and they cannot be compared.
	if r.trail == nil || len(args) > len(asked.args) {
		return r.begin(to, method, args)
	}
	copy(asked.args[:], args)
	if len(r.trail.questions) < maxInFlight/2 {
		r.trail.questions = append(r.trail.questions, asked)
	}
	if call := r.ahead[asked]; call != nil {
		delete(r.ahead, asked)
		return call
	}
	return r.begin(to, method, args)
}

func (r *reader) begin(to ref, method string, args []any) *dbus.Call {
	return r.bus.conn.Object(to.Bus, to.Path).GoWithContext(r.ctx, method, 0, make(chan *dbus.Call, 1), args...)
}
