package main

import (
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"guard/internal/safetext"
)

func doctorCommand() *cobra.Command {
	var realBinary string
	cmd := &cobra.Command{
		Use:   "doctor",
		Short: "Check what guard needs on this machine, and say how to fix what is missing",
		Args:  arguments(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) (err error) {
			out := cmd.OutOrStdout()
			for _, finding := range examine(cmd.Context(), os.Getenv("DISPLAY"), realBinary) {
				if finding.Problem == nil {
					fmt.Fprintf(out, "ok    %-18s %s\n", finding.Subject, safetext.Line(finding.Detail, 300))
					continue
				}
				verdict := "warn"
				if !finding.Advisory {
					verdict, err = "FAIL", reported(exitFailure)
				}
				fmt.Fprintf(out, "%s  %-18s %s\n      %-18s fix: %s\n", verdict, finding.Subject, safetext.Line(finding.Problem.Error(), 500), "", finding.Fix)
			}
			return err
		},
	}
	cmd.Flags().StringVar(&realBinary, "real", "", "check this agent-desktop `program` in place of X11 (default on macOS: the one on PATH)")
	return cmd
}
