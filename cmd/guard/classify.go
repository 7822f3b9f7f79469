package main

import (
	"context"

	"github.com/spf13/cobra"

	"guard/action"
	"guard/risk"
)

func classifyCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "classify [FILE]",
		Short:   "Judge described controls and keys; needs no display",
		Example: `  echo '{"app":"thunar","role":"menu item","name":"Move to Trash"}' | guard classify`,
		Args:    arguments(0, 1),
	}
	return withBody(cmd, func(ctx context.Context, args []string) error {
		in, err := openInput(ctx, args)
		if err != nil {
			return err
		}
		defer in.Close()
		return readRows(in, func(a action.Action, t action.Target) error {
			verdict := risk.Classify(a, t)
			return printJSON(struct {
				Class   action.Class   `json:"class"`
				Ask     bool           `json:"ask"`
				Why     string         `json:"why"`
				Classes []action.Class `json:"classes"`
				Rules   []string       `json:"rules"`
			}{verdict.Class(), !verdict.Ordinary(), verdict.Why, verdict.Classes, verdict.Rules})
		})
	})
}
