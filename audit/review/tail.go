package review

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"slices"
	"time"

	"guard/action"
	"guard/audit"
)

const (
	pollInterval = 200 * time.Millisecond
	// After this many polls the log is read even if its files look the same.
	maxPolls = 25
	// A count that keeps growing is printed this often.
	countInterval = 2 * time.Second
	// counting is the event of a count so far, which is no row.
	counting audit.Kind = "counting"
)

// Tail prints a log's rows after a cursor.
type Tail struct {
	Database string
	Cursor   audit.Mark
	// CursorFile, if set, gets the cursor after each write.
	CursorFile string
	// Desktop names this desktop in each line.
	Desktop      string
	Follow, JSON bool
	Out          io.Writer
	Warn         func(error)

	// counts holds what was last printed, at the time counted, of the counts that are not in the chain yet.
	counts  map[int64]int64
	counted time.Time
}

// tailLine is one row. The pointers are nil for what its event does not have.
type tailLine struct {
	Cursor   string     `json:"cursor"`
	Desktop  string     `json:"desktop"`
	Log      string     `json:"log"`
	Seq      int64      `json:"seq,omitempty"`
	Event    audit.Kind `json:"event"`
	Recorded time.Time  `json:"recorded"`
	Missed   int64      `json:"missed,omitempty"`
	Pruned   int64      `json:"pruned_through,omitempty"`
	ID       int64      `json:"id,omitempty"`
	Time     time.Time  `json:"time,omitzero"`
	*audit.Intent
	*audit.Result
	Class action.Class `json:"class,omitempty"`
	*audit.Tally
}

// Run prints to the end of the log or, when following, until ctx ends.
func (t Tail) Run(ctx context.Context) error {
	rows := newTable(t.Out)
	// With nowhere to keep its place, every start would print the same lines.
	if err := t.commit(rows); err != nil {
		return err
	}
	for {
		before := t.fileStamps()
		countsDue, patience := time.Since(t.counted) >= countInterval, maxPolls
		if !countsDue {
			patience = int(countInterval / pollInterval)
		}
		err := t.drain(ctx, rows, countsDue)
		if !t.Follow || err != nil && ctx.Err() == nil {
			return err
		}
		for polls := 0; polls == 0 || polls < patience && t.fileStamps() == before; polls++ {
			select {
			case <-ctx.Done():
				return nil
			case <-time.After(pollInterval):
			}
		}
	}
}

// fileStamps tells cheaply that the log may have grown. The checkpoint changes
// after a write has become visible, and the journal before.
func (t Tail) fileStamps() (stamps [3][2]int64) {
	for i, path := range []string{t.Database, t.Database + "-wal", audit.CheckpointPath(t.Database)} {
		if info, err := os.Stat(path); err == nil {
			stamps[i] = [2]int64{info.Size(), info.ModTime().UnixNano()}
		}
	}
	return stamps
}

// drain opens the log anew, so that it sees one that was created or replaced, and holds nothing while idle.
func (t *Tail) drain(ctx context.Context, rows *table, withCounts bool) error {
	log, err := audit.OpenChainToRead(t.Database)
	if err != nil {
		return err
	}
	defer log.Close()
	for {
		events, err := log.After(ctx, t.Cursor)
		switch {
		case err != nil, len(events) == 0 && !withCounts:
			return err
		case len(events) == 0:
			return cmp.Or(t.printCounts(ctx, log, rows), rows.flush())
		}
		for i := range events {
			if err := t.print(rows, events[i:]); err != nil {
				return cmp.Or(t.commit(rows), err)
			}
			t.Cursor = events[i].Cursor
		}
		if err := t.commit(rows); err != nil {
			return err
		}
	}
}

// printCounts tells of repeats before their row is written, which a quiet log may put off for ever.
func (t *Tail) printCounts(ctx context.Context, log *audit.Chain, rows *table) error {
	printed := t.counts
	t.counts = map[int64]int64{}
	return log.Counting(ctx, func(a audit.Action) error {
		t.counts[a.ID] = a.Count
		if printed[a.ID] == a.Count {
			return nil
		}
		t.counted = time.Now()
		return t.print(rows, []audit.Event{{Cursor: t.Cursor, Kind: counting, Time: a.Last, Action: a}})
	})
}

// commit moves the cursor file only past what has been written.
func (t *Tail) commit(rows *table) error {
	if err := rows.flush(); err != nil || t.CursorFile == "" {
		return err
	}
	if file, ok := t.Out.(*os.File); ok {
		_ = file.Sync() // a pipe has nothing to sync
	}
	return writeMarks(t.CursorFile, t.Cursor)
}

// print prints the first of the events.
func (t *Tail) print(rows *table, events []audit.Event) error {
	event := events[0]
	if event.Missed > 0 {
		next := event.Cursor.Seq
		t.Warn(fmt.Errorf("rows %d to %d were pruned or removed before they were read", next-event.Missed, next-1))
	}
	e, err := decode(event.Action)
	isSameAction := func(later audit.Event) bool { return later.Action.ID == e.ID }
	switch {
	case err != nil:
		return err
	case t.JSON:
		return WriteJSON(unsplit{rows.out}, t.line(event, e))
	case event.Kind != audit.IntentRow && event.Action.Outcome != nil:
		return rows.addEntry(e, e.result())
	case event.Kind == audit.IntentRow && !slices.ContainsFunc(events[1:], isSameAction):
		return rows.addEntry(e, "begun")
	}
	return nil
}

// unsplit passes on only whole writes, so that a kill between two leaves no half line for the next tail to run into.
type unsplit struct{ buffer *bufio.Writer }

func (u unsplit) Write(line []byte) (int, error) {
	if len(line) > u.buffer.Available() {
		_ = u.buffer.Flush() // Write reports it
	}
	return u.buffer.Write(line)
}

func (t *Tail) line(event audit.Event, e Entry) tailLine {
	line := tailLine{
		Cursor: event.Cursor.String(), Desktop: t.Desktop, Log: event.Cursor.Log, Seq: event.Cursor.Seq, Event: event.Kind,
		Recorded: event.Time, Missed: event.Missed, Pruned: event.Pruned, ID: e.ID, Time: e.Time, Class: e.class(),
	}
	if event.Action.Intent != nil {
		line.Intent = &e.Intent
	}
	if event.Action.Outcome != nil {
		line.Result = &e.Result
	}
	if event.Action.Count > 0 {
		line.Tally = &event.Action.Tally
	}
	if event.Kind == counting {
		line.Seq = 0
	}
	return line
}
