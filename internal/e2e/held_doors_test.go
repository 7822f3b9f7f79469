package e2e

import (
	"fmt"
	"strings"
	"testing"

	"guard/action"
)

func TestEveryDoorTellsOfAHeldRequest(t *testing.T) {
	h := newSession(t).inGuardBrowser(zork)
	button := h.control("push button", "Zork")
	denied := func(count int) {
		t.Helper()
		h.must(h.person.Deny(h.patiently()))
		h.expectGot("/failed", count)
		h.outwaitDenials()
	}
	expect := func(door, said string, wanted ...string) {
		t.Helper()
		for _, want := range append(wanted, "user_denied", "not sent") {
			if !strings.Contains(said, want) {
				t.Errorf("%s lacks %q: %.600s", door, want, said)
			}
		}
	}

	at := button.Centre()
	gemini := geminiCall("click_at", fmt.Sprintf(`"x":%d,"y":%d`, at.X*1000/1280, at.Y*1000/800))
	step := h.start(gemini, "act", "--execute", "--format", "gemini")
	denied(1)
	expect("Gemini's reply", step.ended(3).stdout.String(), `"url":"`+h.URL+`/"`)

	step = h.start("", "run", "--", "sh", "-c", "echo '"+gemini+"' | guard act --execute --format gemini")
	denied(2)
	expect("Gemini's reply through a host", step.ended(3).stdout.String(), `"url":"`+h.URL+`/"`)

	step = h.hosted("xdotool mousemove %s click 1 getmouselocation", button)
	denied(3)
	h.await("guard run to end", step.program.Ended)
	expect("the relay", step.stderr.String())

	call := h.connectMCP(h.mcpConfig()).begin("click", mcpPoint(at))
	denied(4)
	expect("the MCP result", call.failsWith("user_denied").text())

	skill := h.client("chromium")
	step = skill.begin("click", skill.pick("Click", "button", "Zork").Ref)
	denied(5)
	expect("the skill's reply", step.ended(1).stdout.String(), "POLICY_DENIED", `"retry":"unsafe"`)
	h.expectGot("/held", 0)

	h.grantMandate("e2e.test", "--app", "chromium", "--origin", h.URL, "--class", "send")
	if got := h.click("Zork").exits(0).decisive(); got.Request != action.RequestSent || got.Approved {
		t.Errorf("under a mandate: %+v", got)
	}
	h.expectGot("/held", 1)
}

func TestAForbiddenSiteIsNotReachedByScript(t *testing.T) {
	h := newSession(t).inGuardBrowser(`<button onclick='location = "/moved?to=$OTHER/page"'>Zork</button>
		<button onclick='post("$OTHER/write").catch(() => fetch("/failed"))'>Delete</button>`)
	h.setPolicy(fmt.Sprintf("[[rule]]\neffect = \"forbid\"\norigin = %q", h.other.URL))
	step := h.click("Zork")
	if row := h.awaitRequestRow(1); row.Reason != action.PolicyForbids || row.Detail != "GET "+h.other.URL {
		t.Errorf("the page's row is %+v", row)
	}
	h.await("the step to end", step.program.Ended)
	h.click("Delete").allow().stopped(action.PolicyForbids)
	h.expectGot("/failed", 1)
	h.expectGot("/page", 0)
	h.expectGot("/write", 0)
}

func TestGuardBrowserRefusesWhatWouldOpenItUp(t *testing.T) {
	h := newSession(t).inGuardBrowser(zork)
	h.start("", "browser", "--", "--remote-debugging-port=0").ended(2).complained("debugging port")
	h.start("", "browser", "--", "--user-data-dir=/tmp/x").ended(2).complained("--profile")
	h.start("", "browser").ended(1).complained("another guard browser has it")
	for _, pid := range h.descendants(h.browser.program.PID) {
		if listening := h.tool("ss", "-Hltnp"); strings.Contains(listening, fmt.Sprintf("pid=%d,", pid)) {
			t.Errorf("the browser listens on a port:\n%s", listening)
		}
	}

	t.Log("closing its last window, with a request held")
	step := h.click("Zork").prompts()
	h.tool("wmctrl", "-c", "Shop")
	h.browser.ended(0)
	step.program.Stop()
	h.expectGot("/held", 0)
	if !exists(h.inHome(".local/share/guard/browser/Default/Preferences")) {
		t.Error("the profile was not kept")
	}
}
