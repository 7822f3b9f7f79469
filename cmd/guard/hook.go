package main

import (
	"context"
	"os"
	"time"

	"github.com/spf13/cobra"

	"guard/action"
	"guard/internal/door/shell"
)

// exitBlocked is the only status that makes Claude Code hold a tool back.
const exitBlocked = 2

func hookCommand() *cobra.Command {
	hooks := group("hook", "Judge an agent's tool calls as its hook", claudeCodeCommand())
	unknownAgent := hooks.RunE
	hooks.RunE = func(cmd *cobra.Command, args []string) error {
		if len(args) == 0 { // help and status 0 would let the tool run
			return action.Invalid("usage: guard hook claude-code")
		}
		return unknownAgent(cmd, args)
	}
	return hooks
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
	}
	cmd.Flags().DurationVar(&deadline, "deadline", 55*time.Second,
		"block if there is no decision by then; keep it 5s under the hook's timeout")
	return withBody(cmd, func(ctx context.Context, _ []string) error {
		if deadline <= 0 {
			return action.Invalid("--deadline must be more than 0")
		}
		err := shell.Within(ctx, deadline, func(ctx context.Context) error {
			return shell.ClaudeCode(ctx, os.Stdin)
		})
		if err != nil {
			complain(err)
			return reported(exitBlocked)
		}
		return nil
	})
}
