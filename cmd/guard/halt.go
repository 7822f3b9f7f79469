package main

import (
	"context"

	"github.com/spf13/cobra"

	"guard/audit"
	"guard/gate"
)

func haltCommand() *cobra.Command {
	cmd := command("halt", "Stop every agent now, and refuse all actions until guard resume")
	return withHome(cmd, func(_ context.Context, _ []string, home *gate.Home) error {
		if err := home.Halt(audit.Intent{Detail: "by guard halt"}); err != nil {
			if !home.Halted() {
				return err
			}
			complain(err)
		}
		return say("Halted. Every action is refused until `guard resume`.")
	})
}

func resumeCommand() *cobra.Command {
	cmd := command("resume", "Lift a halt, once you confirm it in the prompt")
	return withPrompt(cmd, func(ctx context.Context, _ *gate.Home, g *gate.Gate) error {
		switch wasHalted, err := g.Resume(ctx); {
		case err != nil:
			return err
		case wasHalted:
			return say("Resumed.")
		default:
			return say("guard is not halted.")
		}
	})
}
