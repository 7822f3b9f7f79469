package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"guard/action"
)

// withdrawal is one way of taking authority back, from another process.
type withdrawal struct {
	reason action.Reason
	do     func(*session)
}

var withdrawals = map[string]withdrawal{
	"halt":   {action.Halted, func(s *session) { s.start("", "halt").ended(0) }},
	"revoke": {action.AuthorityChanged, func(s *session) { s.start("", "mandate", "revoke", "--agent", ownAgentName()).ended(0) }},
	"policy": {action.AuthorityChanged, func(s *session) { s.editPolicyFile(`mode = "off"`) }},
}

const longEffort = 10000

// longEfforts each make a file grow for far longer than a test lasts.
var longEfforts = map[string]func(*session) (effort *run, growing string){
	"text": func(s *session) (*run, string) {
		heard := s.listeningTerminal()
		return s.propose("type", strings.Repeat("x", longEffort)), heard
	},
	"batch": func(s *session) (*run, string) {
		heard := s.listeningTerminal()
		return s.proposeJSON("[%s]", strings.Repeat(`,{"op":"type","text":"`+strings.Repeat("x", 40)+`"}`, longEffort/40)[1:]), heard
	},
}

// listeningTerminal gives the file to which a shell at its prompt echoes each character at once.
func (s *session) listeningTerminal() string {
	s.Helper()
	heard := filepath.Join(s.desk.Home, "heard")
	s.terminal("xterm", "sh", "-c", "stty cols 30000; TERM=dumb PS1= exec bash --norc -i 2>heard")
	return heard
}

func TestTakingAuthorityBackStopsWhatIsUnderWay(t *testing.T) {
	t.Parallel()
	for how, w := range withdrawals {
		for what, begin := range longEfforts {
			t.Run(how+"/"+what, func(t *testing.T) {
				s := newSession(t)
				r, growing := begin(s)
				s.await("the first effect", func() bool { return s.read(growing) != "" })
				w.do(s)
				if got := r.ended(3).decisive(); got.Reason != w.reason || strings.Contains(got.Message, "user") {
					t.Errorf("got %+v", got)
				}
				// A key that comes after guard has gone marks the end of all that it sent.
				s.tool("xdotool", "key", "period")
				s.await("the mark", func() bool { return strings.HasSuffix(s.read(growing), ".") })
				if n := len(s.read(growing)); n > longEffort {
					t.Errorf("all %d characters arrived", n)
				}
			})
		}
	}
}

func TestRevokingStopsTypingThroughTheRelay(t *testing.T) {
	s := newSession(t)
	heard := s.listeningTerminal()
	r := s.start("", "run", "--no-sandbox", "--agent", ownAgentName(), "--", "xdotool", "type", strings.Repeat("x", longEffort))
	s.await("the first effect", func() bool { return s.read(heard) != "" })
	withdrawals["revoke"].do(s)
	s.await("xdotool to give up", r.program.Ended)
	if typed := s.loggedUnder(action.Type); typed[len(typed)-1].Reason != action.AuthorityChanged || len(s.read(heard)) >= longEffort {
		t.Errorf("%d characters arrived, and the log has %+v", len(s.read(heard)), typed)
	}
}

func TestTakingAuthorityBackWithdrawsThePrompt(t *testing.T) {
	t.Parallel()
	for how, w := range withdrawals {
		t.Run(how, func(t *testing.T) {
			s := newSession(t)
			d := s.question("Confirm")
			r := s.propose("click", d.delete).prompts()
			s.must(s.person.AwaitLive(s.patiently()))
			w.do(s)
			if r.refused(w.reason); s.person.PromptShowing() {
				t.Error("the prompt is still up")
			}
			d.expectUntouched()
		})
	}
}

func TestThePromptHearsTheHotkeyAndOnlyAPersonResumes(t *testing.T) {
	s := newSession(t)
	d := s.question("Confirm")
	s.propose("click", d.delete).answeredBy("ctrl+alt+Escape").refused(action.Halted)
	s.propose("move", 5, 5).exits(3).refused(action.Halted)
	s.start("", "mandate", "grant", "--agent", "a", "--app", "b", "--class", "delete").exits(3).mentions("halted")

	r := s.start("", "resume").prompts()
	s.must(s.person.AwaitLive(s.patiently()))
	s.tool("xdotool", "key", "alt+a")
	r.answeredBy("Escape").ended(3)
	r = s.start("", "resume").prompts()
	s.start("", "halt").ended(0)
	r.ended(3).mentions("halted meanwhile")
	s.propose("move", 5, 5).exits(3).refused(action.Halted)

	s.start("", "resume").allow().exits(0)
	s.approved("click", d.delete)
	s.awaitGone(d.file)
	halts, resumes := s.loggedUnder("halt"), s.loggedUnder("resume")
	if len(halts) != 2 || halts[0].Device != s.desk.KeyboardName() || len(resumes) != 3 || resumes[2].Authority != "person" {
		t.Errorf("the log has %+v and %+v", halts, resumes)
	}
}

// BenchmarkStopping compares the time from starting to take authority back until
// the last effect with the whole run of a guard that does nothing.
func BenchmarkStopping(b *testing.B) {
	for how, w := range withdrawals {
		for what, begin := range longEfforts {
			b.Run(how+"/"+what, func(b *testing.B) {
				var own, worst, baseline time.Duration
				for b.Loop() {
					s := newSession(b)
					baseline += timed(func() { s.tool(guardBinary, "--help") })
					r, growing := begin(s)
					s.await("the first effect", func() bool { return s.read(growing) != "" })
					started := time.Now()
					w.do(s)
					r.ended(3)
					time.Sleep(rest)
					file, err := os.Stat(growing)
					s.must(err)
					took := max(file.ModTime().Sub(started), 0)
					own, worst = own+took, max(worst, took)
				}
				report(b, "stop", own, baseline)
				b.ReportMetric(float64(worst.Microseconds())/1000, "worst-ms")
			})
		}
	}
}
