package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"guard"
	"guard/action"
	"guard/internal/desktop"
	"guard/internal/door/provider"
	"guard/internal/safetext"
)

// maxReadAhead bounds the bytes of proposals that are checked before any is run.
const maxReadAhead = 16 << 20

// actor is one run of guard act.
type actor struct {
	execute, asJSON bool
	format          string
	confidence      *float64
	out             io.Writer
	guard           *guard.Guard
	// pending holds the proposals that are checked but not yet run.
	pending     [][]action.Action
	pendingSize int
	status      int
}

func actCommand() *cobra.Command {
	var a actor
	var confidence float64
	cmd := &cobra.Command{
		Use:   "act [flags] OPERATION ARGUMENTS... | act [flags] --format guard [FILE]",
		Short: "Judge an action and, with --execute, send it through the gate",
		Long: `Judge an action and, with --execute, send it through the gate.

Operations:
  click | double-click | right-click | move X Y
  drag X Y X Y
  scroll X Y DX DY      in wheel notches; positive is right and down
  key CHORD             such as ctrl+s
  type TEXT
  launch APP

Exit status: 0 done or dry run, 1 failure, 2 bad input, 3 refused.`,
		Example:               "  guard act click 640 400\n  guard act --execute --confidence 0.99 key shift+Delete",
		DisableFlagsInUseLine: true,
		RunE: func(cmd *cobra.Command, args []string) error {
			args, err := trailingFlags(cmd, args)
			if err != nil {
				return err
			}
			if cmd.Flags().Changed("confidence") {
				a.confidence = &confidence
			}
			a.out = cmd.OutOrStdout()
			return a.run(cmd.Context(), args)
		},
	}
	flags := cmd.Flags()
	// Text to type and negative distances look like flags.
	flags.SetInterspersed(false)
	flags.BoolVar(&a.execute, "execute", false, "send the input; never an approval (default: a dry run)")
	flags.BoolVar(&a.asJSON, "json", false, "print a JSON line for each step")
	flags.Float64Var(&confidence, "confidence", 0, "the endpoint's confidence, 0 to 1: shown and logged, never trusted")
	flags.StringVar(&a.format, "format", "", "read proposals as JSON in this format: guard")
	return cmd
}

// trailingFlags accepts flags after an operation's own arguments. The first of
// those is never a flag, so text to type cannot turn a dry run into a real one.
func trailingFlags(cmd *cobra.Command, args []string) ([]string, error) {
	fixed := 2
	if cmd.Flags().Changed("format") {
		fixed = 1
	} else if len(args) > 2 && args[1] == "--" {
		args = append(args[:1:1], args[2:]...)
	}
	for i := fixed; i < len(args); i++ {
		if strings.HasPrefix(args[i], "--") {
			// Not quoted, since it may be the rest of an unquoted text.
			if cmd.Flags().Parse(args[i:]) != nil || cmd.Flags().NArg() > 0 {
				return nil, badInput("unknown flag or extra argument after the operation (see `guard act --help`)")
			}
			return args[:i], nil
		}
	}
	return args, nil
}

func (a *actor) run(ctx context.Context, args []string) (err error) {
	defer func() {
		if a.guard != nil {
			_ = a.guard.Close() // every row is already on disk
		}
	}()
	switch {
	case a.format == "":
		err = a.runArguments(ctx, args)
	case !strings.EqualFold(a.format, "guard"):
		return badInput("unknown format %q (the only one is guard)", a.format)
	case len(args) > 1:
		return badInput("--format takes at most one file, and no operation")
	default:
		err = a.runStream(ctx, args)
	}
	if err == nil && a.status != 0 {
		return reported(a.status)
	}
	return err
}

func (a *actor) runArguments(ctx context.Context, args []string) error {
	proposed, err := provider.FromArgs(args)
	if err != nil {
		return err
	}
	if err := a.enqueue([]action.Action{proposed}); err != nil {
		return err
	}
	return a.flush(ctx)
}

// runStream checks all that has been written before running any of it, so a
// bad line in a file sends nothing, while a live stream is answered line by line.
func (a *actor) runStream(ctx context.Context, args []string) error {
	in, err := openInput(ctx, args)
	if err != nil {
		return err
	}
	defer in.Close()
	var stopped error
	in.onIdle = func() error {
		stopped = a.flush(ctx)
		return stopped
	}
	for batch, err := range provider.ReadGuard(in) {
		if stopped != nil {
			return stopped
		}
		if err == nil {
			err = a.enqueue(batch)
		}
		if err != nil {
			return err
		}
	}
	return a.flush(ctx)
}

func (a *actor) enqueue(batch []action.Action) (err error) {
	const actionSize = 256
	for i := range batch {
		if batch[i].Claim.Confidence == nil {
			batch[i].Claim.Confidence = a.confidence
		}
		if err := batch[i].Validate(); err != nil {
			return err
		}
		a.pendingSize += actionSize + len(batch[i].Text) + len(batch[i].Claim.Label) + len(batch[i].Claim.Warning)
	}
	if a.pendingSize > maxReadAhead {
		return badInput("past the limit of %d MiB of proposals at once", maxReadAhead>>20)
	}
	if a.guard == nil {
		if a.guard, err = guard.Open(guard.Options{Execute: a.execute, Agent: desktop.ProgramName(os.Getppid())}); err != nil {
			return err
		}
	}
	a.pending = append(a.pending, batch)
	return a.guard.Check(batch...)
}

// flush runs the pending proposals. Each stands alone: a refusal skips only the rest of its own batch.
func (a *actor) flush(ctx context.Context) error {
	pending := a.pending
	a.pending, a.pendingSize = nil, 0
	for _, batch := range pending {
		outcomes, err := a.guard.Do(ctx, batch...)
		for _, outcome := range outcomes {
			if err := a.print(outcome); err != nil {
				return err
			}
		}
		if err != nil && (len(outcomes) == 0 || ctx.Err() != nil) {
			return err
		}
		if err != nil {
			complain(err)
			a.status = max(a.status, exitStatus(err))
		}
	}
	return nil
}

func (a *actor) print(o action.Outcome) error {
	if a.asJSON {
		return printJSON(a.out, o)
	}
	_, err := fmt.Fprintf(a.out, "%s: %s [%s]: %s\n", describeStatus(o.Status, o.Reason),
		strings.Join(strings.Fields(string(o.Operation)+" "+describeTarget(o.Target, o.App)), " "), o.Class, safetext.Line(o.Message, 500))
	return err
}
