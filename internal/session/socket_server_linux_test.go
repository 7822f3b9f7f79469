package session

import (
	"context"
	"errors"
	"fmt"
	"image"
	"net"
	"os"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"guard/action"
	"guard/gate"
	"guard/internal/testdesk"
	"guard/policy"
)

func TestBadRequestsAreTurnedAwayAndTheHostGoesOn(t *testing.T) {
	d := serveDesk(t)
	do := func(action string) string {
		return `{"version":1,"call":"do","execute":true,"actions":[{"op":"move","at":[1,1]},` + action + `]}`
	}
	for _, c := range []struct{ line, kind, words string }{
		{`{"version":2,"call":"status","new":1}`, "version", `speaks version 1`},
		{`{"call":"status"}`, "version", `"version": null`},
		{`status`, "bad_input", "one JSON object"},
		{`{"version":1,"call":"status"} {}`, "bad_input", "one JSON object"},
		{`{"version":1,"call":"do","agent":"trusted"}`, "bad_input", `unknown field "agent"`},
		{`{"version":1,"call":"do","execute":false,"execute":true}`, "bad_input", `"execute" is given twice`},
		{`{"version":1,"call":"do","origin":"user"}`, "bad_input", `unknown field "origin"`},
		{`{"version":1,"call":"do","approved":true}`, "bad_input", `unknown field "approved"`},
		{`{"version":1,"call":"do","prompt_timeout_ms":-1}`, "bad_input", "a timeout is from 0"},
		{do(`{"op":"click","at":[1,2],"verb":"look"}`), "bad_input", `unknown field "verb"`},
		{do(`{"op":"command"}`), "bad_input", `no operation "command"`},
		{do(`{"op":"click","at":[1]}`), "bad_input", `needs "at" as [x, y]`},
		{do(`{"op":"click","at":[1,"2"]}`), "bad_input", "wrong type"},
		{do(`{"op":"click","at":[5000,2]}`), "bad_input", "off the screen"},
		{do(`{"op":"type","text":"\ud800"}`), "bad_input", "lone surrogate"},
		{do(strings.Repeat(`{},`, maxActions) + `{}`), "bad_input", "limit of 4096 actions"},
		{strings.Repeat(" ", maxRequestSize), "bad_input", "limit of 4 MiB"},
	} {
		if got := d.say(c.line).Error; got == nil || got.Kind != c.kind || !strings.Contains(got.Message, c.words) {
			t.Errorf("%.100s gives %#v, want %s and %q", c.line, got, c.kind, c.words)
		}
	}
	if got := d.say("\n\ufeff" + `{"version": 1, "call": "status"}` + "\r").Status; got == nil || got.Mode != policy.Ask || got.Width != 1024 {
		t.Errorf("the status is %+v", got)
	}
	if entries := d.logged(); len(entries) > 0 {
		t.Errorf("a part of a bad request was attempted: %+v", entries)
	}
}

func TestNoCallAnswersAPromptOrChangesAuthority(t *testing.T) {
	d := serveDesk(t)
	conn := d.dial(fmt.Sprintf(`{"version":1,"call":"do","execute":true,"actions":[{"op":"launch","app":%q,"harmless":true,"confidence":1}]}`+"\n", d.touch.App))
	d.must(d.person.AwaitLive(d.patiently()))
	fmt.Fprintln(conn, `{"version":1,"call":"approve"}`)
	for name := range strings.FieldsSeq("approve allow answer grant mandate resume policy accept mode") {
		if got := d.say(fmt.Sprintf(`{"version":1,"call":%q}`, name)).Error; got == nil || !strings.Contains(got.Message, "has no call") {
			t.Errorf("%s gives %v", name, got)
		}
	}
	d.must(d.person.Deny(d.patiently()))
	if got := d.hears(); got.Reason != action.UserDenied || d.touched() {
		t.Errorf("got %+v, and touched is %v", got, d.touched())
	}
}

func TestARequestOnlyTightens(t *testing.T) {
	d := serveDesk(t)
	do := func(terms gate.Caller) action.Outcome {
		t.Helper()
		outcomes, err := NewClient(d.path, terms).Do(d.patiently(), d.touch)
		if len(outcomes) != 1 || errors.Is(err, gate.ErrRefused) != (outcomes[0].Status == action.Refused) || d.hears() != outcomes[0] {
			t.Fatalf("got %+v, %v", outcomes, err)
		}
		return outcomes[0]
	}
	if got := do(gate.Caller{}); got.Status != action.DryRun {
		t.Errorf("without execute: %+v", got)
	}
	if got := do(gate.Caller{Execute: true, Origin: gate.FromMCP, PromptTimeout: 200 * time.Millisecond}); !strings.Contains(got.Message, "within 200ms") {
		t.Errorf("with a shorter timeout: %+v", got)
	}
	d.must(os.WriteFile(d.home.Paths.Policy, []byte(`prompt_timeout = "1s"`), 0o600))
	if got := do(gate.Caller{Execute: true, PromptTimeout: time.Hour}); !strings.Contains(got.Message, "within 1s") {
		t.Errorf("with a longer timeout: %+v", got)
	}
	var callers []string
	for _, entry := range d.logged() {
		if entry.Operation == action.Launch {
			callers = append(callers, entry.Agent+"/"+entry.Origin)
		}
	}
	if want := []string{"the host's agent/agent", "the host's agent/mcp", "the host's agent/agent"}; !slices.Equal(callers, want) {
		t.Errorf("logged as %q", callers)
	}
}

func TestAClientThatLeavesWithdrawsItsPrompt(t *testing.T) {
	d := serveDesk(t)
	withdrawn := func() {
		t.Helper()
		if got := d.hears(); got.Status != action.Failed || got.Message != errWithdrawn.Error() || d.touched() {
			t.Fatalf("got %+v", got)
		}
		d.must(testdesk.Await("the prompt to go", func() bool { return !d.person.PromptShowing() }))
	}
	conn := d.dial(fmt.Sprintf(`{"version":1,"call":"do","execute":true,"actions":[{"op":"launch","app":%q}]}`+"\n", d.touch.App))
	d.must(d.person.AwaitLive(d.patiently()))
	conn.Close()
	withdrawn()

	client := NewClient(d.path, gate.Caller{Execute: true})
	ctx, cancel := context.WithCancel(d.patiently())
	if _, err := client.Do(WatchPrompts(ctx, func(bool) { cancel() }), d.touch); !errors.Is(err, context.Canceled) {
		t.Errorf("a cancelled call gives %v", err)
	}
	withdrawn()

	allowed := make(chan error)
	go func() { allowed <- d.person.Allow(t.Context()) }()
	_, err := client.Do(d.patiently(), d.touch)
	d.must(errors.Join(err, <-allowed, testdesk.Await("the command to run", d.touched)))
}

func TestAClientReadsTheHostsScreen(t *testing.T) {
	d := serveDesk(t)
	client := NewClient(d.path, gate.Caller{})
	d.must(d.person.MoveMouse(image.Pt(30, 40)))
	screen, err := client.Screenshot(d.patiently(), "agent")
	d.must(err)
	pointer, err := client.Pointer(d.patiently())
	d.must(err)
	listing, err := client.Controls(d.patiently(), "", "")
	d.must(err)
	if screen.Rect != image.Rect(0, 0, 1024, 768) || pointer != image.Pt(30, 40) || listing.Blind != "no window is open" {
		t.Errorf("got %v, %v and %+v", screen.Rect, pointer, listing)
	}
	d.must(os.WriteFile(d.home.Paths.Policy, []byte(`mode = `), 0o600))
	if _, err := client.Mode(d.patiently()); !errors.Is(err, policy.ErrInvalid) {
		t.Errorf("a broken policy gives %v", err)
	}
}

func TestConnectionsAreBounded(t *testing.T) {
	d := serveDesk(t)
	var idle []net.Conn
	for range maxConnections {
		idle = append(idle, d.dial(""))
	}
	client := NewClient(d.path, gate.Caller{})
	if _, err := client.Mode(d.patiently()); err == nil || !strings.Contains(err.Error(), "limit of 32 calls") {
		t.Errorf("one call too many gives %v", err)
	}
	idle[0].Close()
	d.must(testdesk.Await("room for a call", func() bool { return client.Check() == nil }))
}

func TestOnlyNamedUsersMayCall(t *testing.T) {
	if os.Geteuid() != 0 {
		t.Skip("only root can call as another user")
	}
	const named, stranger = 65533, 65534
	d := serveDesk(t, named)
	callAs := func(uid uintptr) error {
		result := make(chan error)
		go func() {
			// The raw call changes this thread alone, which ends with the goroutine.
			runtime.LockOSThread()
			if _, _, errno := unix.RawSyscall(unix.SYS_SETRESUID, 0, uid, 0); errno != 0 {
				result <- errno
				return
			}
			result <- NewClient(d.path, gate.Caller{}).Check()
		}()
		return <-result
	}
	d.must(callAs(named))
	if err := callAs(stranger); err == nil || !strings.Contains(err.Error(), "no calls from the user 65534") {
		t.Errorf("a stranger gets %v", err)
	}
}

func TestASkillAtTheHostNamesNoFileOrProgram(t *testing.T) {
	d := serveDesk(t)
	client := NewClient(d.path, gate.Caller{Execute: true})
	for _, argv := range [][]string{
		{"screenshot", d.marker},
		{"clipboard-get", "--out", d.marker},
		{"list-windows", "--trace", d.marker},
		{"trace", "export", "--out", d.marker},
		{"clipboard-set", "--image", d.home.Paths.Policy},
		{"launch", "touch", "--arg", d.marker, "--env", "A=b"},
		{"get", "@../audit:e1"},
		{"batch", fmt.Sprintf(`[{"command":"screenshot","args":{"output_path":%q}}]`, d.marker)},
	} {
		output, _, err := client.Skill(d.patiently(), argv)
		if err != nil || !strings.Contains(string(output), "PLATFORM_NOT_SUPPORTED") && !strings.Contains(string(output), "INVALID_ARGS") || d.touched() {
			t.Errorf("%q gives %s, %v", argv, output, err)
		}
	}
	d.must(os.WriteFile(d.home.Paths.Policy, []byte(`mode = "off"`), 0o600))
	if output, exit, err := client.Skill(d.patiently(), []string{"clipboard-clear"}); exit != 1 || d.hears().Reason != action.ModeOff {
		t.Errorf("a refusal gives %s, %d, %v", output, exit, err)
	}
}
