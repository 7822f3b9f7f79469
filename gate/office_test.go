package gate_test

import (
	"context"
	"errors"
	"os"
	"sync/atomic"
	"testing"
	"time"

	"guard/action"
	"guard/audit"
	"guard/confirm"
	"guard/gate"
	"guard/internal/authority"
	"guard/internal/store"
	"guard/policy"
	"guard/screenstate"
)

// office is guard's real files, gate and commands, with a clock, a desktop and
// a prompt whose every turn a test scripts, so that events fall exactly between two stages.
type office struct {
	testing.TB
	home  *gate.Home
	clock fakeClock
	// target is what every action hits.
	target action.Target
	// answer ends each prompt, and beforeInput runs between the intent and the last check.
	answer      func(confirm.Request) (confirm.Answer, error)
	beforeInput func() error
	asked       []confirm.Request
	// sent has, for each input, whether it had the full recheck.
	sent []bool
}

// fakeClock is read by watchers too.
type fakeClock struct {
	atomic.Pointer[authority.Moment]
}

func (c *fakeClock) now() authority.Moment { return *c.Load() }

func (c *fakeClock) change(change func(*authority.Moment)) {
	now := c.now()
	change(&now)
	c.Store(&now)
}

func (c *fakeClock) advance(d time.Duration) {
	c.change(func(m *authority.Moment) { m.Wall, m.Uptime = m.Wall.Add(d), m.Uptime+d })
}

func (c *fakeClock) setBack(d time.Duration) {
	c.change(func(m *authority.Moment) { m.Wall = m.Wall.Add(-d) })
}

func (c *fakeClock) reboot() {
	c.change(func(m *authority.Moment) { m.Boot, m.Uptime = m.Boot+"+", 0 })
}

var morning = time.Date(2030, 1, 1, 9, 0, 0, 0, time.UTC)

func newOffice(t testing.TB, policyText string) *office {
	t.Helper()
	o := &office{TB: t, answer: says(confirm.TimedOut), beforeInput: func() error { return nil }}
	o.clock.Store(&authority.Moment{Wall: morning, Boot: "first", Uptime: time.Hour})
	paths, err := store.Locate(t.TempDir())
	o.must(err)
	o.home = gate.NewHome(paths, store.At(paths.Database))
	t.Cleanup(func() { o.must(o.home.Close()) })
	o.home.Authority.Clock = o.clock.now
	o.edit(policyText)
	shown, err := o.home.Authority.Policies(t.Context())
	o.must(errors.Join(err, o.home.Authority.Accept(t.Context(), shown)))
	return o
}

func says(decision confirm.Decision) func(confirm.Request) (confirm.Answer, error) {
	return func(confirm.Request) (confirm.Answer, error) {
		return confirm.Answer{Decision: decision, Device: "script"}, nil
	}
}

func (o *office) must(err error) {
	o.Helper()
	if err != nil {
		o.Fatal(err)
	}
}

// edit writes the policy, and has guard see it.
func (o *office) edit(text string) {
	o.Helper()
	draft := o.home.Paths.Policy + ".draft"
	o.must(errors.Join(os.WriteFile(draft, []byte(text), 0o600), os.Rename(draft, o.home.Paths.Policy)))
	if _, err := o.home.Policy(); !errors.Is(err, policy.ErrInvalid) {
		o.must(err)
	}
}

func (o *office) gate(agent, origin string) *gate.Gate {
	return o.gateFor(gate.Caller{Agent: agent, Origin: gate.Origin(origin), Execute: true})
}

func (o *office) gateFor(caller gate.Caller) *gate.Gate {
	g := o.home.Gate(o, o, caller)
	g.SetClock(func() time.Time { return morning.Add(o.clock.now().Uptime) })
	return g
}

type agreeing struct{}

func (agreeing) Ask(context.Context, policy.Policy, confirm.Request) (confirm.Answer, error) {
	return confirm.Answer{Decision: confirm.Allowed, Device: "script"}, nil
}

// user runs guard's own commands, and confirms each.
func (o *office) user() *gate.Gate {
	return o.home.Gate(nil, agreeing{}, gate.Caller{Origin: gate.FromUser})
}

func (o *office) grant(uses int, duration time.Duration) string {
	o.Helper()
	m, err := o.user().Grant(o.Context(), policy.Mandate{Agent: "tidy", App: "files", Classes: []action.Class{action.Delete}, Uses: uses}, duration, "")
	o.must(err)
	return m.ID
}

func button(app, label string) action.Target {
	return action.Target{App: app, Control: action.Control{Role: "push button", Name: label}}
}

// click has the agent "tidy" press a button of the application "files".
func (o *office) click(label string) action.Outcome {
	o.target = button("files", label)
	return o.do(o.gate("tidy", ""), action.Action{Op: action.Click})
}

// do gives the last step's outcome.
func (o *office) do(g *gate.Gate, actions ...action.Action) action.Outcome {
	o.Helper()
	outcomes, err := g.Do(o.Context(), actions...)
	if len(outcomes) == 0 {
		o.Fatal(err)
	}
	return outcomes[len(outcomes)-1]
}

// expect takes no reason for a step that was sent.
func (o *office) expect(what string, got action.Outcome, want action.Reason) {
	o.Helper()
	if got.Reason != want || want == "" && got.Status != action.Executed {
		o.Errorf("%s: got %+v, want %q", what, got, want)
	}
}

// rows gives the end of the log.
func (o *office) rows() []audit.Entry {
	o.Helper()
	log, err := audit.Open(o.home.Paths.Database)
	o.must(err)
	defer log.Close()
	entries, err := log.List(o.Context(), audit.Query{Limit: 4})
	o.must(err)
	return entries
}

func (o *office) Ask(_ context.Context, _ policy.Policy, request confirm.Request) (confirm.Answer, error) {
	o.asked = append(o.asked, request)
	return o.answer(request)
}

func (o *office) Admit(a action.Action) (action.Action, error)            { return a, nil }
func (o *office) TakeTurn(context.Context) (func(), error)                { return func() {}, nil }
func (o *office) Look(context.Context, action.Action) (gate.Scene, error) { return o, nil }
func (o *office) Target() action.Target                                   { return o.target }
func (o *office) SecondClick() bool                                       { return false }
func (o *office) Capture(context.Context) (screenstate.State, error)      { return screenstate.State{}, nil }

func (o *office) Send(_ context.Context, approved *screenstate.State, commit func() error) (action.Delivery, error) {
	err := o.beforeInput()
	if err == nil {
		err = commit()
	}
	if err != nil {
		return action.NotDelivered, err
	}
	o.sent = append(o.sent, approved != nil)
	return action.DeliveredUnverified, nil
}

func (*office) LastCheck() action.LastCheck { return action.JustBefore }
