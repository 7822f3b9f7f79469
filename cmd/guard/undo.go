package main

import (
	"cmp"
	"context"
	"os"
	"strconv"

	"github.com/spf13/cobra"

	"guard/action"
	"guard/audit"
	"guard/audit/review"
	"guard/gate"
	"guard/internal/kept"
	"guard/internal/session"
)

func undoCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "undo [ACTION-ID...]",
		Short: "Put back the files that an agent saved",
		Long: `Put back the files that an agent saved, as they were before the chosen actions.
With none chosen it takes back the newest save that has not been undone.

The present version is kept first, so an undo can be undone by its own ID.
A file that somebody changed after the agent is left alone, with exit status 3.`,
	}
	var undo review.Undo
	var filter auditFilter
	flags := cmd.Flags()
	filter.addSinceAndRun(flags)
	flags.BoolVar(&undo.DryRun, "dry-run", false, "only list what would be done")
	flags.BoolVar(&undo.Force, "force", false, "also put back a file that changed after the agent")
	flags.BoolVar(&undo.JSON, "json", false, "print a JSON line for each file, and for each action that cannot be undone")
	return withBody(cmd, func(ctx context.Context, args []string) error {
		if session.Socket() != "" {
			return action.Invalid("undo is not available behind a host, which $GUARD_SOCKET names; run it where the host runs")
		}
		for _, arg := range args {
			id, err := actionID(arg)
			if err != nil {
				return err
			}
			undo.IDs = append(undo.IDs, id)
		}
		// An unset variable must not turn one request into another.
		if flags.Changed("since") && filter.since == "" {
			return action.Invalid("--since needs a time")
		}
		home, err := session.LocateHome("")
		if err = cmp.Or(filter.parse(), err); err != nil {
			return err
		}
		defer home.Close()
		if undo.Log, err = audit.OpenChainToRead(home.Paths.Database); err != nil {
			return err
		}
		defer undo.Log.Close()
		undo.Store, undo.Recorder = kept.Open(home.Paths.StateDir), home.Log
		undo.Caller = audit.Intent{Origin: string(gate.FromUser), Run: gate.NewRun(), User: gate.UserName()}
		undo.Since, undo.Runs, undo.Out = filter.Since, filter.Runs, os.Stdout
		switch stopped, incomplete, err := undo.Run(ctx); {
		case err != nil || undo.DryRun:
			return err
		case stopped:
			return reported(exitRefused)
		case incomplete:
			return reported(exitFailure)
		}
		return nil
	})
}

func actionID(text string) (int64, error) {
	id, err := strconv.ParseInt(text, 10, 64)
	if err != nil {
		return 0, action.Invalid("%.40q is not an action's ID, which `guard audit list` shows", text)
	}
	return id, nil
}
