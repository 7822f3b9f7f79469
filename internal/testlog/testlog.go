// Package testlog writes audit logs with chosen times, and quickly, for tests and benchmarks.
package testlog

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"math/rand/v2"
	"time"

	"guard/action"
	"guard/audit"
	"guard/internal/store"
)

// Write makes a log of the entries, numbered from 1 and with their text as it
// is. An entry with no Status gets no outcome. It writes no checkpoint.
func Write(path string, entries iter.Seq[audit.Entry]) error {
	db, err := store.Open(path)
	if err != nil {
		return err
	}
	err = db.WriteUnsynced(context.Background(), func(tx *sql.Tx) error { return insert(tx, entries) })
	return errors.Join(err, db.Close())
}

func insert(tx *sql.Tx, entries iter.Seq[audit.Entry]) error {
	statement, err := tx.Prepare(`INSERT INTO log VALUES (?, ?, ?, ?, ?, ?)`)
	if err != nil {
		return err
	}
	defer statement.Close()
	var row audit.Row
	add := func(kind audit.Kind, body any) (err error) {
		if row.Body, err = json.Marshal(body); err != nil {
			return err
		}
		row.Seq, row.Kind = row.Seq+1, kind
		row.Hash = row.HashAfter(row.Hash)
		_, err = statement.Exec(row.Seq, row.Action, string(kind), row.Micros, string(row.Body), row.Hash)
		return err
	}
	for e := range entries {
		row.Action, row.Micros = row.Action+1, e.Time.UnixMicro()
		if e.Classes == nil {
			e.Classes = []action.Class{}
		}
		if err = add(audit.IntentRow, e.Intent); err == nil && e.Status != "" {
			err = add(audit.OutcomeRow, e.Result)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// Pace is the time between the actions of Busy.
const Pace = 10 * time.Second

// Busy is a made-up, seeded history that ends at end, in runs of 200 actions.
// One action in twenty is destructive, and one in a hundred has no outcome.
func Busy(actions int, end time.Time) iter.Seq[audit.Entry] {
	return func(yield func(audit.Entry) bool) {
		random := rand.New(rand.NewPCG(7, 7))
		for i := range actions {
			app := []string{"thunar", "chromium", "mousepad", "libreoffice"}[i/20%4]
			e := audit.Entry{ID: int64(i + 1), Count: 1, Time: end.Add(-Pace * time.Duration(actions-i)).Truncate(time.Microsecond).UTC()}
			e.Intent = audit.Intent{
				Agent: []string{"tidy", "mailer", "clerk"}[i/200%3], Origin: "agent", Run: fmt.Sprintf("RUN%09d", i/200), Sandbox: "on",
				Operation: action.Click, Detail: fmt.Sprintf("at %d,%d", random.IntN(1920), random.IntN(1080)), App: app, Window: fmt.Sprintf("Document %d - %s", i/20, app),
				Target: action.Label{Role: "push button", Name: "Next"}, Classes: []action.Class{action.Ordinary}, Why: "the control says “Next”",
				Confidence: new(0.9), Authority: "ordinary", PolicyRevision: "5f0c1e7a9b3d2c48",
			}
			e.Result = audit.Result{Status: action.Executed, Delivery: action.DeliveredUnverified, Message: "sent: " + e.Why}
			switch roll := random.IntN(100); {
			case roll < 5:
				endanger(&e, random)
			case roll == 5:
				e.Result = audit.Result{}
			}
			if !yield(e) {
				return
			}
		}
	}
}

func endanger(e *audit.Entry, random *rand.Rand) {
	kind := random.IntN(3)
	e.Target.Name = []string{"Delete", "Send", "Send payment"}[kind]
	e.Classes = [][]action.Class{{action.Delete}, {action.Send}, {action.Purchase, action.Send}}[kind]
	e.Why, e.Object, e.ClaimedHarmless = "the control says “"+e.Target.Name+"”", fmt.Sprintf("invoice-%d.pdf", e.ID), random.IntN(4) == 0
	e.Authority, e.User, e.Device, e.Message = "person", "owner", "USB keyboard", "the user allowed it"
	e.ScreenHash, e.WindowDigest = fmt.Sprintf("%016x", random.Uint64()), fmt.Sprintf("%064x", random.Uint64())
	if random.IntN(3) == 0 {
		e.Authority = ""
		e.Result = audit.Result{Status: action.Refused, Reason: action.UserDenied, Delivery: action.NotDelivered, Message: "the user denied it"}
	}
}
