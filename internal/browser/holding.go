package browser

import (
	"context"
	"errors"
	"net/http"
	"os"
	"slices"
	"sync"
	"time"

	"guard/action"
	"guard/risk"
)

// This file keeps the writes that wait, and lets each go or stops it.

const (
	// reportLag lets the page's report of an input catch up with the request that it caused.
	reportLag = 80 * time.Millisecond
	// mostWaiting writes are held at once, and mostAsked are put on one card. Any more are stopped, and wait for the next.
	mostWaiting, mostAsked = 200, 6
)

// write is a paused request.
type write struct {
	action.Write
	likeness
	tab  *tab
	came time.Time
	// reads is set for a GET, and acts if that may do more than read. redirected is set for the next hop of a request.
	reads, acts, redirected bool
	// ofNewPage is set if it surely comes from the tab's present document.
	ofNewPage bool
	id        string
	// pass does not wait, and release does.
	pass, stop func()
	release    func(context.Context) error
	// by is set once it is known to wait, and claimed once a gate has it.
	by      *step
	claimed bool
}

// call is one to make of the browser.
type call struct {
	session, method string
	params          object
}

func (h *holder) answeredBy(w *write, goes, stops call) *write {
	w.pass = func() { h.devtools.send(goes.session, goes.method, goes.params) }
	w.release = func(ctx context.Context) error { return h.devtools.call(ctx, goes.session, goes.method, goes.params) }
	w.stop = sync.OnceFunc(func() { h.devtools.send(stops.session, stops.method, stops.params) })
	return w
}

func (h *holder) onRequest(e event, now time.Time) {
	t, r := h.frames[e.FrameID], e.Request
	goes := call{"", "Fetch.continueRequest", object{"requestId": e.RequestID}}
	if s := h.latest(); s != nil && (e.ResourceType == "Document" || !r.reads()) {
		s.submitted = time.Time{}
	}
	// A tab's own address is looked at too, since a rule may forbid its site.
	opens := t != nil && t.id == e.FrameID && e.ResourceType == "Document"
	if opens && e.RedirectedRequestID == "" {
		t.setOut = now
	}
	acts := r.reads() && h.mayAct(e, opens)
	if r.reads() && !opens && !acts || h.followsRelease(e) {
		h.devtools.send(goes.session, goes.method, goes.params)
		return
	}
	w := newWrite(r, t, now)
	w.id, w.acts, w.redirected = e.RequestID, acts, e.RedirectedRequestID != ""
	// A service worker sends a form on as a request of its own.
	w.Form = !w.reads && (e.ResourceType == "Document" || r.header("Upgrade-Insecure-Requests") != "")
	// After either the page stays as it is, with its form filled in.
	stops := call{"", "Fetch.failRequest", object{"requestId": e.RequestID, "errorReason": "Aborted"}}
	if w.Form && e.ResourceType != "Document" {
		stops = call{"", "Fetch.fulfillRequest", object{"requestId": e.RequestID, "responseCode": http.StatusNoContent}}
	}
	h.admit(h.answeredBy(w, goes, stops))
}

// mayAct reports whether a GET that a Watched step may have caused does more than read, by its words or by where it leads.
func (h *holder) mayAct(e event, opens bool) bool {
	s := h.latest()
	if s == nil || !s.isWatched() || e.ResourceType != "Document" && e.ResourceType != "XHR" || e.Request.Method != "GET" {
		return false
	}
	return risk.ReadMayAct(describe(e.Request)) || opens && h.gate.LeadsAstray(s.Step, e.Request.URL)
}

// followsRelease is true where a site redirects to itself a request that was allowed, which is then still that request.
func (h *holder) followsRelease(e event) bool {
	if e.RedirectedRequestID == "" || h.released[e.RedirectedRequestID] != originOf(e.Request.URL) {
		return false
	}
	h.released[e.RequestID] = h.released[e.RedirectedRequestID]
	return true
}

// download is one of a file that can run. It cannot be paused, so stopping it also removes what has arrived.
type download struct {
	path    string
	stopped bool
}

func (h *holder) onDownload(e event, now time.Time) {
	if !risk.CanRun(e.SuggestedFilename) {
		return
	}
	d := &download{}
	w := newWrite(request{Method: action.Download, URL: e.URL}, h.frames[e.FrameID], now)
	w.Files, w.Fields, h.downloads[e.GUID] = []string{e.SuggestedFilename}, nil, d
	w.pass, w.release = func() {}, func(context.Context) error { return nil }
	w.stop = func() {
		d.stopped = true
		h.devtools.send("", "Browser.cancelDownload", object{"guid": e.GUID})
		h.onProgress(event{GUID: e.GUID, FilePath: d.path})
	}
	h.admit(w)
}

func (h *holder) onProgress(e event) {
	if d := h.downloads[e.GUID]; d != nil && e.FilePath != "" {
		if d.path = e.FilePath; d.stopped {
			_ = os.Remove(d.path) // it may be gone
			delete(h.downloads, e.GUID)
		}
	}
}

// admit lets a write go at once if it can. The mutex is held, as in all of this file that does not say otherwise.
func (h *holder) admit(w *write) {
	r := h.rule(w)
	switch {
	case h.closing || len(h.waiting) >= mostWaiting:
		w.stop()
	case r.repeats == nil && !r.waits, r.waits && r.by.attached:
		h.apply(w, r)
	default:
		h.waiting = append(h.waiting, w)
		time.AfterFunc(reportLag, func() {
			h.mutex.Lock()
			defer h.mutex.Unlock()
			defer h.wake()
			if h.drop(w); !h.closing {
				h.apply(w, h.rule(w))
			}
		})
	}
}

func (h *holder) apply(w *write, r ruling) {
	switch s := r.repeats; {
	case s != nil:
		w.stop()
		if now := h.latest(); now.attached {
			now.retries = newest(append(now.retries, w.Write))
		}
		if s.last = w.came; w.came.Sub(s.logged) > time.Minute {
			s.logged = w.came
			h.asking.Go(func() { h.gate.Retried(h.ctx, s.by.Step, w.Write) })
		}
	case r.waits || r.by != nil && !h.gate.Lets(r.by.Step, w.Write):
		w.by, h.waiting = r.by, append(h.waiting, w)
		h.askLate()
	default:
		h.noteSent(w)
		h.notePassed(w, r.by)
		w.pass()
	}
}

func (h *holder) drop(writes ...*write) {
	h.waiting = slices.DeleteFunc(h.waiting, func(w *write) bool { return slices.Contains(writes, w) })
}

// claim takes the first of a step's writes, with those that go to the same origin.
func (h *holder) claim(s *step) (claimed []*write) {
	for _, w := range h.waiting {
		if w.by == s && !w.claimed && len(claimed) < mostAsked && (claimed == nil || w.Origin == claimed[0].Origin) {
			w.claimed, claimed = true, append(claimed, w)
		}
	}
	return claimed
}

func described(writes []*write) (all []action.Write) {
	for _, w := range writes {
		all = append(all, w.Write)
	}
	return all
}

// askLate hands the gate, one card at a time, the writes that no step is waiting for.
func (h *holder) askLate() {
	next := slices.IndexFunc(h.waiting, func(w *write) bool { return w.by != nil && !w.by.attached && !w.claimed })
	if next < 0 || h.askingLate || h.closing {
		return
	}
	s := h.waiting[next].by
	claimed := h.claim(s)
	h.askingLate = true
	h.asking.Go(func() {
		h.gate.Late(h.ctx, s.Step, Held{described(claimed), func(ctx context.Context) error { return h.release(ctx, claimed) }})
		h.mutex.Lock()
		defer h.mutex.Unlock()
		h.stopUnreleased(claimed)
		h.askingLate = false
		h.askLate()
	})
}

// release sends claimed writes, each once. In place of one that the page has given up, its retry goes. It takes the mutex.
func (h *holder) release(ctx context.Context, claimed []*write) error {
	ctx, stop := context.WithTimeout(ctx, answerPatience/2)
	defer stop()
	outcome := ErrGivenUp
	for _, w := range claimed {
		for next := h.take(func(other *write) bool { return other == w }); next != nil; {
			if next.release(ctx) == nil {
				outcome = nil
				break
			}
			if ctx.Err() != nil {
				return errors.New("the browser did not say whether the request has left")
			}
			next = h.take(func(other *write) bool { return other.same == w.same && other.by == w.by && !other.claimed })
		}
	}
	return outcome
}

// take ends the wait of the first write that is wanted, as one that is allowed. It takes the mutex.
func (h *holder) take(wanted func(*write) bool) *write {
	h.mutex.Lock()
	defer h.mutex.Unlock()
	i := slices.IndexFunc(h.waiting, wanted)
	if i < 0 || h.closing {
		return nil
	}
	w := h.waiting[i]
	h.drop(w)
	h.noteSent(w)
	if w.by.answered, w.by.stopped = time.Now(), false; h.released == nil || len(h.released) > mostRemembered {
		h.released = map[string]string{}
	}
	h.released[w.id] = w.Origin
	return w
}

// stopUnreleased stops what a gate has left held, and with it all else of that step.
func (h *holder) stopUnreleased(claimed []*write) {
	if !slices.ContainsFunc(claimed, func(w *write) bool { return slices.Contains(h.waiting, w) }) {
		return
	}
	s, now := claimed[0].by, time.Now()
	for _, w := range slices.Clone(h.waiting) {
		if w.by == s {
			w.came, s.answered = now, now
			h.noteStopped(w, s)
			h.drop(w)
			w.stop()
		}
	}
}
