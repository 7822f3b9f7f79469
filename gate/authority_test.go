package gate_test

import (
	"context"
	"errors"
	"fmt"
	"image"
	"os"
	"strings"
	"testing"
	"time"

	"guard/action"
	"guard/audit"
	"guard/confirm"
	"guard/gate"
	"guard/internal/authority"
	"guard/screenstate"
)

const (
	auto = "mode = 'auto'\n"
	// writtenMandate lasts an hour from morning.
	writtenMandate = "[[mandate]]\nagent = 'tidy'\napp = 'files'\nclass = 'delete'\nuses = 3\nexpires = 2030-01-01T10:00:00Z\n"
)

func TestAMandateEndsOnTimeWhateverTheClockSays(t *testing.T) {
	for name, pass := range map[string]func(*office){
		"to the second": func(o *office) {
			o.clock.advance(time.Hour - time.Second)
			o.expect("the second before", o.click("Delete"), "")
			o.clock.advance(time.Second)
		},
		"set back": func(o *office) { o.clock.advance(time.Hour); o.clock.setBack(time.Hour) },
		"set back and used": func(o *office) {
			o.clock.setBack(24 * time.Hour)
			o.clock.advance(59 * time.Minute)
			o.expect("with a minute left", o.click("Delete"), "")
			o.clock.advance(time.Minute)
		},
		"set forward, then back": func(o *office) {
			o.clock.setBack(-2 * time.Hour)
			o.click("Delete")
			o.clock.setBack(2 * time.Hour)
		},
		"switched off":               func(o *office) { o.clock.advance(time.Hour); o.clock.reboot() },
		"switched off, and set back": func(o *office) { o.clock.advance(time.Hour); o.clock.reboot(); o.clock.setBack(2 * time.Hour) },
		"between the judging and sending": func(o *office) {
			o.beforeInput = func() error { o.clock.advance(time.Hour); return nil }
			o.expect("at the last moment", o.click("Delete"), action.ApprovalExpired)
		},
	} {
		for source, text := range map[string]string{"granted": auto, "written": auto + writtenMandate} {
			t.Run(name+"/"+source, func(t *testing.T) {
				o := newOffice(t, text)
				if source == "granted" {
					o.grant(3, time.Hour)
				}
				o.expect("at first", o.click("Delete"), "")
				pass(o)
				o.expect("at last", o.click("Delete"), action.ApprovalNeeded)
			})
		}
	}
}

func TestOnlyAWrittenMandateOutlastsAReboot(t *testing.T) {
	o := newOffice(t, auto+writtenMandate)
	granted := o.grant(9, time.Minute)
	o.clock.reboot()
	if got := o.click("Delete"); got.Status != action.Executed || strings.Contains(got.Message, granted) {
		t.Errorf("got %+v", got)
	}
}

func TestAMandateKeepsTheFullRecheckAndLosesNoUseToIt(t *testing.T) {
	o := newOffice(t, auto)
	o.grant(1, time.Hour)
	o.beforeInput = func() error { return &screenstate.Change{Reason: action.ScreenChanged, What: "moved"} }
	o.expect("on a changed screen", o.click("Delete"), action.ScreenChanged)
	o.beforeInput = func() error { return nil }
	o.expect("the one use", o.click("Delete"), "")
	o.expect("one too many", o.click("Delete"), action.ApprovalNeeded)
	if len(o.sent) != 1 || !o.sent[0] {
		t.Errorf("the rechecks were %v", o.sent)
	}
}

func TestRulesAndModesWinOverAMandate(t *testing.T) {
	for text, want := range map[string]action.Reason{
		"[[rule]]\neffect = 'forbid'\nlabel = 'Delete'": action.PolicyForbids, "[[rule]]\neffect = 'ask'\napp = 'files'": action.PromptTimeout,
		auto + "[[rule]]\neffect = 'ask'\nclass = 'delete'": action.ApprovalNeeded, "mode = 'off'": action.ModeOff, "mode = 'observe'": "",
	} {
		o := newOffice(t, text)
		o.grant(1, time.Hour)
		if got := o.click("Delete"); got.Reason != want || len(o.sent) > 0 || len(o.asked) > 0 && o.asked[0].Mandate != "" {
			t.Errorf("%q: got %+v after %+v", text, got, o.asked)
		}
	}
}

func TestEditingAWrittenMandateRenewsNothing(t *testing.T) {
	o := newOffice(t, auto+writtenMandate)
	o.expect("the first use", o.click("Delete"), "")
	o.edit(auto + strings.Replace(writtenMandate, "3", "2", 1))
	o.expect("the second use", o.click("Delete"), "")
	o.expect("after narrowing", o.click("Delete"), action.ApprovalNeeded)

	o = newOffice(t, auto+writtenMandate)
	_, err := o.user().RevokeAll(t.Context(), "")
	o.must(err)
	o.edit(auto)
	o.edit(auto + writtenMandate)
	_, err = o.user().Accept(t.Context())
	o.must(err)
	o.expect("after revoking", o.click("Delete"), action.ApprovalNeeded)
}

func TestARestoredOrDeletedPolicyLoosensNothing(t *testing.T) {
	o := newOffice(t, "")
	o.edit("[[rule]]\neffect = 'forbid'\nclass = 'send'")
	o.edit("")
	o.expect("restored", o.click("Send"), action.PolicyForbids)
	o.must(os.Remove(o.home.Paths.Policy))
	o.expect("deleted", o.click("Send"), action.PolicyForbids)
	if o.click("Delete"); !strings.Contains(o.asked[0].Notice, "guard policy accept") {
		t.Errorf("the prompt's notice is %q", o.asked[0].Notice)
	}
	_, err := o.user().Accept(t.Context())
	o.must(err)
	o.expect("accepted", o.click("Send"), action.PromptTimeout)
}

func TestALargeEditIsAcceptedOnlyOnceEveryPartIsAllowed(t *testing.T) {
	var rules string
	for n := range 60 {
		rules += fmt.Sprintf("[[rule]]\neffect = 'forbid'\napp = 'app%d'\n", n)
	}
	o := newOffice(t, rules)
	o.edit("")
	user := o.home.Gate(nil, o, gate.Caller{Origin: gate.FromUser})
	for _, last := range []confirm.Decision{confirm.Denied, confirm.Allowed} {
		var shown []string
		o.answer = func(r confirm.Request) (confirm.Answer, error) {
			if shown = append(shown, r.Details...); strings.Contains(r.Operation, "3 of 3") {
				return says(last)(r)
			}
			return says(confirm.Allowed)(r)
		}
		_, refusal := user.Accept(t.Context())
		p, err := o.home.Authority.Policies(t.Context())
		if o.must(err); len(shown) != 60 || p.Waiting() != (last == confirm.Denied) || p.Waiting() != (refusal != nil) {
			t.Errorf("after %d changes and the answer %d, waiting is %t: %v", len(shown), last, p.Waiting(), refusal)
		}
	}
}

func TestARevocationCannotFallBetweenTwoLinesOfAStream(t *testing.T) {
	o := newOffice(t, "")
	revoke := func(agent string) {
		_, err := o.user().RevokeAll(t.Context(), agent)
		o.must(err)
	}
	o.click("Cancel")
	revoke("another")
	o.expect("after another's", o.click("Cancel"), "")
	revoke("tidy")
	o.expect("at once", o.click("Cancel"), action.AuthorityChanged)
	o.expect("once told", o.click("Cancel"), "")
	revoke("tidy")
	o.clock.advance(time.Second)
	o.expect("after a pause", o.click("Cancel"), "")
}

func TestAuthorityTakenBackInAPauseEndsTheBatch(t *testing.T) {
	for reason, takeBack := range map[action.Reason]func(*office) error{
		action.AuthorityChanged: func(o *office) error { _, err := o.user().RevokeAll(o.Context(), "tidy"); return err },
		action.Halted: func(o *office) error {
			o.must(o.home.Halt(audit.Intent{Detail: "by a test"}))
			_, err := o.user().Resume(o.Context())
			return err
		},
	} {
		o := newOffice(t, "")
		o.target = button("files", "Cancel")
		stepOfBatch := func(age time.Duration) action.Outcome {
			outcomes, _ := o.gateFor(gate.Caller{Agent: "tidy", Execute: true, BatchBegan: time.Now().Add(-age)}).Do(t.Context(), action.Action{Op: action.Click})
			return outcomes[0]
		}
		o.expect("the first step", stepOfBatch(time.Second), "")
		o.must(takeBack(o))
		o.clock.advance(time.Hour)
		o.expect("after the pause", stepOfBatch(2*time.Hour), reason)
		o.expect("and again", stepOfBatch(2*time.Hour), reason)
		o.expect("a later batch", stepOfBatch(time.Minute), "")
	}
}

func TestAPromptFromAnOldRevisionGrantsNothing(t *testing.T) {
	o := newOffice(t, "")
	o.answer = func(confirm.Request) (confirm.Answer, error) {
		o.edit("approval_ttl = '9s'")
		return confirm.Answer{Decision: confirm.Allowed, Mandate: true}, nil
	}
	o.expect("the step", o.click("Delete"), action.AuthorityChanged)
	if all, err := o.home.Authority.Mandates(t.Context()); err != nil || len(all) > 0 {
		t.Errorf("got %+v, %v", all, err)
	}
}

func TestACommandFromMCPAlwaysAsks(t *testing.T) {
	const text = "ls  secret\u202e"
	run := func(o *office, origin string) action.Outcome {
		o.target = action.Target{App: "ls", Window: "/", CommandDigest: "abc", Installed: true}
		return o.do(o.gate("tidy", origin), action.Action{Op: action.Shell, Text: text})
	}
	const covered = "[[mandate]]\nagent = 'tidy'\ncommand_digest = 'abc'\nexpires = 2031-01-01T00:00:00Z"
	o := newOffice(t, covered)
	o.expect("from a hook", run(o, "hook"), "")
	o.expect("from MCP", run(o, "mcp"), action.PromptTimeout)
	if len(o.asked) != 1 || o.asked[0].Command != text || o.asked[0].Mandate != "" {
		t.Errorf("asked %+v", o.asked)
	}
	if rows := o.rows(); len(rows) != 2 || rows[1].Origin != "mcp" || rows[1].App != "ls" || rows[1].Detail != "abc" || strings.Contains(fmt.Sprint(rows), "secret") {
		t.Errorf("the log has %+v", rows)
	}
	o = newOffice(t, auto+"log_shell_arguments = true\n"+covered)
	o.expect("in auto", run(o, "mcp"), action.ApprovalNeeded)
	if got := o.rows()[0].Object; got != "ls secret‹U+202E›" {
		t.Errorf("the log has %q", got)
	}
	if err := o.gate("", "").Check(action.Action{Op: action.Shell, Text: "ls " + strings.Repeat("\u200b", 1000)}); !errors.Is(err, action.ErrInvalid) {
		t.Errorf("a command too long to show gave %v", err)
	}
}

func TestADenialHoldsForThatActionAndForAWhile(t *testing.T) {
	o := newOffice(t, "")
	o.answer = says(confirm.Denied)
	o.expect("at first", o.click("Delete"), action.UserDenied)
	o.expect("another target", o.click("Erase"), action.UserDenied)
	o.clock.advance(authority.DenialWindow - time.Second)
	o.clock.setBack(-time.Hour)
	o.target = button("files", "Delete")
	again := action.Action{Op: action.Click, At: image.Pt(3, 3), Claim: action.Claim{Warning: "new"}}
	o.expect("by another agent, with another claim", o.do(o.gate("other", ""), again), action.RecentlyDenied)
	o.expect("far off on an unmeasured target", o.do(o.gate("tidy", ""), action.Action{Op: action.Click, At: image.Pt(300, 3)}), action.UserDenied)
	o.clock.advance(time.Second)
	o.expect("later", o.click("Delete"), action.UserDenied)
	o.grant(1, time.Hour)
	o.expect("after a change of mind", o.click("Delete"), "")

	o.target = action.Target{App: "xterm", Control: action.Control{Role: "terminal"}}
	for _, c := range []struct {
		text string
		want action.Reason
	}{{"rm a\n", action.UserDenied}, {"rm a\n", action.RecentlyDenied}, {"\n", action.RecentlyDenied}, {"ls\n", action.UserDenied}} {
		o.expect(c.text, o.do(o.gate("tidy", ""), action.Action{Op: action.Type, Text: c.text}), c.want)
	}
}

func TestOnlyUnapprovedPromptsCountTowardsTheLimit(t *testing.T) {
	o := newOffice(t, "")
	o.answer = says(confirm.Allowed)
	for range 2 * authority.MaxUnapproved {
		o.expect("allowed", o.click("Delete"), "")
	}
	o.answer = says(confirm.TimedOut)
	for range authority.MaxUnapproved {
		o.expect("ignored", o.click("Delete"), action.PromptTimeout)
	}
	o.expect("one more", o.click("Send"), action.RateLimited)
	o.expect("the ordinary", o.click("Cancel"), "")
	o.clock.advance(authority.RateWindow)
	o.expect("later", o.click("Send"), action.PromptTimeout)
}

func TestEachReasonsMessageIsTrue(t *testing.T) {
	whileAsking := func(event func(*office), answer confirm.Answer, err error) func(*office) {
		return func(o *office) {
			o.answer = func(confirm.Request) (confirm.Answer, error) { event(o); return answer, err }
		}
	}
	nothing, allowed := func(*office) {}, confirm.Answer{Decision: confirm.Allowed}
	halt := func(o *office) { o.must(o.home.Halt(audit.Intent{Detail: "by a test"})) }
	revoke := func(o *office) { _, _ = o.user().RevokeAll(o.Context(), "") }
	changed := func(reason action.Reason) func(*office) {
		return func(o *office) {
			o.answer, o.beforeInput = says(confirm.Allowed), func() error { return &screenstate.Change{Reason: reason, What: "it moved"} }
		}
	}
	for _, c := range []struct {
		reason  action.Reason
		says    string
		arrange func(*office)
	}{
		{action.UserDenied, "the user denied it", whileAsking(nothing, confirm.Answer{Decision: confirm.Denied}, nil)},
		{action.UserDenied, "the user denied it", whileAsking(nothing, confirm.Answer{Decision: confirm.Denied, Stop: true}, nil)},
		{action.PromptTimeout, "nobody answered", nothing},
		{action.NoPrompter, "could not be shown: no screen", whileAsking(nothing, confirm.Answer{Decision: confirm.Denied}, errors.New("no screen"))},
		{action.ApprovalNeeded, "nobody is asked", func(o *office) { o.edit(auto) }},
		{action.PolicyForbids, "a policy rule forbids", func(o *office) { o.edit("[[rule]]\neffect = 'forbid'\napp = 'files'") }},
		{action.ModeOff, "mode is off", func(o *office) { o.edit("mode = 'off'") }},
		{action.Halted, "is halted", halt},
		{action.Halted, "is halted", whileAsking(halt, allowed, nil)},
		{action.Halted, "halted from the prompt", whileAsking(nothing, confirm.Answer{Decision: confirm.Denied, Halt: true}, nil)},
		{action.Halted, "halted", whileAsking(func(o *office) { halt(o); _, _ = o.user().Resume(context.Background()) }, allowed, nil)},
		{action.AuthorityChanged, "was revoked", whileAsking(revoke, allowed, nil)},
		{action.AuthorityChanged, "the policy changed", whileAsking(func(o *office) { o.edit(auto) }, allowed, nil)},
		{action.AuthorityChanged, "the policy", whileAsking(func(o *office) { o.edit("broken") }, allowed, nil)},
		{action.WindowChanged, "it moved", changed(action.WindowChanged)},
		{action.TargetChanged, "it moved", changed(action.TargetChanged)},
		{action.ScreenChanged, "it moved", changed(action.ScreenChanged)},
		{action.ApprovalExpired, "the approval expired", func(o *office) {
			o.answer, o.beforeInput = says(confirm.Allowed), func() error { o.clock.advance(11 * time.Second); return nil }
		}},
		{action.RecentlyDenied, "3 s ago, so nobody was asked again", func(o *office) {
			o.answer = says(confirm.Denied)
			o.click("Delete")
			o.clock.advance(3 * time.Second)
		}},
		{action.RateLimited, "10 prompts in the last minute", func(o *office) {
			for range authority.MaxUnapproved {
				o.click("Delete")
			}
		}},
		{action.AuditUnavailable, "was moved or removed", func(o *office) { o.must(os.Remove(o.home.Paths.Database)) }},
	} {
		o := newOffice(t, "")
		c.arrange(o)
		o.target = button("files", "Delete")
		outcomes, err := o.gate("tidy", "").Do(t.Context(), action.Action{Op: action.Click}, action.Action{Op: action.Click})
		got, next := outcomes[0], outcomes[1]
		if got.Reason != c.reason || !strings.Contains(got.Message, c.says) || len(o.sent) > 0 || next.Reason != action.Skipped {
			t.Errorf("want %s, saying %q; got %+v", c.reason, c.says, outcomes)
		}
		if strings.Contains(got.Message+next.Message, "the user") != (c.reason == action.UserDenied) || !strings.Contains(err.Error(), got.Message) {
			t.Errorf("%s says %q, and the error %q", c.reason, got.Message, err)
		}
	}
}

// BenchmarkAuthority compares an ordinary step with the two rows of the log that it cannot do without.
func BenchmarkAuthority(b *testing.B) {
	o := newOffice(b, "")
	o.target = button("files", "Cancel")
	g := o.gate("tidy", "")
	var whole, rows time.Duration
	for b.Loop() {
		started := time.Now()
		o.expect("the step", o.do(g, action.Action{Op: action.Click}), "")
		whole, started = whole+time.Since(started), time.Now()
		id, err := o.home.Log.Begin(b.Context(), audit.Intent{})
		o.must(errors.Join(err, o.home.Log.Finish(b.Context(), id, audit.Result{})))
		rows += time.Since(started)
	}
	b.ReportMetric(float64((whole-rows).Microseconds())/float64(b.N), "extra-µs")
	b.ReportMetric(whole.Seconds()/rows.Seconds(), "ratio")
}
