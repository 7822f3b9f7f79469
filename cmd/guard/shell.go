package main

import (
	"context"
	"os"
	"time"

	"github.com/spf13/cobra"

	"guard/action"
	"guard/gate"
	"guard/internal/desktop"
	"guard/internal/door/shell"
)

// exitBlocked is the only status that makes Claude Code hold a tool back.
const exitBlocked = 2

func shellCommands() []*cobra.Command {
	hooks := group("hook", "Judge an agent's tool calls as its hook", claudeCodeCommand())
	unknownAgent := hooks.RunE
	hooks.RunE = func(cmd *cobra.Command, args []string) error {
		if len(args) == 0 { // help and status 0 would let the tool run
			return action.Invalid("usage: guard hook claude-code")
		}
		return unknownAgent(cmd, args)
	}
	return []*cobra.Command{shellCommand(), hooks}
}

func shellCommand() *cobra.Command {
	var hasCommand, keeper bool
	cmd := &cobra.Command{
		Use:   "shell -c COMMAND",
		Short: "Run a bash command through the gate",
		Long: `Run a bash command through the gate, as an agent's shell tool or a hook runner's shell.

A command that only reads runs at once, within limits of memory, time, processes
and disk. Any other needs a mandate or a person, and then has no limits; to ask
for that, begin a command with GUARD_LIMITS=off.

The streams and exit status are the command's. If guard refuses or ends it, guard
says why on standard error and exits 3 (1 for a failure, 2 for bad input).`,
		Example:               `  guard shell -c 'grep -rn TODO src | head'`,
		DisableFlagsInUseLine: true,
		RunE: func(cmd *cobra.Command, args []string) error {
			if keeper {
				return shell.Keep(cmd.Context(), args)
			}
			if !hasCommand || len(args) != 1 {
				return action.Invalid("usage: %s, with the whole command as one argument", cmd.UseLine())
			}
			caller := gate.Caller{Agent: desktop.ProgramName(os.Getppid()), Execute: true}
			status, err := shell.Run(cmd.Context(), shell.Job{Command: args[0], Caller: caller})
			if err == nil && status != 0 {
				return reported(status)
			}
			return err
		},
	}
	flags := cmd.Flags()
	flags.SetInterspersed(false)
	// As in sh, -c takes no value, so -c -l COMMAND works.
	flags.BoolVarP(&hasCommand, "command", "c", false, "run the argument that follows the flags")
	flags.BoolP("login", "l", false, "ignored, for programs that pass it: no start-up file is ever read")
	flags.BoolVar(&keeper, shell.KeeperFlag, false, "")
	flags.Lookup(shell.KeeperFlag).Hidden = true
	return cmd
}

func claudeCodeCommand() *cobra.Command {
	var deadline time.Duration
	cmd := &cobra.Command{
		Use:   "claude-code [--deadline DURATION]",
		Short: "Judge the PreToolUse event on standard input",
		Long: `Judge the PreToolUse event on standard input.

With no objection it prints nothing and exits 0. After a refusal or any failure
it says why on standard error and exits 2, which blocks the tool.

Give it the matcher "Bash|Read|Grep" in Claude Code's settings, since Read and
Grep can show a credential too.`,
		Args: arguments(0, 0), DisableFlagsInUseLine: true,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if deadline <= 0 {
				return action.Invalid("--deadline must be more than 0")
			}
			err := shell.Within(cmd.Context(), deadline, func(ctx context.Context) error {
				return shell.ClaudeCode(ctx, cmd.InOrStdin())
			})
			if err != nil {
				complain(err)
				return reported(exitBlocked)
			}
			return nil
		},
	}
	cmd.Flags().DurationVar(&deadline, "deadline", 55*time.Second, "block if there is no decision by then; keep it 5s under the hook's timeout")
	return cmd
}
