package audit

import (
	"context"
	"database/sql"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"

	"guard/action"
)

// batchSize bounds each read, so that a reader who is slow to take the results holds no snapshot.
const batchSize = 500

// scanSize actions are held to a filter in one query.
var scanSize int64 = 5000

// unfinished is how an action reads while it has no outcome.
const unfinished = `{"status":"failed","delivery":"delivery_uncertain",
	"message":"no outcome was recorded: guard stopped while sending this action, or is still sending it"}`

// Action is the rows of one action.
type Action struct {
	ID int64
	// Begun and Ended are in UTC. Ended is zero, and Outcome nil, if no outcome was recorded.
	Begun, Ended    time.Time
	Intent, Outcome []byte
	Tally
}

// Decode reads the bodies into an audit.Intent and an audit.Result.
func (a Action) Decode(intent, result any) (err error) {
	if a.Outcome == nil {
		a.Outcome = []byte(unfinished)
	}
	if err = json.Unmarshal(a.Outcome, result); err == nil && a.Intent != nil {
		err = json.Unmarshal(a.Intent, intent)
	}
	if err != nil {
		return fmt.Errorf("cannot read the audit log: action %d: %w", a.ID, err)
	}
	return nil
}

// Select calls visit for each action that had begun when it started and that
// the filter selects, oldest first. It does not verify them.
func (l *Chain) Select(ctx context.Context, f Filter, progress Progress, visit func(Action) error) error {
	const stage = "reading the log"
	oldest, newest, err := l.Span(ctx)
	if err != nil {
		return err
	}
	if f.Limit > 0 {
		progress(stage, 0, 0)
		query, args := f.Query(l.db.Version() > 1, oldest, newest)
		ids, err := l.numbers(ctx, query+` ORDER BY id DESC LIMIT ?`, append(args, f.Limit)...)
		slices.Reverse(ids)
		for done := 0; done < len(ids) && err == nil; done += batchSize {
			progress(stage, int64(done), int64(len(ids)))
			err = l.Fetch(ctx, ids[done:min(done+batchSize, len(ids))], visit)
		}
		return err
	}
	for after := int64(0); after < newest; {
		progress(stage, max(after-oldest, 0), newest-oldest+1)
		if after, err = l.selectNext(ctx, f, after, newest, visit); err != nil {
			return err
		}
	}
	return nil
}

// selectNext looks at the next few actions and no further, however rare the matches, and returns the last that it looked at.
func (l *Chain) selectNext(ctx context.Context, f Filter, after, newest int64, visit func(Action) error) (last int64, err error) {
	next, err := l.numbers(ctx, `SELECT action FROM log WHERE kind = 'intent' AND action > ? ORDER BY action LIMIT 1`, after)
	if err != nil || len(next) == 0 || next[0] > newest {
		return newest, err
	}
	last = next[0] + min(scanSize-1, newest-next[0])
	query, args := f.Query(l.db.Version() > 1, next[0], last)
	ids, err := l.numbers(ctx, query+` ORDER BY id`, args...)
	for done := 0; done < len(ids) && err == nil; done += batchSize {
		err = l.Fetch(ctx, ids[done:min(done+batchSize, len(ids))], visit)
	}
	return last, err
}

// Span gives the numbers of the oldest and the newest action, or zeros.
func (l *Chain) Span(ctx context.Context) (oldest, newest int64, err error) {
	err = l.read(ctx, func(tx *sql.Tx) error {
		return tx.QueryRowContext(ctx, `SELECT coalesce((SELECT min(action) FROM log WHERE kind = 'intent'), 0),
			coalesce((SELECT max(action) FROM log WHERE kind = 'intent'), 0)`).Scan(&oldest, &newest)
	})
	return oldest, newest, err
}

func (l *Chain) numbers(ctx context.Context, query string, args ...any) (ids []int64, err error) {
	err = l.read(ctx, func(tx *sql.Tx) error {
		ids = ids[:0]
		return each(ctx, tx, query, args, func(rows *sql.Rows) error {
			ids = append(ids, 0)
			return rows.Scan(&ids[len(ids)-1])
		})
	})
	return ids, err
}

// Fetch calls visit for those of a few actions that the log has, in the order given.
func (l *Chain) Fetch(ctx context.Context, ids []int64, visit func(Action) error) error {
	list, err := json.Marshal(ids)
	if err != nil || len(ids) == 0 {
		return err
	}
	var actions []Action
	err = l.read(ctx, func(tx *sql.Tx) error {
		actions = make([]Action, 0, len(ids))
		err := each(ctx, tx, `SELECT i.action, i.time, i.body, coalesce(o.time, 0), o.body FROM json_each(?) AS wanted
			CROSS JOIN log AS i ON i.kind = 'intent' AND i.action = wanted.value
			LEFT JOIN log AS o ON o.kind = 'outcome' AND o.action = i.action
			ORDER BY wanted.rowid`, []any{string(list)}, func(rows *sql.Rows) error {
			var a Action
			var begun, ended int64
			err := rows.Scan(&a.ID, &begun, &a.Intent, &ended, &a.Outcome)
			if a.Begun = moment(begun); a.Outcome != nil {
				a.Ended = moment(ended)
			}
			actions = append(actions, a)
			return err
		})
		if err != nil {
			return err
		}
		return l.count(ctx, tx, actions)
	})
	for i := 0; i < len(actions) && err == nil; i++ {
		err = visit(actions[i])
	}
	return err
}

func moment(micros int64) time.Time { return time.UnixMicro(micros).UTC() }

// Filter selects actions. An action must meet every field that is set, and a list by any of its items.
type Filter struct {
	// Since is the first moment that counts, and Until the first that does not.
	Since, Until time.Time
	// Agents, Runs and Apps ignore case.
	Agents, Runs, Apps []string
	Classes            []action.Class
	Statuses           []action.Status
	Reasons            []action.Reason
	Deliveries         []action.Delivery
	// Mandates selects the rows about a mandate, such as its grant, and not the actions under it.
	Mandates []string
	// Limit keeps only that many of the newest; 0 keeps all.
	Limit int
}

// conditions is a WHERE clause. Values are only ever bound.
type conditions struct {
	terms []string
	args  []any
}

func (c *conditions) add(term string, args ...any) {
	c.terms, c.args = append(c.terms, term), append(c.args, args...)
}

func addAny[Value ~string](c *conditions, term string, values []Value) {
	if len(values) == 0 {
		return
	}
	c.add("(" + strings.Join(slices.Repeat([]string{term}, len(values)), " OR ") + ")")
	for _, value := range values {
		c.args = append(c.args, string(value))
	}
}

// addNames ignores case. SQLite's own way is quicker, but knows only ASCII.
func (c *conditions) addNames(field string, names []string) {
	if !strings.ContainsFunc(strings.Join(names, ""), func(r rune) bool { return r > unicode.MaxASCII }) {
		addAny(c, field+` = ? COLLATE NOCASE`, names)
		return
	}
	patterns := make([]string, len(names))
	for i, name := range names {
		patterns[i] = inAnyCase(name)
	}
	addAny(c, field+` GLOB ?`, patterns)
}

// inAnyCase is a GLOB pattern for just this name.
func inAnyCase(name string) string {
	var pattern strings.Builder
	for _, r := range name {
		cases := string(r)
		for other := unicode.SimpleFold(r); other != r; other = unicode.SimpleFold(other) {
			cases += string(other)
		}
		if cases != string(r) || strings.ContainsRune("*?[", r) {
			cases = "[" + cases + "]"
		}
		pattern.WriteString(cases)
	}
	return pattern.String()
}

func (f Filter) ofIntent() (c conditions) {
	if !f.Since.IsZero() {
		c.add(`i.time >= ?`, f.Since.UnixMicro())
	}
	if !f.Until.IsZero() {
		c.add(`i.time < ?`, f.Until.UnixMicro())
	}
	c.addNames(`json_extract(i.body, '$.run')`, f.Runs)
	c.addNames(`json_extract(i.body, '$.agent')`, f.Agents)
	c.addNames(`json_extract(i.body, '$.app')`, f.Apps)
	addAny(&c, `instr(json_extract(i.body, '$.classes'), '"' || ? || '"')`, f.Classes)
	addAny(&c, `json_extract(i.body, '$.classes') = '[]' AND json_extract(i.body, '$.mandate') = ?`, f.Mandates)
	return c
}

func (f Filter) ofOutcome() (c conditions) {
	addAny(&c, `json_extract(o.body, '$.status') = ?`, f.Statuses)
	addAny(&c, `json_extract(o.body, '$.reason') = ?`, f.Reasons)
	addAny(&c, `json_extract(o.body, '$.delivery') = ?`, f.Deliveries)
	return c
}

func (f Filter) admitsUnfinished() bool {
	return len(f.Reasons) == 0 && (len(f.Statuses) == 0 || slices.Contains(f.Statuses, action.Failed)) &&
		(len(f.Deliveries) == 0 || slices.Contains(f.Deliveries, action.DeliveryUncertain))
}

// Query selects, in a column named id, the numbers of the matching actions from first to last.
// indexed says that the file has the indexes of schema version 2.
func (f Filter) Query(indexed bool, first, last int64) (sql string, args []any) {
	intent, outcome := f.ofIntent(), f.ofOutcome()
	intents, outcomes := `log AS i`, `log AS o`
	if indexed {
		intents, outcomes = intents+` INDEXED BY log_intents`, outcomes+` INDEXED BY log_outcomes`
	}
	const isIntent, isOutcome = `i.kind = 'intent' AND json_valid(i.body)`, `o.kind = 'outcome' AND json_valid(o.body)`
	inSpan := fmt.Sprintf(`action BETWEEN %d AND %d`, first, last)
	intentTerms := append([]string{isIntent, `i.` + inSpan}, intent.terms...)
	byIntent := `SELECT i.action AS id FROM ` + intents + ` WHERE ` + strings.Join(intentTerms, " AND ")
	anyOutcome, wanted := isOutcome+` AND o.`+inSpan, strings.Join(outcome.terms, " AND ")
	args = slices.Concat(intent.args, outcome.args)
	// SQLite merges the two scans of an EXCEPT or INTERSECT, three times as fast as it looks up each action's outcome.
	switch {
	case len(args) == 0: // a body that is not JSON must show, as an error
		return `SELECT action AS id FROM log WHERE kind = 'intent' AND ` + inSpan, nil
	case len(outcome.terms) == 0:
		return byIntent, args
	case f.admitsUnfinished():
		return byIntent + ` EXCEPT SELECT o.action FROM ` + outcomes + ` WHERE ` + anyOutcome + ` AND NOT (` + wanted + `)`, args
	case len(intent.terms) == 0:
		return `SELECT o.action AS id FROM ` + outcomes + ` CROSS JOIN ` + intents +
			` ON i.action = o.action WHERE ` + isIntent + ` AND ` + anyOutcome + ` AND ` + wanted, args
	default:
		return byIntent + ` INTERSECT SELECT o.action FROM ` + outcomes + ` WHERE ` + anyOutcome + ` AND ` + wanted, args
	}
}
