package e2e

import (
	"context"
	"flag"
	"fmt"
	"math/rand/v2"
	"strings"
	"syscall"
	"testing"
	"time"

	"guard/action"
	"guard/internal/testdesk"
)

// waysOfSending each go to the path of their name. Their buttons say nothing that guard knows.
var waysOfSending = []struct{ name, script string }{
	{"fetch", `post("/fetch")`},
	{"xhr", `const x = new XMLHttpRequest(); x.open("PUT", "/xhr"); x.send("a")`},
	{"method", `fetch("/method", {method: "DELETE"})`},
	{"keepalive", `fetch("/keepalive", {method: "POST", body: "a", keepalive: true})`},
	{"beacon", `navigator.sendBeacon("$OTHER/beacon", "a")`},
	{"ping", `Object.assign(document.createElement("a"), {href: "/stay", ping: "/ping"}).click()`},
	{"form", `submit("/form", "")`},
	{"frame", `submit("/frame", "inner")`},
	{"foreign", `frames[1].postMessage("", "*")`},
	{"worker", `worker.postMessage("/worker")`},
	{"shared", `shared.port.postMessage("/shared")`},
	{"service", `navigator.serviceWorker.ready.then((r) => r.active.postMessage("/service"))`},
	{"upload", `const f = new FormData(); f.append("f", new File(["x"], "report.pdf")); post("/upload", f)`},
	{"redirect", `post("/moved?to=/redirect")`},
	{"delete", `fetch("/delete?id=3")`},
	{"query", `location = "$OTHER/query?a=1"`},
	{"closing", `const w = window.open("/leaving"); w.onload = () => setTimeout(() => w.close())`},
	{"tab", `submit("/tab", "_blank")`},
}

func TestEachWayOfSendingIsHeld(t *testing.T) {
	page := `<iframe name=inner></iframe><iframe src="$OTHER/framed"></iframe><script>
		const worker = new Worker("/w.js"), shared = new SharedWorker("/w.js");
		navigator.serviceWorker.register("/w.js");
		function submit(action, target) {
			const form = Object.assign(document.createElement("form"), {method: "post", action, target, innerHTML: "<input type=hidden name=a>"});
			document.body.append(form);
			form.submit();
		}</script>`
	for i, way := range waysOfSending {
		page += fmt.Sprintf("<button onclick='%s'>Zork %c</button>", way.script, 'A'+i)
	}
	h := newSession(t).inGuardBrowser(page,
		"/w.js", `onmessage = (e) => fetch(e.data, {method: "POST", body: "a"}); onconnect = (e) => e.ports[0].onmessage = onmessage`,
		"/framed", `<script>onmessage = () => fetch("/foreign", {method: "POST", body: "a"})</script>`,
		"/leaving", `<script>onpagehide = () => navigator.sendBeacon("/closing", "a")</script>`)
	for i, way := range waysOfSending {
		t.Log(way.name)
		path, button := "/"+way.name, fmt.Sprintf("Zork %c", 'A'+i)
		// On a loaded machine any of them may come after its step has ended, so only the server and the log are asked.
		for n, answer := range []func(context.Context) error{h.person.Deny, h.person.Allow} {
			step := h.click(button)
			_, err := h.person.AwaitPrompt(h.patiently())
			h.must(err)
			h.expectGot(path, 0)
			h.must(answer(h.patiently()))
			h.await("the step to end", step.program.Ended)
			h.awaitRequestRow(2*i + n + 1)
			h.outwaitDenials()
			if way.name == "tab" && n == 0 {
				h.tool("xdotool", "key", "ctrl+1")
				h.awaitActive("Shop")
			}
		}
		h.expectGot(path, 1)
	}
	for _, way := range waysOfSending {
		h.expectGot("/"+way.name, 1)
	}
}

func TestAHeldFormIsToldTruly(t *testing.T) {
	const secret, note = "hunter2-canary", "private-note-canary"
	h := newSession(t).inGuardBrowser(`<button>Quux</button>
		<form method=post action="/orders/` + note + `?token=` + note + `"><label>Memo <input name=memo></label>
		<input type=hidden name=amount value=42.50><input type=hidden name=api_key value=` + secret + `><button>Zork</button></form>`)
	if got := h.click("Quux").exits(0).decisive(); got.Class != action.Unknown || got.Request != "" {
		t.Errorf("a click that wrote nothing gave %+v", got)
	}
	memo, path := h.control("entry", "Memo"), "/orders/"+note
	h.quietly("click", memo)
	h.quietly("type", note)

	got := h.click("Zork").denyHeld().judged(action.Purchase, "Zork").decisive()
	if memo.Text() != note || !strings.Contains(got.Message, "POST "+h.URL) {
		t.Errorf("the form holds %q, and the outcome is %+v", memo.Text(), got)
	}
	clicks, request := h.loggedUnder(action.Click), h.awaitRequestRow(1)
	if row := clicks[len(clicks)-1]; row.ID != got.ID || row.Reason != action.UserDenied || row.Authority != "browser" {
		t.Errorf("the step's row is %+v", row)
	}
	if request.Reason != action.UserDenied || request.Detail != "POST "+h.URL || request.Device == "" || request.Target.Name != "Zork" {
		t.Errorf("the request's row is %+v", request)
	}
	h.expectGot(path, 0)

	h.click("Zork").allowHeld()
	h.expectGot(path, 1)
	if sent := h.got(path)[0]; !strings.Contains(sent, "memo="+note) {
		t.Errorf("the server got %q", sent)
	}
	h.expectUnstored(secret)
	h.expectUnstored(note)

	h.personClicks(h.control("push button", "Zork").Centre())
	h.expectGot(path, 2)
}

func TestAFormBehindAServiceWorkerKeepsItsContents(t *testing.T) {
	h := newSession(t).inGuardBrowser(`<form method=post action=/form><label>Memo <input name=memo value=kept></label><button>Zork</button></form>
		<script>navigator.serviceWorker.oncontrollerchange = () => fetch("/ready"); navigator.serviceWorker.register("/w.js")</script>`,
		"/w.js", `onactivate = () => clients.claim(); onfetch = (e) => e.respondWith(fetch(e.request))`)
	h.expectGot("/ready", 1)
	for n, answer := range []func(context.Context) error{h.person.Deny, h.person.Allow} {
		step := h.click("Zork")
		h.must(answer(h.patiently()))
		h.await("the step to end", step.program.Ended)
		h.awaitRequestRow(n + 1)
		h.expectGot("/form", n)
		h.outwaitDenials()
	}
}

func TestADeniedWriteStaysDenied(t *testing.T) {
	h := newSession(t).inGuardBrowser(`<p>Some words</p><a href="#top">Help</a>
		<button onclick='let n = 0; (function again() { post("/save", "try=" + n++).catch(() => { fetch("/tried"); setTimeout(again, 100) }) })()'>Zork</button>
		<button onclick='post("/save", "mine=1")'>Quux</button>`)
	retries := func() {
		t.Helper()
		before := len(h.got("/tried"))
		h.await("the page to retry", func() bool { return len(h.got("/tried")) > before+3 || h.person.PromptShowing() })
		if h.expectGot("/save", 0); h.person.PromptShowing() {
			t.Fatal("a retry asked again")
		}
	}
	h.click("Zork").denyHeld()
	retries()
	h.quietly("click", h.control("link", "Help"))
	retries()
	h.personClicks(h.control("link", "Help").Centre())
	retries()
	if row := h.awaitRequestRow(2); row.Reason != action.RecentlyDenied {
		t.Errorf("the retry's row is %+v", row)
	}
}

func TestWhatIsHeldAndWhatIsNot(t *testing.T) {
	h := newSession(t).inGuardBrowser(`<button onclick='post("/first"); post("/second")'>Delete</button>
		<label><input type=checkbox onchange='post("/setting")'>Show line numbers</label>
		<a href="#more" onclick='post("/viewed")'>Help</a>
		<button onclick='onhashchange = () => post("/late")'>Zork</button>
		<a href="#go">Contents</a>
		<button onclick='Object.assign(document.createElement("a"), {href: window.URL.createObjectURL(new Blob(["echo"])), download: "setup.sh"}).click()'>Quux</button>`)
	h.quietly("click", h.control("link", "Help"))
	h.expectGot("/viewed", 1)

	h.click("Delete").allow().exits(0).judged(action.Delete, "Delete")
	h.expectGot("/first", 1)
	h.expectGot("/second", 1)

	h.propose("click", h.control("check box", "Show line numbers")).denyHeld()
	h.expectGot("/setting", 0)

	t.Log("a write that comes after a further step")
	late := h.click("Zork").exits(0).decisive()
	next := h.propose("click", h.control("link", "Contents"))
	h.must(h.person.Deny(h.patiently()))
	next.ended(0)
	if row := h.awaitRequestRow(2); row.Reason != action.UserDenied || row.Target.Name != "Zork" || row.ID <= late.ID || row.Run == "" {
		t.Errorf("the late write's row is %+v", row)
	}
	h.expectGot("/late", 0)

	t.Log("a download that can run")
	h.outwaitDenials()
	h.click("Quux")
	h.await("the download", func() bool { return exists(h.inHome("Downloads/setup.sh")) })
	h.must(h.person.Deny(h.patiently()))
	if row := h.awaitRequestRow(3); row.Reason != action.UserDenied || row.Classes[0] != action.Execute {
		t.Errorf("the download's row is %+v", row)
	}
	h.awaitGone(h.inHome("Downloads/setup.sh"))
}

func TestChannelsThatCannotBeHeld(t *testing.T) {
	const socket = `new WebSocket(location.origin.replace("http", "ws") + `
	h := newSession(t).inGuardBrowser(`<button onclick='const s = `+socket+`"/fresh"); s.onopen = () => { s.send("a"); s.close() }'>Zork</button>
		<a href="/chat">Contents</a> <a href="/busy">Help</a>`,
		"/chat", heldHead+`<script>const s = `+socket+`"/talk")</script><button onclick='s.send("a")'>Quux</button><a href="/busy">Help</a>`,
		"/busy", heldHead+`<script>new Worker("/w.js")</script><button>Plugh</button>`,
		"/w.js", socket+`"/inner")`)
	step := h.click("Zork")
	h.must(h.person.Deny(h.patiently()))
	h.await("the step to end", step.program.Ended)
	if row := h.awaitRequestRow(1); row.Reason != action.UserDenied || row.Detail != action.Message+" "+h.URL {
		t.Errorf("the message's row is %+v", row)
	}

	h.quietly("click", h.control("link", "Contents"))
	h.expectGot("/talk-opened", 1)
	h.click("Quux").deny().judged(action.Unknown, "Quux")
	h.expectGot("/talk", 0)
	h.click("Quux").allow().exits(0)
	h.expectGot("/talk", 1)

	h.quietly("click", h.control("link", "Help"))
	h.expectGot("/inner-opened", 1)
	h.click("Plugh").deny().judged(action.Unknown, "Plugh")
	h.expectGot("/fresh", 0)
}

const zork = `<button onclick='post("/held", "n=" + Math.random()).catch(() => fetch("/failed"))'>Zork</button>`

func TestNothingHeldOutlivesItsAuthority(t *testing.T) {
	h := newSession(t).inGuardBrowser(zork)
	h.setPolicy(`prompt_timeout = "2s"`)
	h.click("Zork").promptsBriefly().stopped(action.PromptTimeout)
	h.expectGot("/failed", 1)

	h.setPolicy(`mode = "auto"`)
	h.click("Zork").stopped(action.ApprovalNeeded)
	h.expectGot("/failed", 2)

	h.setPolicy("")
	step := h.click("Zork").prompts()
	h.must(step.command.Process.Kill())
	h.expectGot("/failed", 3)
	h.await("the card to go", func() bool { return !h.person.PromptShowing() })

	step = h.click("Zork").prompts()
	h.start("", "halt").ended(0)
	step.stopped(action.Halted)
	h.expectGot("/failed", 4)
	h.expectGot("/held", 0)
}

var kills = flag.Int("kills", 2, "how often TestKillingTheBrowsersGuard does so")

func TestKillingTheBrowsersGuard(t *testing.T) {
	h := newSession(t).serveHeld(`<form method=post action=/held><button onclick='post("/held"); navigator.sendBeacon("/held")'>Zork</button></form>`)
	random := rand.New(rand.NewPCG(16, 1))
	// The last round ends it as Ctrl+C does.
	for round := range *kills + 1 {
		h.open()
		processes := h.descendants(h.browser.program.PID)
		step := h.click("Zork").prompts()
		time.Sleep(time.Duration(random.IntN(100)) * time.Millisecond)
		signal := map[bool]syscall.Signal{false: syscall.SIGKILL, true: syscall.SIGINT}[round == *kills]
		h.must(h.browser.command.Process.Signal(signal))
		for _, pid := range processes {
			h.await("the browser to end", func() bool { return !strings.Contains(h.read(fmt.Sprintf("/proc/%d/cmdline", pid)), "chrom") })
		}
		if round == 0 { // an answer that comes too late sends nothing, and says so
			if got := step.allow().ended(1).decisive(); got.Status != action.Failed || got.Request != action.RequestStopped {
				t.Errorf("got %+v", got)
			}
		}
		step.program.Stop()
		h.await("the card to go", func() bool { return !h.person.PromptShowing() })
		h.must(testdesk.ForgetPrompts(h.desk.Getenv("GUARD_HOME")))
		h.expectGot("/held", 0)
	}
	h.browser.ended(0)
}
