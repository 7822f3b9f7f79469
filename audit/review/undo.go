package review

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"guard/action"
	"guard/audit"
	"guard/internal/kept"
)

// What became of a file, or of an action that has none.
const (
	restored     = "restored"
	wouldRestore = "dry_run"
	unchanged    = "unchanged"
	changed      = "changed"
	impossible   = "cannot_undo"
	failed       = "failed"
)

// Recorder is where an undo is logged.
type Recorder interface {
	Ready() error
	Begin(context.Context, audit.Intent) (int64, error)
	Finish(context.Context, int64, audit.Result) error
}

// Undo puts back the files that the chosen actions saved. With nothing chosen it takes the newest save that stands.
type Undo struct {
	Store *kept.Store
	Log   *audit.Chain
	// An action must meet each of these that is set.
	Since time.Time
	Runs  []string
	IDs   []int64

	Force, DryRun, JSON bool
	Out                 io.Writer
	Recorder            Recorder
	// Caller says who is undoing.
	Caller audit.Intent
}

// undoItem is a line of the output.
type undoItem struct {
	File string `json:"file,omitempty"`
	// Action is the one to go back before, and ID the undo's own number.
	Action  int64  `json:"action,omitempty"`
	Status  string `json:"status"`
	ID      int64  `json:"id,omitempty"`
	Message string `json:"message"`

	restoration kept.Restoration
	// aside is set for an action that was not asked for by number and is no save.
	aside bool
}

func (item *undoItem) set(status, format string, args ...any) {
	item.Status, item.Message = status, fmt.Sprintf(format, args...)
}

// Run lists what it will do, and does it. It reports whether it left a file because that had changed, and
// whether anything else was left undone.
func (u Undo) Run(ctx context.Context) (stopped, incomplete bool, err error) {
	items, err := u.plan(ctx)
	if err != nil {
		return false, false, err
	}
	if !u.JSON {
		var listing string
		for _, item := range items {
			listing += clean(item.Message, 2*maxProse) + "\n"
		}
		listing = cmp.Or(listing, "There is no save to undo, and guard can undo nothing else.\n")
		if _, err := io.WriteString(u.Out, listing); err != nil {
			return false, false, err
		}
	}
	for _, item := range items {
		acts := item.Status == wouldRestore && !u.DryRun
		if acts {
			item = u.restore(ctx, item)
		}
		if u.JSON {
			err = errors.Join(err, WriteJSON(u.Out, item))
		} else if acts {
			_, unwritten := fmt.Fprintln(u.Out, clean(item.Message, 2*maxProse))
			err = errors.Join(err, unwritten)
		}
		stopped = stopped || item.Status == changed
		incomplete = incomplete || item.Status == failed || item.Status == impossible && !item.aside
	}
	return stopped, incomplete, err
}

func (u Undo) plan(ctx context.Context) (items []undoItem, err error) {
	copies := ReadCopies(ctx, u.Store)
	if copies.fault != nil {
		return nil, copies.fault
	}
	var chosen []noted
	switch {
	case len(u.IDs) > 0:
		chosen, items, err = u.byNumber(ctx, copies)
	case len(u.Runs) > 0 || !u.Since.IsZero():
		chosen, items, err = u.byRange(ctx, copies)
	default:
		// Whoever wants the last thing undone must hear if that was no save.
		chosen = newestSave(copies)
		if chosen != nil {
			items, _, err = u.lasting(ctx, copies, audit.Filter{Since: chosen[0].note().Time})
			items = items[max(len(items)-topCount, 0):]
		}
	}
	byFile := map[*kept.History][]noted{}
	for _, n := range chosen {
		byFile[n.history] = append(byFile[n.history], n)
	}
	var files []undoItem
	for _, h := range copies.histories {
		if notes := byFile[h]; notes != nil && err == nil {
			slices.SortFunc(notes, func(a, b noted) int { return a.at - b.at })
			files = append(files, u.planFile(ctx, notes))
		}
	}
	return append(files, items...), err
}

func (u Undo) covers(at time.Time, run string) bool {
	isRun := func(wanted string) bool { return sameRun(wanted, run) }
	return !at.Before(u.Since) && (len(u.Runs) == 0 || slices.ContainsFunc(u.Runs, isRun))
}

func cannotUndo(e Entry, why string) undoItem {
	what := e.headline()
	if e.Object != "" {
		what += ", " + clean(e.Object, 100)
	}
	return undoItem{Action: e.ID, Status: impossible, Message: fmt.Sprintf("Cannot undo action %d (%s): %s.", e.ID, what, why)}
}

func (u Undo) byNumber(ctx context.Context, copies *Copies) (chosen []noted, others []undoItem, err error) {
	for _, id := range slices.Compact(slices.Sorted(slices.Values(u.IDs))) {
		e, err := Find(ctx, u.Log, id)
		if err != nil {
			return nil, nil, err
		}
		if !u.covers(e.Time, e.Run) {
			return nil, nil, action.Invalid("action %d is not among those that --since and --run choose", id)
		}
		notes := copies.of(e)
		chosen = append(chosen, notes...)
		if len(notes) == 0 {
			others = append(others, cannotUndo(e, e.whyNoUndo()))
		}
	}
	return chosen, others, nil
}

// byRange takes saves from the notes, which outlive a lost log, and from the log whatever else may have lasted.
func (u Undo) byRange(ctx context.Context, copies *Copies) (chosen []noted, others []undoItem, err error) {
	chosen = where(copies.saves, func(n noted) bool { return u.covers(n.note().Time, n.note().Run) && n.counts() })
	others, logged, err := u.lasting(ctx, copies, audit.Filter{Since: u.Since, Runs: u.Runs})
	if err == nil && !logged && chosen == nil && u.Since.IsZero() {
		err = action.Invalid("there is no run %.40q; `guard audit show` names an action's run", u.Runs[0])
	}
	return chosen, others, err
}

// lasting lists the risky actions that went through and have no copy, and reports whether the filter chose any action.
func (u Undo) lasting(ctx context.Context, copies *Copies, filter audit.Filter) (items []undoItem, logged bool, err error) {
	err = Selection{u.Log, filter, audit.Quietly}.each(ctx, func(e Entry) error {
		logged = true
		if e.landed() && !e.isChange() && e.class() != action.Ordinary && len(copies.of(e)) == 0 {
			item := cannotUndo(e, e.whyNoUndo())
			item.aside = true
			items = append(items, item)
		}
		return nil
	})
	return items, logged, err
}

func newestSave(copies *Copies) []noted {
	standing := where(copies.saves, func(n noted) bool { return n.note().UndoneBy == 0 })
	slices.SortFunc(standing, func(a, b noted) int { return b.note().Time.Compare(a.note().Time) })
	if at := slices.IndexFunc(standing, noted.hadEffect); at >= 0 {
		return standing[at : at+1]
	}
	return nil
}

// planFile goes back to before the first of the notes that was seen to write.
// What changed the file earlier may have been a person.
func (u Undo) planFile(ctx context.Context, notes []noted) undoItem {
	first := notes[max(slices.IndexFunc(notes, noted.hadEffect), 0)]
	from := first
	if i := slices.IndexFunc(notes, func(n noted) bool { return n.note().Wrote() }); i >= 0 && len(u.IDs) == 0 {
		from = notes[i]
	}
	r := from.history.Back(from.at)
	if !r.Done && r.Impossible == nil {
		r.Impossible = u.Store.CanRestore(ctx, r)
	}
	item := undoItem{File: r.From.Before.Path, Action: r.From.Action, restoration: r}
	change := u.otherAgents(ctx, r, notes)
	if r.Changed != nil {
		change = howChanged(r)
	}
	switch {
	case r.Done:
		item.set(unchanged, "Nothing to do: %s.", alreadyBack(r))
	case r.Impossible != nil:
		item.set(impossible, "Cannot put back %s as it was before %s: %v.", pathOf(r), nameOf(r.From), r.Impossible)
	case change != "" && !u.Force:
		item.set(changed, "Stopped at %s, which %s. With --force guard would keep it as it is now, and %s.",
			pathOf(r), change, strings.Replace(whatItDoes(r), "put back "+pathOf(r), "put it back", 1))
	case u.DryRun:
		item.set(wouldRestore, "Would %s.", whatItDoes(r))
	default:
		item.set(wouldRestore, "Will %s.", whatItDoes(r))
	}
	if item.Status == wouldRestore && change != "" {
		item.Message += " It " + change + "."
	}
	if first != from {
		item.Message += " It had also changed after " + nameOf(first.note()) +
			", in a way that guard did not see; that stays unless you undo that action by its number."
	}
	return item
}

// otherAgents says whose later save would go without having been chosen, if not this agent's own.
func (u Undo) otherAgents(ctx context.Context, r kept.Restoration, chosen []noted) string {
	own, _ := Find(ctx, u.Log, r.From.Action) // a log that has lost an action cannot tell agents apart
	if !own.isOf(r.From) || own.isChange() {
		return ""
	}
	for _, later := range r.Later {
		if slices.ContainsFunc(chosen, func(n noted) bool { return n.note() == later }) {
			continue
		}
		if e, _ := Find(ctx, u.Log, later.Action); e.isOf(later) && e.Agent != own.Agent {
			return fmt.Sprintf("was saved by another agent, %s, in %s", clean(e.Agent, 64), nameOf(later))
		}
	}
	return ""
}

// restore logs an undo of one file, and then does it.
func (u Undo) restore(ctx context.Context, item undoItem) undoItem {
	r, intent := item.restoration, u.Caller
	intent.Operation, intent.Detail, intent.Object = undoOp, "to before "+nameOf(r.From), item.File
	err := cmp.Or(context.Cause(ctx), u.Recorder.Ready())
	if err == nil {
		item.ID, err = u.Recorder.Begin(ctx, intent)
	}
	if err != nil {
		item.set(failed, "Did not touch %s, since the undo could not be logged: %v.", pathOf(r), err)
		return item
	}
	result := audit.Result{Status: action.Executed, Delivery: action.NotDelivered}
	err = u.Store.Restore(ctx, r, kept.Step{Action: item.ID, Run: intent.Run})
	switch {
	case err != nil:
		result.Status, result.Message = action.Failed, err.Error()
		item.set(failed, "Could not put back %s: %v.", pathOf(r), err)
	case r.From.Before.Exists():
		item.set(restored, "Put back %s. `guard undo %d` reverses that.", pathOf(r), item.ID)
	default:
		item.set(restored, "Removed %s. `guard undo %d` brings it back.", pathOf(r), item.ID)
	}
	if err := u.Recorder.Finish(ctx, item.ID, result); err != nil {
		item.Message += fmt.Sprintf(" This result is not in the log: %v.", err)
	}
	return item
}
