package main

import (
	"github.com/spf13/cobra"

	"guard/action"
	"guard/risk"
)

func classifyCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "classify [FILE]",
		Short:   "Judge described controls and keys; needs no display",
		Example: `  echo '{"app":"thunar","role":"menu item","name":"Move to Trash"}' | guard classify`,
		Args:    arguments(0, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			in, err := openInput(cmd.Context(), args)
			if err != nil {
				return err
			}
			defer in.Close()
			return risk.ReadRows(in, func(a action.Action, t action.Target) error {
				verdict := risk.Classify(a, t)
				return printJSON(cmd.OutOrStdout(), struct {
					Class action.Class `json:"class"`
					Ask   bool         `json:"ask"`
					Why   string       `json:"why"`
				}{verdict.Class(), !verdict.Ordinary(), verdict.Why})
			})
		},
	}
}
