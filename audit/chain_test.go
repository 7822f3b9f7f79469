package audit_test

import (
	"database/sql"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"guard/action"
	"guard/audit"
	"guard/internal/testlog"
)

func mustSucceed(t interface {
	Helper()
	Fatal(...any)
}, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// fixture is a log that is opened anew for each step, as by separate processes.
type fixture struct {
	*testing.T
	path string
}

func newFixture(t *testing.T) fixture { return fixture{t, filepath.Join(t.TempDir(), "audit.db")} }

func (f fixture) with(work func(*audit.Chain) error) {
	f.Helper()
	log, err := audit.OpenChain(f.path)
	mustSucceed(f, err)
	mustSucceed(f, errors.Join(work(log), log.Close()))
}

// act adds two rows for each action.
func (f fixture) act(actions int) {
	f.Helper()
	f.with(func(log *audit.Chain) (err error) {
		for id := int64(0); actions > 0 && err == nil; actions-- {
			if id, err = log.Begin(f.Context(), audit.Intent{}, nil); err == nil {
				err = log.Finish(f.Context(), id, audit.Result{Status: action.Executed})
			}
		}
		return err
	})
}

func (f fixture) tamper(statement string, args ...any) {
	f.Helper()
	db, err := sql.Open("sqlite", f.path+"?_synchronous=OFF")
	mustSucceed(f, err)
	_, err = db.Exec(statement, args...)
	mustSucceed(f, errors.Join(err, db.Close()))
}

// rewrite edits a row and computes every hash again.
func (f fixture) rewrite(seq int64) {
	f.tamper(`UPDATE log SET time = time + 1 WHERE seq = ?`, seq)
	db, err := sql.Open("sqlite", f.path+"?_synchronous=OFF")
	mustSucceed(f, err)
	defer db.Close()
	for r := (audit.Row{}); db.QueryRow(`SELECT seq, action, kind, time, body FROM log WHERE seq > ?`, r.Seq).Scan(&r.Seq, &r.Action, &r.Kind, &r.Micros, &r.Body) == nil; {
		r.Hash = r.HashAfter(r.Hash)
		_, err := db.Exec(`UPDATE log SET hash = ? WHERE seq = ?`, r.Hash, r.Seq)
		mustSucceed(f, err)
	}
}

func (f fixture) verify(given ...audit.Mark) (audit.Proof, error) {
	log, err := audit.OpenChainToRead(f.path)
	mustSucceed(f, err)
	defer log.Close()
	return log.Verify(f.Context(), given, audit.Quietly)
}

func (f fixture) verifies(given ...audit.Mark) audit.Proof {
	f.Helper()
	proof, err := f.verify(given...)
	mustSucceed(f, err)
	return proof
}

func (f fixture) fails(want string, given ...audit.Mark) {
	f.Helper()
	if _, err := f.verify(given...); err == nil || !strings.Contains(err.Error(), want) {
		f.Errorf("got %v, want %q", err, want)
	}
}

func (f fixture) prune(through int64) {
	f.Helper()
	f.with(func(log *audit.Chain) error {
		cut, err := log.CutBefore(f.Context(), time.Now().Add(time.Hour), &audit.Mark{Seq: through})
		mustSucceed(f, err)
		_, err = log.Begin(f.Context(), audit.Intent{Operation: "prune"}, nil)
		return errors.Join(err, log.Prune(f.Context(), cut, audit.Quietly))
	})
}

func TestCheckpointsShowWhatTheChainCannot(t *testing.T) {
	for name, c := range map[string]struct {
		harm func(fixture)
		want string
	}{
		"last row cut":       {func(f fixture) { f.tamper(`DELETE FROM log WHERE seq = 6`) }, "row 6 is missing"},
		"tail cut":           {func(f fixture) { f.tamper(`DELETE FROM log WHERE seq > 2`) }, "row 3 is missing"},
		"tail cut, then use": {func(f fixture) { f.tamper(`DELETE FROM log WHERE seq > 4`); f.act(3) }, "row 6 has another hash"},
		"rewritten":          {func(f fixture) { f.rewrite(3) }, "row 6 has another hash"},
		"rewritten and used": {func(f fixture) { f.rewrite(3); f.act(1) }, "row 6 has another hash"},
		"removed":            {func(f fixture) { mustSucceed(f, os.Remove(f.path)) }, "rows 1 to 6 are missing"},
		"replaced":           {func(f fixture) { mustSucceed(f, os.Remove(f.path)); f.act(4) }, "replaced"},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			f.act(3)
			kept := f.verifies().Head
			c.harm(f)
			f.fails(c.want)
			mustSucceed(t, os.Remove(audit.CheckpointPath(f.path)))
			if proof := f.verifies(); proof.Own.Seq != 0 {
				t.Errorf("got %+v", proof)
			}
			f.fails(c.want, kept)
		})
	}
}

func TestTheCheckpointKeepsUpAndSurvivesAccidents(t *testing.T) {
	f := newFixture(t)
	f.act(1)
	old, path := f.verifies().Head, audit.CheckpointPath(f.path)
	f.act(5)
	for _, leftByACrash := range []string{"", "\x00\x00\x00", old.String()} {
		mustSucceed(t, os.WriteFile(path, []byte(leftByACrash), 0o600))
		f.verifies(old)
		f.act(1)
		if proof := f.verifies(old); proof.Own != proof.Head {
			t.Errorf("after %q: %+v", leftByACrash, proof)
		}
	}
	mustSucceed(t, os.WriteFile(path, []byte("scribble"), 0o600))
	f.act(1)
	f.fails("scribble")
}

func TestTheCheckpointReachesAnOutcomeWhileTheLogStaysOpen(t *testing.T) {
	f := newFixture(t)
	log, err := audit.OpenChain(f.path)
	mustSucceed(t, err)
	defer log.Close()
	id, err := log.Begin(t.Context(), audit.Intent{}, nil)
	mustSucceed(t, errors.Join(err, log.Finish(t.Context(), id, audit.Result{})))
	for deadline := time.Now().Add(time.Minute); f.verifies().Own.Seq != 2; time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("it never did")
		}
	}
}

func TestAPrunedLogIsAsVerifiable(t *testing.T) {
	pruned := func() (f fixture, early, late audit.Mark) {
		f = newFixture(t)
		f.act(1)
		early = f.verifies().Head
		f.act(2)
		late = f.verifies().Head
		f.prune(2)
		f.prune(3)
		f.act(1)
		return f, early, late
	}
	f, early, late := pruned()
	proof := f.verifies(early, late)
	if proof.Pruned != 3 || proof.Outdated != 1 || proof.Given != late || proof.Own != proof.Head || proof.Head.Log != early.Log {
		t.Errorf("got %+v", proof)
	}
	f.fails("none can vouch", early)
	for seq := proof.Pruned + 1; seq <= proof.Head.Seq; seq++ {
		f, _, _ := pruned()
		f.tamper(`UPDATE log SET time = 0 WHERE seq = ?`, seq)
		f.fails(fmt.Sprintf("row %d ", seq))
	}
	f.tamper(`DELETE FROM log WHERE seq = 4`)
	f.fails("row 4 is missing")
	f.tamper(`UPDATE log SET body = json_set(body, '$.seq', 4) WHERE kind = 'prune' AND action = 3`)
	f.fails("row 10 (action 3) does not match")
}

func TestAPruneRowCannotNameTheLogWithAnyText(t *testing.T) {
	f := newFixture(t)
	f.act(2)
	f.prune(2)
	mustSucceed(t, os.Remove(audit.CheckpointPath(f.path)))
	db, err := sql.Open("sqlite", f.path)
	mustSucceed(t, err)
	defer db.Close()
	var r audit.Row
	var previous []byte
	mustSucceed(t, db.QueryRow(`SELECT seq, action, kind, time, json_set(body, '$.log', char(27) || '[2J'), (SELECT hash FROM log WHERE seq = 5) FROM log WHERE seq = 6`).
		Scan(&r.Seq, &r.Action, &r.Kind, &r.Micros, &r.Body, &previous))
	f.tamper(`UPDATE log SET body = ?, hash = ? WHERE seq = 6`, string(r.Body), r.HashAfter(previous))
	f.fails("row 6 cannot be read")
}

func TestALongPruneCanStopOrShareTheLogBetweenItsWrites(t *testing.T) {
	audit.PruneInBatchesOf(t, 3)
	f := newFixture(t)
	f.act(5)
	var pruned []int64
	f.with(func(log *audit.Chain) error {
		cut, err := log.CutBefore(t.Context(), time.Now().Add(time.Hour), nil)
		f.act(1)
		return errors.Join(err, log.Prune(t.Context(), cut, func(string, int64, int64) {
			f.act(1)
			pruned = append(pruned, f.verifies().Pruned)
		}))
	})
	if proof := f.verifies(); !slices.Equal(pruned, []int64{0, 3, 6, 9}) || proof.Pruned != 10 || proof.Actions != 5 {
		t.Errorf("pruned %v, and then %+v", pruned, proof)
	}
}

func TestAnActionOutlivesThePruneOfItsIntent(t *testing.T) {
	f := newFixture(t)
	f.with(func(log *audit.Chain) error {
		id, err := log.Begin(t.Context(), audit.Intent{}, nil)
		f.prune(1)
		mustSucceed(t, errors.Join(err, log.Finish(t.Context(), id, audit.Result{Status: action.Executed})))
		if id, err = log.Begin(t.Context(), audit.Intent{}, nil); id != 3 {
			t.Errorf("the next action is %d", id)
		}
		return err
	})
	f.verifies()
}

func TestSelectAgreesWithLookingAtEveryAction(t *testing.T) {
	if flag.Lookup("rapid.seed").Value.String() == "0" {
		mustSucceed(t, flag.Set("rapid.seed", "1"))
	}
	audit.ScanInBatchesOf(t, 520)
	all := slices.Collect(testlog.Busy(1100, time.Now()))
	all[700].Time, all[20].Time = all[20].Time, all[700].Time // the clock was set
	current, old := newFixture(t), newFixture(t)
	mustSucceed(t, errors.Join(testlog.Write(current.path, slices.Values(all)), testlog.Write(old.path, slices.Values(all))))
	old.tamper(`DROP INDEX log_intents; DROP INDEX log_outcomes; PRAGMA user_version = 1`)
	rapid.Check(t, func(t *rapid.T) {
		moment := rapid.SampledFrom([]time.Time{{}, {}, {}, all[20].Time, all[650].Time, all[700].Time})
		f := audit.Filter{
			Since: moment.Draw(t, "since"), Until: moment.Draw(t, "until"), Limit: rapid.SampledFrom([]int{0, 0, 1, 7, 500, 600}).Draw(t, "limit"),
			Agents: some(t, "tidy", "clerk", "nobody"), Runs: some(t, all[0].Run, all[900].Run), Apps: some(t, "thunar", "chromium"),
			Classes: some(t, action.Send, action.Ordinary, action.Delete), Statuses: some(t, action.Failed, action.Executed, action.Refused),
			Reasons: some(t, action.UserDenied, action.Halted), Deliveries: some(t, action.DeliveryUncertain, action.DeliveredUnverified),
		}
		var want, got []int64
		for _, e := range all {
			if e.Status == "" {
				e.Status, e.Delivery = action.Failed, action.DeliveryUncertain
			}
			if !e.Time.Before(f.Since) && (f.Until.IsZero() || e.Time.Before(f.Until)) && admits(f.Agents, e.Agent) && admits(f.Runs, e.Run) && admits(f.Apps, e.App) &&
				admits(f.Classes, e.Classes...) && admits(f.Statuses, e.Status) && admits(f.Reasons, e.Reason) && admits(f.Deliveries, e.Delivery) {
				want = append(want, e.ID)
			}
		}
		if f.Limit > 0 {
			want = want[max(len(want)-f.Limit, 0):]
		}
		log, err := audit.OpenChainToRead(rapid.SampledFrom([]string{current.path, old.path}).Draw(t, "file"))
		mustSucceed(t, err)
		defer log.Close()
		mustSucceed(t, log.Select(t.Context(), f, audit.Quietly, func(a audit.Action) error { got = append(got, a.ID); return nil }))
		if !slices.Equal(got, want) {
			t.Fatalf("got %v, want %v", got, want)
		}
	})
}

func some[Value comparable](t *rapid.T, values ...Value) []Value {
	if rapid.SampledFrom([]bool{true, true, true, false}).Draw(t, "unset") {
		return nil
	}
	return rapid.SliceOfN(rapid.SampledFrom(values), 1, 2).Draw(t, "values")
}

func admits[Value comparable](wanted []Value, has ...Value) bool {
	return len(wanted) == 0 || slices.ContainsFunc(has, func(v Value) bool { return slices.Contains(wanted, v) })
}

func FuzzParseMark(f *testing.F) {
	f.Add("\ufeff" + strings.Repeat("A", 16) + ":12:" + strings.Repeat("0", 64) + "\r\n")
	f.Add("a:-1:")
	f.Fuzz(func(t *testing.T, text string) {
		mark, err := audit.ParseMark(text)
		if again, _ := audit.ParseMark(mark.String()); again != mark || mark.Seq < 0 || err != nil && mark.Seq != 0 {
			t.Errorf("%q gave %+v, then %+v", text, mark, again)
		}
	})
}
