package main

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"guard/action"
	"guard/audit"
	"guard/audit/review"
	"guard/gate"
	"guard/internal/session"
)

// This file has the commands that follow, verify and prune the log, and acknowledge its loss.

func auditTailCommand() *cobra.Command {
	cmd := command("tail", "Print the newest rows, or follow the log from a cursor")
	tail, flags := review.Tail{Out: os.Stdout, Warn: complain}, cmd.Flags()
	flags.BoolVarP(&tail.Follow, "follow", "f", false, "go on printing rows as they are written")
	flags.BoolVar(&tail.JSON, "json", false, "print a JSON line for each row (default: unless printing to a terminal)")
	flags.StringVar(&tail.Desktop, "desktop", "", "the `NAME` of this desktop in each line (default: the host's)")
	flags.StringVar(&tail.CursorFile, "cursor-file", "",
		"resume from the cursor in `FILE`, and keep it there; with no such file, begin at the oldest row")
	cursor := flags.String("cursor", "", "resume after the line with this `CURSOR`; start begins at the oldest row")
	limit := flags.IntP("limit", "n", 10, "with no cursor, begin `N` actions before the end")
	return withBody(cmd, func(ctx context.Context, _ []string) (err error) {
		if tail.Database, err = auditDatabase(cmd); err != nil {
			return err
		}
		if err := checkNotPartOfLog(cmd, tail.CursorFile); err != nil {
			return err
		}
		switch resumes := flags.Changed("cursor") || tail.CursorFile != ""; {
		case *limit < 0:
			err = errNegativeLimit
		case resumes && flags.Changed("limit"), flags.Changed("cursor") && tail.CursorFile != "":
			err = action.Invalid("give only one of --cursor, --cursor-file and --limit")
		case tail.CursorFile != "":
			tail.Cursor, err = review.ReadCursor(tail.CursorFile)
		case !resumes:
			err = readAudit(cmd, func(log *audit.Chain) (err error) {
				tail.Cursor, err = log.Rewind(ctx, *limit)
				return err
			})
		case *cursor != "start":
			if tail.Cursor, err = audit.ParseMark(*cursor); err != nil {
				err = action.Invalid("--cursor: %v", err)
			}
		}
		if err == nil && tail.Desktop == "" {
			tail.Desktop, err = os.Hostname()
		}
		if err != nil {
			return err
		}
		if !flags.Changed("json") {
			tail.JSON = !onTerminal(os.Stdout)
		}
		return tail.Run(ctx)
	})
}

type auditVerdict struct {
	Verified   bool   `json:"verified"`
	Checkpoint string `json:"checkpoint,omitempty"`
	Message    string `json:"message"`
}

func auditVerifyCommand() *cobra.Command {
	cmd := command("verify", "Check that the log is as guard wrote it, and print its checkpoint")
	checkpoints := cmd.Flags().StringArray("checkpoint", nil, "also hold the log to this `CHECKPOINT`, or to each one in this file")
	save := cmd.Flags().String("save", "", "if the log verifies, add its checkpoint to `FILE`")
	asJSON := cmd.Flags().Bool("json", false, "print one JSON object")
	return withBody(cmd, func(ctx context.Context, _ []string) error {
		if err := checkNotPartOfLog(cmd, *save); err != nil {
			return err
		}
		var given []audit.Mark
		for _, textOrPath := range *checkpoints {
			marks, err := review.Checkpoints(textOrPath)
			if err != nil {
				return err
			}
			given = append(given, marks...)
		}
		var proof audit.Proof
		err := readAudit(cmd, func(log *audit.Chain) (err error) {
			progress, endProgress := showProgress(false)
			defer endProgress()
			proof, err = log.Verify(ctx, given, progress)
			loss := checkNoLoss(cmd)
			if loss != nil && err != nil {
				return fmt.Errorf("%w. Besides, %w", loss, err)
			}
			return cmp.Or(loss, err)
		})
		if err != nil {
			if *asJSON {
				_ = printJSON(auditVerdict{Message: err.Error()}) // err matters more
			}
			return err
		}
		if *save != "" {
			if err := review.SaveCheckpoint(*save, proof.Head); err != nil {
				return err
			}
		}
		lines := review.Proved(proof)
		if *asJSON {
			return printJSON(auditVerdict{true, proof.Head.String(), strings.Join(lines, " ")})
		}
		if proof.Head.Seq > 0 {
			lines = append(lines, "Checkpoint: "+proof.Head.String())
		}
		return say("%s", strings.Join(lines, "\n"))
	})
}

// checkNoLoss fails if this user's log took another's place, or is gone.
// A log that --db names answers only for itself.
func checkNoLoss(cmd *cobra.Command) error {
	if cmd.Flag("db").Changed {
		return nil
	}
	home, err := session.LocateHome("")
	if err != nil {
		return err
	}
	defer home.Close()
	loss, err := home.Authority.Loss(cmd.Context())
	if loss == nil {
		return err
	}
	return fmt.Errorf("%w; %s", loss, loss.Remedy())
}

func auditAcknowledgeCommand() *cobra.Command {
	cmd := command("acknowledge", "Stop reporting a log that has gone missing, once you confirm it in the prompt")
	return withPrompt(cmd, func(ctx context.Context, _ *gate.Home, g *gate.Gate) error {
		if cmd.Flag("db").Changed {
			return action.Invalid("--db: only this user's own log can be acknowledged as lost")
		}
		switch wasLost, err := g.Acknowledge(ctx); {
		case err != nil:
			return err
		case wasLost:
			return say("Acknowledged. `guard policy check` says whether anything waits to be accepted again.")
		default:
			return say("No log is missing.")
		}
	})
}

func auditPruneCommand() *cobra.Command {
	cmd := command("prune --before TIME", "Erase old actions, and leave the rest verifiable")
	var prune review.Prune
	before := cmd.Flags().String("before", "", "erase what is older than `TIME`: 90d, 2026-03-01, or RFC 3339")
	cursorFile := cmd.Flags().String("cursor-file", "", "keep what the tail with this cursor `FILE` has not printed yet")
	cmd.Flags().BoolVar(&prune.DryRun, "dry-run", false, "only say what would be erased")
	return withBody(cmd, func(ctx context.Context, _ []string) (err error) {
		if *before == "" {
			return action.Invalid("usage: %s", cmd.UseLine())
		}
		if prune.Before, err = parseTime("before", *before, time.Now(), review.Since); err != nil {
			return err
		}
		if *cursorFile != "" {
			cursor, err := review.ReadCursor(*cursorFile)
			if err != nil {
				return err
			}
			prune.Keep = &cursor
		}
		if prune.Database, err = auditDatabase(cmd); err != nil {
			return err
		}
		prune.Copies = auditCopies(cmd)
		prune.User = gate.UserName()
		var endProgress func()
		prune.Progress, endProgress = showProgress(false)
		told, err := prune.Run(ctx)
		endProgress()
		if told != "" {
			fmt.Println(told)
		}
		return err
	})
}
