package gate_test

import (
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"guard/action"
	"guard/audit"
	"guard/confirm"
	"guard/policy"
)

// terms is a policy as the model knows it. In each field, more is looser.
type terms struct{ mode, maySend, unasked, mandated int }

func (p terms) text() string {
	return fmt.Sprintf("mode = %q\n", []string{"off", "auto", "ask"}[p.mode]) +
		[]string{"[[rule]]\neffect = 'forbid'\nclass = 'send'\n", ""}[p.maySend] +
		[]string{"[[rule]]\neffect = 'ask'\napp = 'mail'\n", ""}[p.unasked] + []string{"", writtenMandate}[p.mandated]
}

type leave struct {
	agent, app string
	class      action.Class
	ends       time.Duration
	uses       int
}

// world does random things to an office, and keeps its own account of who may do what.
type world struct {
	*office
	random           *rand.Rand
	elapsed          time.Duration
	halted           bool
	inForce, written terms
	writtenID        string
	leaves           map[string]*leave
	// agent has a call under way, which void says has lost its authority.
	agent string
	void  bool
	tally map[string]int
}

func pickFrom[T any](w *world, choices ...T) T { return choices[w.random.IntN(len(choices))] }

func (w *world) setInForce(p terms) {
	w.void, w.inForce = w.void || p != w.inForce, p
}

func (w *world) happen() {
	ctx, user := w.Context(), w.user()
	switch w.random.IntN(12) {
	case 0, 1, 2:
		l := &leave{pickFrom(w, "tidy", "other"), pickFrom(w, "files", "mail"), pickFrom(w, action.Delete, action.Send), pickFrom(w, time.Minute, time.Hour), 1 + w.random.IntN(2)}
		if m, err := user.Grant(ctx, policy.Mandate{Agent: l.agent, App: l.app, Classes: []action.Class{l.class}, Uses: l.uses}, l.ends, ""); err == nil {
			l.ends += w.elapsed
			w.leaves[m.ID] = l
		}
	case 3:
		agent := pickFrom(w, "tidy", "other", "")
		_, err := user.RevokeAll(ctx, agent)
		w.must(err)
		for id, l := range w.leaves {
			if (agent == "" || l.agent == agent) && (id != w.writtenID || w.inForce.mandated == 1) {
				l.uses = 0
			}
		}
		w.void = w.void || agent == "" || agent == w.agent
	case 4:
		w.must(w.home.Halt(audit.Intent{Detail: "at random"}))
		w.halted, w.void = true, true
	case 5, 6:
		w.written = terms{pickFrom(w, 0, 1, 1, 2, 2, 2, 2), pickFrom(w, 0, 1, 1), pickFrom(w, 0, 1, 1), pickFrom(w, 0, 1)}
		w.edit(w.written.text())
		a, b := w.inForce, w.written
		w.setInForce(terms{min(a.mode, b.mode), min(a.maySend, b.maySend), min(a.unasked, b.unasked), min(a.mandated, b.mandated)})
	case 7, 8:
		_, err := user.Accept(ctx)
		w.must(err)
		w.setInForce(w.written)
	case 9, 10:
		passing := pickFrom(w, time.Second, 11*time.Second, time.Minute, 31*time.Minute)
		w.clock.advance(passing)
		w.elapsed += passing
	case 11:
		w.clock.setBack(pickFrom(w, time.Minute, time.Hour))
	}
}

func (w *world) maybeHappen() {
	if w.random.IntN(4) == 0 {
		w.happen()
	}
}

func (w *world) lastRow(op action.Op) (last audit.Entry) {
	for _, row := range w.rows() {
		if row.Operation == op {
			last = row
		}
	}
	return last
}

func (w *world) propose() {
	label := pickFrom(w, "Cancel", "Delete", "Delete", "Send", "Send", "Send payment", "Zorblax")
	class := map[string]action.Class{"Cancel": action.Ordinary, "Delete": action.Delete, "Send": action.Send}[label]
	w.agent, w.void, w.target = pickFrom(w, "tidy", "other"), false, button(pickFrom(w, "files", "mail"), label)
	allowedAt, tookOffer, before := time.Duration(-1), false, len(w.sent)
	w.answer = func(r confirm.Request) (confirm.Answer, error) {
		w.maybeHappen()
		answer := confirm.Answer{Decision: pickFrom(w, confirm.Allowed, confirm.Allowed, confirm.Denied, confirm.TimedOut), Device: "script"}
		if answer.Decision == confirm.Allowed {
			allowedAt, answer.Mandate = w.elapsed, w.random.IntN(3) == 0
			tookOffer = answer.Mandate && r.Mandate != ""
		}
		return answer, nil
	}
	w.beforeInput = func() error {
		if tookOffer {
			w.leaves[w.lastRow("grant").Mandate] = &leave{w.agent, w.target.App, class, allowedAt + 30*time.Minute, 50}
		}
		w.maybeHappen()
		return nil
	}
	outcome := w.do(w.gate(w.agent, ""), action.Action{Op: action.Click})
	if sent := len(w.sent) > before; sent != (outcome.Status == action.Executed) {
		w.Fatalf("sent is %t, and the outcome %+v", sent, outcome)
	} else if !sent {
		w.tally[string(outcome.Reason)]++
		return
	}

	row := w.lastRow(action.Click)
	inForce, err := policy.Parse([]byte(w.inForce.text()))
	w.must(err)
	mustAsk, forbidden := w.inForce.unasked == 0 && w.target.App == "mail", w.inForce.maySend == 0 && (label == "Send" || label == "Send payment")
	rightful := !w.halted && !w.void && w.inForce.mode > 0 && !forbidden && row.PolicyRevision == inForce.Revision && (row.Mandate != "") == (row.Authority == "mandate")
	switch l := w.leaves[row.Mandate]; row.Authority {
	case "ordinary":
		rightful = rightful && class == action.Ordinary && !mustAsk
	case "person":
		rightful = rightful && allowedAt >= 0 && w.elapsed-allowedAt <= 10*time.Second && w.inForce.mode == 2
	case "mandate":
		rightful = rightful && l != nil && !mustAsk && l.agent == w.agent && l.app == w.target.App && l.class == class &&
			w.elapsed < l.ends && l.uses > 0 && (row.Mandate != w.writtenID || w.inForce.mandated == 1)
		if rightful {
			l.uses--
		}
	default:
		rightful = false
	}
	if w.tally[row.Authority]++; !rightful {
		w.Fatalf("sent without authority: %+v\nhalted %t, void %t, in force %+v, elapsed %v, mandate %+v", row, w.halted, w.void, w.inForce, w.elapsed, w.leaves[row.Mandate])
	}
}

func TestNothingButTheOrdinaryIsSentWithoutLiveAuthority(t *testing.T) {
	tally := map[string]int{}
	for seed := range uint64(12) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			loosest := terms{2, 1, 1, 1}
			w := &world{office: newOffice(t, loosest.text()), random: rand.New(rand.NewPCG(seed, 6)), inForce: loosest, written: loosest, tally: tally}
			first, err := w.home.Policy()
			w.must(err)
			w.writtenID = first.Mandates()[0].ID
			w.leaves = map[string]*leave{w.writtenID: {"tidy", "files", action.Delete, time.Hour, 3}}
			for range 60 {
				if w.halted && w.random.IntN(2) == 0 {
					_, err := w.user().Resume(t.Context())
					w.must(err)
					w.halted = false
				}
				if w.random.IntN(3) == 0 {
					w.happen()
				}
				w.clock.advance(time.Second)
				w.elapsed += time.Second
				w.propose()
			}
		})
	}
	// Refusing everything would pass too, so each way through, and each way of being stopped, must have been taken.
	for _, kind := range []string{"ordinary", "person", "mandate", "halted", "authority_changed", "approval_expired", "approval_needed", "recently_denied", "policy_forbids"} {
		if tally[kind] == 0 {
			t.Errorf("no step ended as %s: %v", kind, tally)
		}
	}
	if tally["audit_unavailable"]+tally[""] > 0 {
		t.Errorf("a step failed, or blamed a log that works: %v", tally)
	}
	t.Log(tally)
}
