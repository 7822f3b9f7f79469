package review

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"guard/action"
	"guard/audit"
	"guard/internal/kept"
)

// Prune removes the start of a log.
type Prune struct {
	Database string
	// Copies is nil for another desktop's log.
	Copies *kept.Store
	Before time.Time
	// Keep, if not nil, is a shipper's cursor: what it has not read stays.
	Keep *audit.Mark
	// User is recorded as having pruned.
	User     string
	DryRun   bool
	Progress audit.Progress
}

// Run prunes, and says what it did. A log that does not verify is left alone, as evidence, and so are its copies.
func (p Prune) Run(ctx context.Context) (string, error) {
	cut, pruned, err := p.plan(ctx)
	if err != nil {
		return "", fmt.Errorf("nothing was pruned: %w", err)
	}
	// The copies go first, since pruning the log takes room on the disk.
	ofCopies, fault := p.pruneCopies(ctx)
	ofLog, err := p.pruneLog(ctx, cut, pruned)
	return strings.TrimSpace(ofLog + "\n" + ofCopies), errors.Join(err, fault)
}

func (p Prune) pruneCopies(ctx context.Context) (string, error) {
	if p.Copies == nil {
		return "", nil
	}
	files, size, err := p.Copies.Prune(ctx, p.Before, p.DryRun)
	verb := "Removed"
	switch {
	case err != nil:
		return "", fmt.Errorf("the copies for undo were not pruned: %w", err)
	case files == 0:
		return "", nil
	case p.DryRun:
		verb = "Would remove"
	}
	return fmt.Sprintf("%s the copies of %s (%s).", verb, count(files, "file version"), size), nil
}

func (p Prune) pruneLog(ctx context.Context, cut audit.Cut, pruned bool) (string, error) {
	end := "."
	if cut.Kept > 0 {
		end = fmt.Sprintf(". Kept for the tail, which has yet to print them: %s.", count(cut.Kept, "old row"))
	}
	told := "Nothing to prune before " + localTime(p.Before) + end
	what := fmt.Sprintf("%s (%s) from before %s", count(cut.Actions, "action"), count(cut.Rows, "row"), localTime(p.Before))
	switch {
	case cut.Rows == 0 && (p.DryRun || !pruned):
		return told, nil
	case p.DryRun:
		return "Would prune " + what + end, nil
	}
	log, err := audit.OpenChain(p.Database)
	if err != nil {
		return "", err
	}
	defer log.Close()
	if cut.Rows > 0 {
		if err := p.remove(ctx, log, cut); err != nil {
			return "", err
		}
		told = "Pruned " + what + end
	}
	// With nothing to remove, this finishes a prune that was stopped.
	return told, log.Compact(ctx, p.Progress)
}

func (p Prune) plan(ctx context.Context) (cut audit.Cut, prunedBefore bool, err error) {
	log, err := audit.OpenChainToRead(p.Database)
	if err != nil {
		return cut, false, err
	}
	defer log.Close()
	if p.Keep != nil {
		if _, err := log.After(ctx, *p.Keep); err != nil {
			return cut, false, err
		}
	}
	if cut, err = log.CutBefore(ctx, p.Before, p.Keep); err != nil {
		return cut, false, err
	}
	proof, err := log.Verify(ctx, nil, p.Progress)
	return cut, proof.Pruned > 0, err
}

func (p Prune) remove(ctx context.Context, log *audit.Chain, cut audit.Cut) error {
	id, err := log.Begin(ctx, audit.Intent{
		Origin: "user", Operation: pruneOp, User: p.User, Classes: []action.Class{},
		Detail: "before " + p.Before.UTC().Format(time.RFC3339),
		Object: fmt.Sprintf("%s, in rows %d to %d", count(cut.Actions, "action"), cut.Through-cut.Rows+1, cut.Through),
	}, nil)
	if err != nil {
		return err
	}
	result := audit.Result{Status: action.Executed, Delivery: action.NotDelivered}
	if err = log.Prune(ctx, cut, p.Progress); err != nil {
		result.Status, result.Message = action.Failed, clean(err.Error(), maxProse)
	}
	return cmp.Or(err, log.Finish(context.WithoutCancel(ctx), id, result))
}
