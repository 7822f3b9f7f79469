package review

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/mattn/go-runewidth"

	"guard/action"
)

// tablePage rows are held back to find the widths of their columns, which then only grow.
const tablePage = 500

// terminal measures cells. Unlike the package's own condition, it does not follow the locale.
var terminal = runewidth.Condition{StrictEmojiNeutral: true}

// table aligns rows of cleaned cells without holding them all.
type table struct {
	out    *bufio.Writer
	widths []int
	rows   [][]string
}

func newTable(out io.Writer) *table { return &table{out: bufio.NewWriterSize(out, 64<<10)} }

func (t *table) add(cells ...string) error {
	for i, cell := range cells {
		if i == len(t.widths) {
			t.widths = append(t.widths, 0)
		}
		t.widths[i] = max(t.widths[i], terminal.StringWidth(cell))
	}
	t.rows = append(t.rows, cells)
	if len(t.rows) < tablePage {
		return nil
	}
	return t.flush()
}

func (t *table) flush() error {
	for _, cells := range t.rows {
		var line strings.Builder
		for i, cell := range cells {
			line.WriteString(cell + strings.Repeat(" ", t.widths[i]+2-terminal.StringWidth(cell)))
		}
		_, _ = t.out.WriteString(strings.TrimRight(line.String(), " ") + "\n") // Flush reports it
	}
	t.rows = t.rows[:0]
	return t.out.Flush()
}

// addStory is for less than a page, which only flush writes.
func (t *table) addStory(s story) {
	for _, line := range s {
		_ = t.add(line[:]...)
	}
}

func (t *table) addEntry(e Entry, result string) error {
	if t.widths == nil {
		_ = t.add("ID", "TIME", "AGENT", "ACTION", "TARGET", "CLASS", "RESULT", "DELIVERY") // one row is not yet written
	}
	what, target, delivery := clean(e.proposal(), 34), Target(e.Target, e.App), clean(string(e.Delivery), 24)
	switch {
	case e.isChange():
		target = clean(e.Object, 60)
		if e.Delivery != action.DeliveryUncertain {
			delivery = "-"
		}
	case e.Operation == action.Shell:
		what, target = fmt.Sprintf("shell %.8s", clean(e.Detail, 64)), clean(cmp.Or(e.Object, e.App), 60)
	case target == "":
		target = clean(e.Object, 60)
	}
	return t.add(strconv.FormatInt(e.ID, 10), localTime(e.Time), cmp.Or(clean(e.Agent, 20), "-"), what,
		cmp.Or(target, "-"), cmp.Or(clean(string(e.class()), 12), "-"), result, delivery)
}

// List writes a table of the selection, oldest first.
func List(ctx context.Context, out io.Writer, s Selection) error {
	t := newTable(out)
	err := s.each(ctx, func(e Entry) error { return t.addEntry(e, e.result()) })
	if err != nil || t.widths != nil {
		return cmp.Or(err, t.flush())
	}
	return sayNothingMatched(ctx, out, s)
}

func sayNothingMatched(ctx context.Context, out io.Writer, s Selection) error {
	text := "No action matches.\n"
	_, newest, err := s.Log.Span(ctx)
	if newest == 0 {
		text = "The log is empty.\n"
	}
	_, unwritten := io.WriteString(out, text)
	return errors.Join(err, unwritten)
}
