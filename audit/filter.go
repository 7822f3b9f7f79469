package audit

import (
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"

	"guard/action"
)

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
	byIntent := `SELECT i.action AS id FROM ` + intents + ` WHERE ` + strings.Join(append([]string{isIntent, `i.` + inSpan}, intent.terms...), " AND ")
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
		return `SELECT o.action AS id FROM ` + outcomes + ` CROSS JOIN ` + intents + ` ON i.action = o.action WHERE ` + isIntent + ` AND ` + anyOutcome + ` AND ` + wanted, args
	default:
		return byIntent + ` INTERSECT SELECT o.action FROM ` + outcomes + ` WHERE ` + anyOutcome + ` AND ` + wanted, args
	}
}
