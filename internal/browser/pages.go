package browser

import (
	_ "embed"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"time"

	"guard/action"
)

// This file follows the browser's tabs, frames and workers.

var (
	//go:embed input.js
	inputScript string
	//go:embed channels.js
	channelsScript string

	attachToAll = object{"autoAttach": true, "waitForDebuggerOnStart": true, "flatten": true}
)

// tab is a page with its frames and its own workers.
type tab struct {
	id, address string
	opener      *tab
	// document is the address at which the present one was loaded, and before that of the last.
	document, before string
	// opened, loaded and closed are when the tab came, got its present document, and went.
	// replaced is when it last got one that ends a watch.
	opened, loaded, replaced, closed time.Time
	// setOut is when it last asked for a document, and ledOn is set if its page had wanted that.
	setOut time.Time
	ledOn  bool
	// touched is the person's latest input in it, and place where anybody's last landed.
	touched input
	place   string
}

// target is something that runs scripts. A shared worker has no tab.
type target struct {
	id, kind string
	tab      *tab
	worlds   map[int]*world
}

// world is one global scope of a page's scripts.
type world struct {
	origin string
	// talks is set once it has opened a channel that cannot be held.
	talks bool
}

type pages struct {
	// targets is by session, and frames has the tab of each frame and target.
	targets map[string]*target
	frames  map[string]*tab
	shown   *tab
}

func newPages() pages { return pages{targets: map[string]*target{}, frames: map[string]*tab{}} }

// holds reports whether all that a page of the origin could send would pause.
func (p *pages) holds(origin string) (known bool) {
	showing := map[*tab]bool{}
	for _, t := range p.targets {
		for _, w := range t.worlds {
			if w.origin == origin && t.tab != nil {
				known, showing[t.tab] = true, true
			}
		}
	}
	for _, t := range p.targets {
		for _, w := range t.worlds {
			if w.talks && (w.origin == origin || showing[t.tab]) {
				return false
			}
		}
	}
	return known
}

// event has the fields of all those that are followed.
type event struct {
	SessionID  string
	TargetInfo struct{ TargetID, Type, URL, OpenerID string }
	FrameID    string
	Frame      struct{ ID, ParentID, URL string }
	Context    struct {
		ID      int
		Origin  string
		AuxData struct{ Type string }
	}
	ExecutionContextID int
	Name, Payload      string

	RequestID, RedirectedRequestID, ResourceType string
	Request                                      request

	GUID, URL, SuggestedFilename, FilePath string
}

func (h *holder) onEvent(m message) {
	var e event
	if json.Unmarshal(m.Params, &e) != nil && m.Method == "Fetch.requestPaused" {
		h.devtools.send("", "Fetch.failRequest", object{"requestId": e.RequestID, "errorReason": "Aborted"})
		return
	}
	h.mutex.Lock()
	defer h.mutex.Unlock()
	defer h.wake()
	now := time.Now()
	switch m.Method {
	case "Fetch.requestPaused":
		h.onRequest(e, now)
	case "Browser.downloadWillBegin":
		h.onDownload(e, now)
	case "Browser.downloadProgress":
		h.onProgress(e)
	case "Target.attachedToTarget":
		h.onAttached(m.Session, e, now)
	case "Target.detachedFromTarget":
		h.onDetached(e.SessionID, now)
	case "Target.targetInfoChanged":
		if t := h.frames[e.TargetInfo.TargetID]; t != nil && e.TargetInfo.Type == "page" {
			t.address = e.TargetInfo.URL
		}
	default:
		if t := h.targets[m.Session]; t != nil {
			h.onTargetsEvent(m, t, e, now)
		}
	}
}

func (h *holder) onTargetsEvent(m message, t *target, e event, now time.Time) {
	switch m.Method {
	case "Page.frameAttached":
		h.frames[e.FrameID] = t.tab
	case "Page.frameNavigated":
		if h.frames[e.Frame.ID] = t.tab; e.Frame.ParentID == "" && t.kind == "page" {
			h.onLoaded(t.tab, e.Frame.URL, now)
		}
	case "Page.frameRequestedNavigation":
		t.tab.ledOn = true
	case "Page.javascriptDialogOpening":
		h.noteHandled(now)
	case "Page.javascriptDialogClosed": // its answer goes on with what brought it up
		h.noteInput(t.tab, input{at: now, place: t.tab.place, presses: true})
		h.noteHandled(now)
	case "Runtime.executionContextCreated":
		if e.Context.AuxData.Type != "isolated" {
			t.worlds[e.Context.ID] = &world{origin: originOf(e.Context.Origin)}
		}
	case "Runtime.executionContextDestroyed":
		delete(t.worlds, e.ExecutionContextID)
	case "Runtime.executionContextsCleared":
		clear(t.worlds)
	case "Inspector.targetReloadedAfterCrash": // also a service worker's next start
		if t.tab == nil {
			h.prepare(m.Session, t)
		}
	case "Runtime.bindingCalled":
		h.onReport(m.Session, t, e, now)
	}
}

func (h *holder) onLoaded(t *tab, address string, now time.Time) {
	// Where neither the page nor a step led, the person used the browser's own controls.
	if s := h.latest(); s != nil && !t.ledOn && t.setOut.After(t.loaded) && s.age(t.setOut) > promptly {
		h.noteInput(t, input{at: t.setOut})
	}
	t.document, t.before, t.ledOn = address, t.document, false
	h.noteLoaded(t, now)
	h.noteHandled(now)
}

func (h *holder) onAttached(parent string, e event, now time.Time) {
	info := e.TargetInfo
	t := &target{id: info.TargetID, kind: info.Type, worlds: map[int]*world{}}
	switch owner := h.targets[parent]; {
	case t.kind == "page":
		t.tab = &tab{id: t.id, opener: h.frames[info.OpenerID], address: info.URL, opened: now, ledOn: info.OpenerID != ""}
		h.noteHandled(now)
	case owner != nil && t.kind != "service_worker":
		t.tab = owner.tab
	}
	h.targets[e.SessionID], h.frames[t.id] = t, t.tab
	h.prepare(e.SessionID, t)
}

// prepare puts guard's scripts into a target that is waiting to run. Calls that its kind lacks only fail.
func (h *holder) prepare(session string, t *target) {
	send := func(method string, params object) { h.devtools.send(session, method, params) }
	send("Runtime.enable", object{})
	send("Runtime.addBinding", object{"name": "guardChannel"})
	if t.kind == "page" || t.kind == "iframe" {
		send("Page.enable", object{})
		send("Runtime.addBinding", object{"name": "guardInput", "executionContextName": "guard"})
		send("Page.addScriptToEvaluateOnNewDocument", object{"source": inputScript, "worldName": "guard", "runImmediately": true})
		send("Page.addScriptToEvaluateOnNewDocument", object{"source": channelsScript, "runImmediately": true})
	} else {
		send("Runtime.evaluate", object{"expression": channelsScript})
	}
	send("Target.setAutoAttach", attachToAll)
	send("Runtime.runIfWaitingForDebugger", object{})
}

func (h *holder) onDetached(session string, now time.Time) {
	t := h.targets[session]
	if delete(h.targets, session); t == nil || t.kind != "page" {
		return
	}
	t.tab.closed = now
	h.noteHandled(now)
	// A closed tab is remembered for what it sends on its way out.
	maps.DeleteFunc(h.frames, func(_ string, t *tab) bool { return t == nil || !t.closed.IsZero() && now.Sub(t.closed) > time.Minute })
	if !slices.ContainsFunc(slices.Collect(maps.Values(h.targets)), func(t *target) bool { return t.kind == "page" }) {
		h.emptied()
	}
}

// onReport hears guard's scripts. A page may have got hold of the channels' binding, so that one can only restrict.
func (h *holder) onReport(session string, t *target, e event, now time.Time) {
	var report struct {
		Kind, Place, Address string
		At                   float64
		Presses              bool
		ID                   int
	}
	if json.Unmarshal([]byte(e.Payload), &report) != nil {
		return
	}
	switch e.Name + " " + report.Kind {
	case "guardInput input":
		h.noteInput(t.tab, input{at: time.UnixMicro(int64(report.At * 1000)), place: report.Place, presses: report.Presses})
	case "guardInput handled":
		h.noteHandled(now)
	case "guardInput submits":
		if s := h.latest(); s != nil {
			s.submitted = now
		}
	case "guardInput shown":
		h.shown = t.tab
	case "guardChannel channel":
		if w := t.worlds[e.ExecutionContextID]; w != nil {
			w.talks = true
		}
	case "guardChannel message":
		answer := func(goes bool) call {
			expression := fmt.Sprintf(`globalThis[Symbol.for("guard")](%d, %t)`, report.ID, goes)
			return call{session, "Runtime.evaluate", object{"expression": expression, "contextId": e.ExecutionContextID}}
		}
		w := newWrite(request{Method: action.Message, URL: report.Address}, t.tab, now)
		h.admit(h.answeredBy(w, answer(true), answer(false)))
	}
}
