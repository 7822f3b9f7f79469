package audit_test

import (
	"slices"
	"testing"

	"guard/audit"
)

func (f fixture) repeat(times int) {
	for range times {
		f.with(func(l *audit.Chain) error {
			_, err := l.Repeat(f.Context(), "family", audit.Form{Likeness: []byte("same"), Room: 1, Intent: struct{}{}, Outcome: struct{}{}})
			return err
		})
	}
}

func (f fixture) counted(want ...int64) {
	f.Helper()
	var got []int64
	f.with(func(l *audit.Chain) error {
		return l.Select(f.Context(), audit.Filter{}, audit.Quietly, func(a audit.Action) error { got = append(got, a.Count); return nil })
	})
	if !slices.Equal(got, want) {
		f.Errorf("got the counts %v, want %v", got, want)
	}
}

func TestACountJoinsTheChain(t *testing.T) {
	for name, end := range map[string]func(fixture){
		"before another action": func(f fixture) { f.act(1) },
		"when its time is up":   func(f fixture) { audit.CountFor(f.T, 0); f.repeat(1) },
		"if the clock goes back": func(f fixture) {
			f.tamper(`UPDATE open_count SET first = first + 3600000000`)
			f.repeat(1)
		},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			f.repeat(5)
			open := f.verifies()
			if f.counted(5); open.Head.Seq != 2 || open.Counting != 1 {
				t.Errorf("while counting: %+v", open)
			}
			end(f)
			if closed := f.verifies(open.Head); closed.Head.Seq != 5 || closed.Counting != 0 {
				t.Errorf("afterwards: %+v", closed)
			}
			f.tamper(`INSERT INTO open_count VALUES (1, '', x'', 2, 0, 0)`)
			f.counted(5, 1)
			f.tamper(`UPDATE log SET body = replace(body, '"count":5', '"count":2')`)
			f.fails("row 3")
		})
	}
}
