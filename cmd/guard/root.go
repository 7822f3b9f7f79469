package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"slices"
	"syscall"

	"github.com/spf13/cobra"

	"guard"
	"guard/action"
	"guard/internal/door/skill"
	"guard/internal/safetext"
	"guard/internal/sandbox"
	"guard/policy"
)

const (
	exitFailure  = 1
	exitBadInput = 2
	exitRefused  = 3
)

// reported is an exit status whose cause is already on standard output.
type reported int

func (r reported) Error() string { return fmt.Sprintf("exit status %d", int(r)) }

func run() int {
	sandbox.Enter()
	postponeCollection()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	if filepath.Base(os.Args[0]) == skill.Name {
		return skill.StandIn(ctx, os.Args[1:], os.Stdout)
	}
	err := rootCommand().ExecuteContext(ctx)
	if status, ok := errors.AsType[reported](err); ok {
		return int(status)
	}
	if err != nil {
		complain(err)
	}
	return exitStatus(err)
}

// postponeCollection lets a single action finish before the first garbage
// collection, which would cost it a tenth of its time. Later ones are as usual.
func postponeCollection() {
	usual := debug.SetGCPercent(400)
	runtime.AddCleanup(new([32]byte), func(percent int) { debug.SetGCPercent(percent) }, usual)
}

func rootCommand() *cobra.Command {
	root := group("guard", "A safety gate for desktop GUI agents",
		actCommand(), runCommand(), serveCommand(), skillCommand(), classifyCommand(), doctorCommand(), undoCommand(),
		group("screen", "Work with the screen binding", screenDiffCommand()),
	)
	root.AddCommand(slices.Concat(desktopCommands(), mcpCommands(), authorityCommands(), shellCommands(), auditCommands())...)
	root.SilenceErrors, root.SilenceUsage = true, true
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return action.Invalid("%v (see `%s --help`)", err, cmd.CommandPath())
	})
	root.Long = overview
	root.Version = version()
	return root
}

const overview = `A safety gate for desktop GUI agents.

guard finds out locally what an agent's action would hit, and lets everyday work
through. For anything hard to undo it asks you, sends the input only if the
screen is still the one you saw, and logs it all. Start with ` + "`guard doctor`" + `.

Exit status: 0 done or dry run, 1 failure, 2 bad input, 3 refused.`

// version is the tag or the commit that Go recorded in the build.
func version() string {
	if build, ok := debug.ReadBuildInfo(); ok && build.Main.Version != "" {
		return build.Main.Version
	}
	return "(devel)"
}

func complain(err error) { fmt.Fprintln(os.Stderr, "guard:", safetext.Line(err.Error(), 1000)) }

func exitStatus(err error) int {
	switch {
	case err == nil:
		return 0
	case errors.Is(err, guard.ErrRefused):
		return exitRefused
	case errors.Is(err, action.ErrInvalid), errors.Is(err, policy.ErrInvalid):
		return exitBadInput
	default:
		return exitFailure
	}
}

// group makes a command that only holds others.
func group(name, summary string, commands ...*cobra.Command) *cobra.Command {
	cmd := &cobra.Command{Use: name, Short: summary, Args: cobra.ArbitraryArgs, SuggestionsMinimumDistance: 2}
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if len(args) == 0 {
			return cmd.Help()
		}
		if similar := cmd.SuggestionsFor(args[0]); len(similar) > 0 {
			return action.Invalid("unknown command %q; did you mean %q?", args[0], similar[0])
		}
		return action.Invalid("unknown command %q (see `%s --help`)", args[0], cmd.CommandPath())
	}
	cmd.AddCommand(commands...)
	return cmd
}

// arguments makes a wrong number of arguments count as bad input.
func arguments(least, most int) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if len(args) < least || len(args) > most {
			return action.Invalid("usage: %s", cmd.UseLine())
		}
		return nil
	}
}
