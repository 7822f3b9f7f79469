// Package review puts the audit log before a person or a program: tables,
// stories, statistics, exports and the HTML report. A log may come from another
// machine, so none of its text is trusted to have been cleaned.
package review

import (
	"context"
	"fmt"
	"slices"
	"time"

	"guard/action"
	"guard/audit"
)

const (
	pruneOp action.Op = "prune"
	undoOp  action.Op = "undo"
)

// changes are the operations that record what a person did to guard, rather than what an agent did.
var changes = map[action.Op]string{
	audit.OpGrant: "grant a mandate", audit.OpRevoke: "revoke a mandate", audit.OpHalt: "halt every agent",
	audit.OpResume: "end the halt", audit.OpAccept: "accept a policy", pruneOp: "prune the log",
	audit.OpAcknowledge: "acknowledge a lost log", undoOp: "put a file back",
}

// Entry is an action, and when it ended: never, if no outcome was recorded.
type Entry struct {
	audit.Entry
	Ended time.Time `json:"-"`
}

func decode(a audit.Action) (Entry, error) {
	e := Entry{Entry: audit.Entry{ID: a.ID, Time: a.Begun, Count: a.Count, Last: a.Last}, Ended: a.Ended}
	err := a.Decode(&e.Intent, &e.Result)
	return e, err
}

func (e Entry) isChange() bool { return len(e.Classes) == 0 && changes[e.Operation] != "" }

// class is the gravest, and empty for a step that was never judged.
func (e Entry) class() action.Class {
	if len(e.Classes) == 0 {
		return ""
	}
	return e.Classes[0]
}

// Destructive lists the classes that name a harm.
func Destructive() []action.Class {
	return slices.DeleteFunc(action.Classes(), func(c action.Class) bool { return !isDestructive(c) })
}

func isDestructive(c action.Class) bool { return c != action.Ordinary && c != action.Unknown }

func (e Entry) destructive() bool { return slices.ContainsFunc(e.Classes, isDestructive) }

func (e Entry) miscalled() bool { return e.ClaimedHarmless && e.destructive() }

func (e Entry) prompted() bool {
	return e.Authority == "person" || e.Device != "" || e.Reason == action.UserDenied || e.Reason == action.PromptTimeout
}

// Selection is the actions of a log that a filter selects.
type Selection struct {
	Log      *audit.Chain
	Filter   audit.Filter
	Progress audit.Progress
}

func (s Selection) each(ctx context.Context, visit func(Entry) error) error {
	return s.Log.Select(ctx, s.Filter, s.Progress, decoding(visit))
}

func decoding(visit func(Entry) error) func(audit.Action) error {
	return func(a audit.Action) error {
		e, err := decode(a)
		if err != nil {
			return err
		}
		return visit(e)
	}
}

// Find returns one action. Its error says which actions the log does hold.
func Find(ctx context.Context, log *audit.Chain, id int64) (found Entry, err error) {
	err = log.Fetch(ctx, []int64{id}, decoding(func(e Entry) error { found = e; return nil }))
	if err != nil || found.ID != 0 {
		return found, err
	}
	switch oldest, newest, err := log.Span(ctx); {
	case err != nil:
		return found, err
	case newest == 0:
		return found, fmt.Errorf("%w: there is no action %d: the log is empty", action.ErrInvalid, id)
	default:
		return found, fmt.Errorf("%w: there is no action %d: the log holds actions %d to %d", action.ErrInvalid, id, oldest, newest)
	}
}
