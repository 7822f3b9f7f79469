package gate_test

import (
	"context"
	"errors"
	"image"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"guard/action"
	"guard/audit"
	"guard/confirm"
	"guard/gate"
	"guard/internal/desktop/x11"
	"guard/internal/session"
	"guard/internal/testdesk"
	"guard/policy"
)

// rig is a gate on a real desktop, with a terminal that records the lines it gets.
// Only the clock and the log's faults are faked.
type rig struct {
	*testing.T
	gate  *gate.Gate
	desk  *testdesk.Desk
	log   *faultyLog
	skew  time.Duration
	heard string
}

type faultyLog struct {
	*audit.Log
	beginFault, finishFault error
	// afterBegin runs between the intent and the input.
	afterBegin func()
}

func (l *faultyLog) Begin(ctx context.Context, intent audit.Intent) (int64, error) {
	if l.beginFault != nil {
		return 0, l.beginFault
	}
	defer l.afterBegin()
	return l.Log.Begin(ctx, intent)
}

func (l *faultyLog) Finish(ctx context.Context, id int64, result audit.Result) error {
	if l.finishFault != nil {
		return l.finishFault
	}
	return l.Log.Finish(ctx, id, result)
}

// agreeable has the simulated person allow each real prompt.
type agreeable struct {
	display string
	person  *testdesk.Person
}

func (a agreeable) Ask(ctx context.Context, _ policy.Policy, request confirm.Request) (confirm.Answer, error) {
	allowed := make(chan error)
	go func() { allowed <- a.person.Allow(ctx) }()
	answer, err := x11.Overlay{Display: a.display}.Ask(ctx, request)
	return answer, errors.Join(err, <-allowed)
}

func newRig(t *testing.T) *rig {
	t.Helper()
	r := &rig{T: t, log: &faultyLog{afterBegin: func() {}}}
	var err error
	testdesk.SkipIfQuick(t)
	r.desk, err = testdesk.Start(image.Pt(1280, 800))
	r.must(err)
	t.Cleanup(r.desk.Close)
	t.Setenv("AT_SPI_BUS_ADDRESS", "")
	t.Setenv("DBUS_SESSION_BUS_ADDRESS", r.desk.Getenv("DBUS_SESSION_BUS_ADDRESS"))
	person, err := testdesk.NewPerson(r.desk.Display)
	r.must(err)
	t.Cleanup(person.Close)

	r.heard = filepath.Join(r.desk.Home, "heard")
	_, err = r.desk.Launch(r.desk.Command("xterm", "-T", "Shell", "-geometry", "30x6+0+0", "-e", "sh", "-c", `stty -echo; printf '\033[?25l'; cat >heard`))
	r.must(err)
	r.must(testdesk.Await("the terminal", func() bool {
		_, err := os.Stat(r.heard)
		return err == nil && r.desk.Command("xdotool", "getactivewindow").Run() == nil
	}))

	state := t.TempDir()
	home, err := session.OpenHome(state)
	r.must(err)
	t.Cleanup(func() { r.must(home.Close()) })
	r.log.Log = home.Log
	screen, err := session.Platform().Open(r.desk.Display, state)
	r.must(err)
	t.Cleanup(screen.Close)
	r.gate = home.Gate(screen, agreeable{r.desk.Display, person}, gate.Caller{Agent: "first", Execute: true})
	r.gate.SetLog(r.log)
	r.gate.SetClock(func() time.Time { return time.Now().Add(r.skew) })
	return r
}

func (r *rig) must(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}

// expectHeard ends with a line of its own, so that all earlier input has arrived.
func (r *rig) expectHeard(want string) {
	r.Helper()
	r.must(r.desk.Command("xdotool", "key", "period", "Return").Run())
	var got []byte
	if testdesk.Await("", func() bool { got, _ = os.ReadFile(r.heard); return string(got) == want+".\n" }) != nil {
		r.Fatalf("the terminal got %q, want %q", got, want+".\n")
	}
}

var enter = action.Action{Op: action.Key, Chord: action.Chord{Key: "Return"}}

func (r *rig) approve() gate.Approved {
	r.Helper()
	approved, err := r.gate.Approve(r.Context(), enter)
	r.must(err)
	return approved
}

func (r *rig) expectRefusal(what string, approved gate.Approved, want action.Reason) {
	r.Helper()
	if reason, err := approved.Deliver(r.Context()); reason != want {
		r.Errorf("%s: got %q (%v), want %q", what, reason, err, want)
	}
}

func TestASpentTokenExecutesNothing(t *testing.T) {
	r := newRig(t)
	approved := r.approve()
	r.expectRefusal("the first use", approved, "")
	r.expectRefusal("the second use", approved, action.ApprovalExpired)
	r.expectHeard("\n")
}

func TestAnExpiredTokenExecutesNothing(t *testing.T) {
	r := newRig(t)
	for _, skew := range []time.Duration{10*time.Second + time.Millisecond, -time.Hour} {
		approved := r.approve()
		r.skew += skew
		r.expectRefusal(skew.String(), approved, action.ApprovalExpired)
	}
	r.expectHeard("")
}

func TestAnAlteredTokenExecutesNothing(t *testing.T) {
	r := newRig(t)

	approved := r.approve()
	approved.Action().Chord.Mods = action.Ctrl
	r.expectRefusal("another payload", approved, action.TargetChanged)

	approved = r.approve()
	r.gate.SetAgent("second")
	r.expectRefusal("another agent", approved, action.AuthorityChanged)

	lent, err := r.approve().Lend(t.Context(), action.Action{Op: action.Key, Chord: action.Chord{Mods: action.Ctrl, Key: "j"}})
	r.must(err)
	r.expectRefusal("another action", lent, action.TargetChanged)

	lent, err = r.approve().Lend(t.Context(), enter)
	r.must(err)
	r.expectRefusal("another capture", lent, action.ScreenChanged)

	approved = r.approve()
	approved.DropToken()
	r.expectRefusal("no token", approved, action.ApprovalExpired)

	r.expectHeard("")
}

func TestTheIntentIsLoggedBeforeTheInputAndTheDeliveryAfter(t *testing.T) {
	r := newRig(t)
	lastDelivery := func() action.Delivery {
		entries, err := r.log.List(t.Context(), audit.Query{Limit: 1})
		r.must(err)
		return entries[0].Delivery
	}
	r.log.afterBegin = func() {
		if got := lastDelivery(); got != action.DeliveryUncertain {
			t.Errorf("before the input the log says %s", got)
		}
		r.expectHeard("")
	}
	_, err := r.gate.Do(t.Context(), action.Action{Op: action.Type, Text: "x"})
	r.must(err)
	if got := lastDelivery(); got != action.DeliveredUnverified {
		t.Errorf("after the input the log says %s", got)
	}
	r.expectHeard(".\nx")
}

func TestAFailedAuditWriteSendsNothing(t *testing.T) {
	r := newRig(t)
	r.log.beginFault = errors.New("disk full")
	for _, a := range []action.Action{{Op: action.Type, Text: "x"}, enter} {
		outcomes, err := r.gate.Do(t.Context(), a, a)
		if !errors.Is(err, gate.ErrRefused) || outcomes[0].Reason != action.AuditUnavailable || outcomes[1].Reason != action.Skipped {
			t.Errorf("got %+v, %v", outcomes, err)
		}
	}
	r.expectHeard("")
}

func TestALostResultIsReportedWithoutDenyingTheDelivery(t *testing.T) {
	r := newRig(t)
	r.log.finishFault = errors.New("disk full")
	outcomes, err := r.gate.Do(t.Context(), action.Action{Op: action.Type, Text: "x"})
	r.must(err)
	if got := outcomes[0]; got.Status != action.Executed || !strings.Contains(got.Message, "disk full") {
		t.Errorf("got %+v", got)
	}
	r.expectHeard("x")
}
