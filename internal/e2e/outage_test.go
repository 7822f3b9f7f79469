package e2e

import (
	"context"
	"errors"
	"os"
	"runtime"
	"strings"
	"syscall"
	"testing"
	"time"

	"guard/action"
)

// freeze stops a process of the test's desktop until thaw is called, or the test ends.
func (s *session) freeze(pid int) (thaw func()) {
	s.Helper()
	s.must(syscall.Kill(pid, syscall.SIGSTOP))
	thaw = func() { _ = syscall.Kill(pid, syscall.SIGCONT) }
	s.Cleanup(thaw)
	return thaw
}

func (g *linkedGuard) expectNothingSent(a action.Action, cause string) {
	g.Helper()
	got := <-g.begin(g.patiently(), a)
	if got.err == nil || !strings.Contains(got.err.Error(), cause) || got.Delivery != action.NotDelivered && got.Delivery != "" {
		g.Fatalf("got %+v, want nothing sent because %q", got, cause)
	}
}

func typingOf(text string) action.Action { return action.Action{Op: action.Type, Text: text} }

func TestALongLivedGuardOutlastsWhateverStops(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		pid   func(*dialog) int
		cause string
	}{
		"application": {func(d *dialog) int { return -d.program.PID }, "does not answer"},
		"server":      {func(d *dialog) int { return d.desk.ServerPID() }, "has not answered"},
		"bus": {func(d *dialog) int {
			pid, err := d.desk.AccessibilityPID()
			d.must(err)
			return pid
		}, "does not answer"},
	} {
		t.Run(name, func(t *testing.T) {
			s := newSession(t)
			d := s.zenity("Name", "--entry")
			field, g := s.find("Name", "text", ""), s.link()
			g.send(typingOf("before "))
			thaw := s.freeze(c.pid(d))
			g.expectNothingSent(typingOf("lost "), c.cause)
			thaw()
			g.send(typingOf("after"))
			if got := field.Text(); got != "before after" {
				t.Errorf("the field holds %q", got)
			}
		})
	}
}

func TestCancellingEndsTheWaitForAStoppedApplication(t *testing.T) {
	s := newSession(t)
	d, g := s.zenity("Name", "--entry"), s.link()
	s.freeze(-d.program.PID)
	halted := errors.New("halted")
	ctx, cancel := context.WithTimeoutCause(t.Context(), 500*time.Millisecond, halted)
	defer cancel()
	if got := <-g.begin(ctx, typingOf("lost")); !errors.Is(got.err, halted) {
		t.Errorf("got %+v", got)
	}
}

func TestWithoutTheAccessibilityBusNothingIsOrdinary(t *testing.T) {
	s := newSession(t)
	s.setPolicy(`mode = "auto"`)
	s.zenity("Name", "--entry")
	field := s.find("Name", "text", "")
	pid, err := s.desk.AccessibilityPID()
	s.must(err)
	r := s.propose("type", strings.Repeat("long ", 10000))
	s.await("typing to begin", func() bool { return field.Text() != "" })
	s.must(syscall.Kill(pid, syscall.SIGKILL))
	s.await("guard to exit", r.program.Ended)
	if got := r.ended(r.command.ProcessState.ExitCode()).decisive(); got.Delivery != action.DeliveryUncertain || !strings.Contains(got.Message, "accessibility bus") {
		t.Errorf("got %+v", got)
	}
	s.propose("type", "blind").refused(action.ApprovalNeeded).judged(action.Unknown, "")
}

func TestLosingTheXServerIsAClearFailure(t *testing.T) {
	s := newX11Session(t)
	s.zenity("Name", "--entry")
	field, g := s.find("Name", "text", ""), s.link()
	hold := s.keyAction("a")
	hold.Hold = 90 * time.Second
	centre, done := field.Centre(), g.begin(t.Context(), hold)
	s.await("the key to go down", func() bool { return field.Text() != "" })
	s.must(syscall.Kill(s.desk.ServerPID(), syscall.SIGTERM))
	if got := <-done; got.Delivery != action.DeliveryUncertain {
		t.Errorf("got %+v", got)
	}
	s.await("guard to notice", func() bool { return g.Check(action.Action{Op: action.Move, At: centre}) != nil })
	g.expectNothingSent(typingOf("lost"), "the X server has gone away")
	g.expectNothingSent(action.Action{Op: action.Click, At: centre}, "the X server has gone away")
}

// It is not parallel, since it counts what the whole process holds.
func TestALongLivedGuardDoesNotGrow(t *testing.T) {
	s := newSession(struct{ testing.TB }{t})
	s.launch("mousepad", s.write("draft.txt", ""))
	s.awaitActive("draft.txt")
	area, g := s.find("draft.txt", "text", "").Centre(), s.link()
	hold := s.keyAction("Left")
	hold.Hold = time.Millisecond
	work := func(rounds int) {
		for range rounds {
			_, err := g.Do(t.Context(), hold, typingOf("a"), typingOf("b"), action.Action{Op: action.Move, At: area}, typingOf("日"))
			s.must(err)
		}
	}
	work(2)
	// A leak grows in every stretch of work; what is opened on first need, only in one.
	// Each reading comes straight after work, as the last keeper process is reaped a moment later.
	before := s.holdings()
	s.await("a stretch of work after which guard holds no more than it did", func() bool {
		const noise = 256 << 10
		work(8)
		now := s.holdings()
		t.Logf("from %+v to %+v", before, now)
		steady := now.descriptors <= before.descriptors && now.goroutines <= before.goroutines && now.heap <= before.heap+noise
		before = now
		return steady
	})
}

type holdings struct {
	descriptors, goroutines int
	heap                    uint64
}

func (s *session) holdings() holdings {
	s.Helper()
	open, err := os.ReadDir("/proc/self/fd")
	s.must(err)
	var memory runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&memory)
	return holdings{len(open), runtime.NumGoroutine(), memory.HeapAlloc}
}
