package audit

import (
	"context"
	"crypto/sha256"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"strings"
	"time"
	"unicode"

	"guard/action"
)

// Various is the operation of an entry that counts refusals of which there were too many to tell apart.
const Various action.Op = "various"

// Refusals with one reason and class get this many entries at a time: first in full, and then by agent alone.
const (
	roomInFull  = 100
	roomByAgent = 10
)

// costsNothing is true of an action that was stopped with nobody asked, which an agent can repeat as fast as it likes.
func costsNothing(i Intent, r Result) bool {
	asked := i.Device != "" || i.Authority == "person" || r.Reason == action.UserDenied || r.Reason == action.PromptTimeout
	return !asked && r.Delivery == action.NotDelivered && (r.Status == action.Refused || r.Status == action.Failed)
}

// formsOf gives the ways to record such an action, fullest first. Each family has
// its own room, so that a flood of one kind cannot hide an attempt of another.
func formsOf(i Intent, r Result) (family string, forms []Form) {
	class := gravest(i.Classes)
	family = fmt.Sprintf("%s %s %s %t", r.Status, r.Reason, class, i.ClaimedHarmless)

	anyone := Intent{Operation: Various, Classes: []action.Class{}, ClaimedHarmless: i.ClaimedHarmless}
	if class != "" {
		anyone.Classes = []action.Class{class}
	}
	agent := anyone
	agent.Agent, agent.Origin, agent.Sandbox = i.Agent, i.Origin, i.Sandbox
	rest := r
	rest.Message = "there were too many different attempts to record each"
	return family, []Form{
		{Likeness: likeness(i, r), Room: roomInFull, Intent: i, Outcome: r},
		{Likeness: likeness(agent, rest), Room: roomInFull + roomByAgent, Intent: agent, Outcome: rest},
		{Likeness: likeness(anyone, rest), Room: math.MaxInt, Intent: anyone, Outcome: rest},
	}
}

// likeness leaves out what can vary while guard's finding stays the same. Of the
// details it keeps only those that say what was judged: a shortcut, and a command's digest.
func likeness(i Intent, r Result) []byte {
	i.Run, i.Confidence, i.ScreenHash, i.WindowDigest = "", nil, "", ""
	if judged := len(i.Classes) > 0; i.Origin != "user" && (!judged || i.Operation != action.Key && i.Operation != action.Shell) {
		i.Detail = ""
	}
	encoded, _ := json.Marshal(i) // only a confidence could fail
	// A message may say how many seconds ago, or at which point.
	words := strings.FieldsFunc(r.Message, unicode.IsDigit)
	sum := sha256.Sum256(append(encoded, strings.Join(words, "")...))
	return sum[:]
}

// countingTime is how long an action takes in its repeats.
var countingTime = time.Minute

// Tally says how often an action came, itself included, and when it last did. It is the body of a repeat row.
type Tally struct {
	Count int64     `json:"count"`
	Last  time.Time `json:"last,omitzero"`
}

// Form is one way to record an action that may be a repeat.
type Form struct {
	// Likeness is the same for actions that may share rows.
	Likeness []byte
	// Room is how many actions of the family may be counting when this form begins another.
	Room            int
	Intent, Outcome any
}

// Repeat records an action that has ended, in the first of its forms that is either like an action
// that is still counting, or has room. It returns that action's number, and waits for the disk as Finish does.
//
// A row never changes, so a count grows in the table open_count. It becomes a row
// of the chain at the first write after countingTime, and before any action from Begin.
func (l *Chain) Repeat(ctx context.Context, family string, forms ...Form) (id int64, err error) {
	head, err := l.extend(ctx, l.db.WriteUnsynced, func(c *chainEnd) error {
		if err := c.closeCounts(ctx, countingTime); err != nil {
			return err
		}
		now, counting := time.Now().UnixMicro(), 0
		if err := c.tx.QueryRowContext(ctx, `SELECT count(*) FROM open_count WHERE family = ?`, family).Scan(&counting); err != nil {
			return err
		}
		for _, form := range forms {
			err := c.tx.QueryRowContext(ctx, `UPDATE open_count SET count = count + 1, last = ?
				WHERE family = ? AND likeness = ? RETURNING action`, now, family, form.Likeness).Scan(&id)
			if !errors.Is(err, sql.ErrNoRows) {
				return err
			}
			if counting >= form.Room {
				continue
			}
			if id, err = c.begin(ctx, form.Intent, form.Outcome); err != nil {
				return err
			}
			_, err = c.tx.ExecContext(ctx, `INSERT OR REPLACE INTO open_count VALUES (?1, ?2, ?3, 1, ?4, ?4)`,
				id, family, form.Likeness, now)
			return err
		}
		return errors.New("no form of the action has room")
	})
	if err != nil {
		return 0, err
	}
	l.settleSoon(head)
	return id, nil
}

// closeCounts ends the counts that began at least age ago or, by a clock that was since set back, later than now.
func (c *chainEnd) closeCounts(ctx context.Context, age time.Duration) error {
	const due = ` FROM open_count WHERE first NOT BETWEEN ? AND ?`
	now := time.Now()
	span := []any{now.Add(-age).UnixMicro() + 1, now.UnixMicro()}
	closing, err := readCounts(ctx, c.tx, `SELECT action, count, last`+due+` ORDER BY action`, span...)
	if err != nil || len(closing) == 0 {
		return err
	}
	for _, a := range closing {
		if a.Count == 1 {
			continue
		}
		if err := c.add(ctx, a.ID, RepeatRow, a.Tally); err != nil {
			return err
		}
	}
	_, err = c.tx.ExecContext(ctx, `DELETE`+due, span...)
	return err
}

// readCounts gives actions that have only their ID and Tally.
func readCounts(ctx context.Context, tx *sql.Tx, query string, args ...any) (counts []Action, err error) {
	err = each(ctx, tx, query, args, func(rows *sql.Rows) error {
		var a Action
		var last int64
		err := rows.Scan(&a.ID, &a.Count, &last)
		a.Last = moment(last)
		counts = append(counts, a)
		return err
	})
	return counts, err
}

// openCounts gives the repeats that are not in the chain yet.
func (l *Chain) openCounts(ctx context.Context, tx *sql.Tx) ([]Action, error) {
	if l.db.Version() < 3 {
		return nil, nil
	}
	return readCounts(ctx, tx, `SELECT action, count, last FROM open_count WHERE count > 1 ORDER BY action`)
}

// Counting calls visit for each action that has repeats which are not in the chain yet.
func (l *Chain) Counting(ctx context.Context, visit func(Action) error) error {
	var ids []int64
	err := l.read(ctx, func(tx *sql.Tx) error {
		open, err := l.openCounts(ctx, tx)
		ids = nil
		for _, a := range open {
			ids = append(ids, a.ID)
		}
		return err
	})
	if err != nil {
		return err
	}
	return l.Fetch(ctx, ids, visit)
}

// count gives each action its Tally. The chain's word comes before the table's.
func (l *Chain) count(ctx context.Context, tx *sql.Tx, actions []Action) error {
	open, err := l.openCounts(ctx, tx)
	if err != nil {
		return err
	}
	tallies := map[int64]Tally{}
	for _, a := range open {
		tallies[a.ID] = a.Tally
	}
	first, last := int64(math.MaxInt64), int64(0)
	for _, a := range actions {
		first, last = min(first, a.ID), max(last, a.ID)
	}
	const query = selectRows + `WHERE kind = 'repeat' AND action BETWEEN ? AND ?`
	err = each(ctx, tx, query, []any{first, last}, func(rows *sql.Rows) (err error) {
		var r Row
		if err = rows.Scan(r.columns()...); err == nil {
			tallies[r.Action], err = r.tally()
		}
		return err
	})
	for i, a := range actions {
		actions[i].Tally = tallies[a.ID]
		actions[i].Count = max(actions[i].Count, 1)
	}
	return err
}

func (r Row) tally() (t Tally, err error) {
	if err := json.Unmarshal(r.Body, &t); err != nil {
		return t, fmt.Errorf("row %d cannot be read: %w", r.Seq, err)
	}
	return t, nil
}
