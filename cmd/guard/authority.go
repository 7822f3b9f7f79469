package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"runtime"

	"github.com/spf13/cobra"

	"guard/action"
	"guard/audit"
	"guard/confirm"
	"guard/gate"
	"guard/internal/session"
	"guard/policy"
)

func authorityCommands() []*cobra.Command {
	return []*cobra.Command{
		group("mandate", "Approve things in advance, and take that back", mandateGrantCommand(), mandateListCommand(), mandateRevokeCommand()),
		group("policy", "Write, check and accept policy.toml", policyInitCommand(), policyCheckCommand(), policyAcceptCommand()),
		haltCommand(), resumeCommand(),
	}
}

// homeCommand is the body of a command that has to start whatever state guard's files are in.
type homeCommand func(cmd *cobra.Command, args []string, home *gate.Home) error

func (body homeCommand) run(cmd *cobra.Command, args []string) error {
	home, err := session.LocateHome("")
	if err != nil {
		return err
	}
	defer home.Close()
	if _, err := os.Stat(home.Paths.Database); err != nil && session.Socket() != "" {
		return action.Invalid("this would act on %s, which the host at $GUARD_SOCKET does not use; run it where the host runs", home.Paths.StateDir)
	}
	return body(cmd, args, home)
}

// usersGate is for the user's own commands.
func usersGate(home *gate.Home) *gate.Gate {
	return home.Gate(nil, ownPrompter{home.Paths.StateDir}, gate.Caller{Origin: gate.FromUser})
}

// lastResort is the flag --terminal, for a user whom the policy in force gives no prompt that they can answer.
type lastResort struct{ onTerminal bool }

func (l *lastResort) offerOn(cmd *cobra.Command) *cobra.Command {
	cmd.Flags().BoolVar(&l.onTerminal, "terminal", false, "ask on this terminal, if you cannot answer on the screen; only while guard is halted")
	return cmd
}

func (l *lastResort) gate(home *gate.Home) *gate.Gate {
	if l.onTerminal {
		return home.Gate(nil, session.PrompterWhileHalted(home.Halted), gate.Caller{Origin: gate.FromUser})
	}
	return usersGate(home)
}

// suggest names the flag where a prompt went unanswered.
func (l *lastResort) suggest(cmd *cobra.Command, err error) error {
	refusal, ok := errors.AsType[*action.Refusal](err)
	if l.onTerminal || !ok || refusal.Reason != action.NoPrompter && refusal.Reason != action.PromptTimeout {
		return err
	}
	return fmt.Errorf("%w (if you cannot answer on the screen, run `guard halt` and then `%s --terminal`)", err, cmd.CommandPath())
}

// ownPrompter asks for guard's own commands. It waits for a turn on the display,
// so that no agent's prompt or input comes while it is up.
type ownPrompter struct{ stateDir string }

func (o ownPrompter) Ask(ctx context.Context, p policy.Policy, request confirm.Request) (confirm.Answer, error) {
	display := os.Getenv("DISPLAY")
	if runtime.GOOS == "darwin" { // whoever can approve a skill's action there must be able to resume
		return session.PrompterForRealProgram(display).Ask(ctx, p, request)
	}
	end, err := session.Platform().AwaitTurn(ctx, cmp.Or(display, p.PromptDisplay), o.stateDir)
	if err != nil {
		return confirm.Answer{}, err
	}
	defer end()
	return session.PrompterFor(display).Ask(ctx, p, request)
}

func say(cmd *cobra.Command, format string, args ...any) error {
	_, err := fmt.Fprintf(cmd.OutOrStdout(), format+"\n", args...)
	return err
}

func haltCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "halt",
		Short: "Stop every agent now, and refuse all actions until guard resume",
		Args:  arguments(0, 0),
		RunE: homeCommand(func(cmd *cobra.Command, _ []string, home *gate.Home) error {
			if err := home.Halt(audit.Intent{Detail: "by guard halt"}); err != nil && !home.Halted() {
				return err
			} else if err != nil {
				complain(err)
			}
			return say(cmd, "Halted. Every action is refused until `guard resume`.")
		}).run,
	}
}

func resumeCommand() *cobra.Command {
	var way lastResort
	return way.offerOn(&cobra.Command{
		Use:   "resume",
		Short: "Lift a halt, once you confirm it in the prompt",
		Args:  arguments(0, 0),
		RunE: homeCommand(func(cmd *cobra.Command, _ []string, home *gate.Home) error {
			switch wasHalted, err := way.gate(home).Resume(cmd.Context()); {
			case err != nil:
				return way.suggest(cmd, err)
			case wasHalted:
				return say(cmd, "Resumed.")
			default:
				return say(cmd, "guard is not halted.")
			}
		}).run,
	})
}
