package main

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"guard/action"
	"guard/audit"
	"guard/audit/review"
)

func auditCommands() []*cobra.Command {
	cmd := group("audit", "Review what agents did", auditListCommand(), auditShowCommand(), auditStatsCommand(), auditReportCommand(),
		auditExportCommand(), auditTailCommand(), auditVerifyCommand(), auditAcknowledgeCommand(), auditPruneCommand())
	cmd.PersistentFlags().String("db", "", "use the log in `FILE`, such as a copy from another desktop")
	return []*cobra.Command{cmd}
}

func auditListCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "list", Short: "List logged actions, oldest first", Args: arguments(0, 0)}
	filter := addAuditFilter(cmd)
	asJSON := cmd.Flags().Bool("json", false, "print a JSON line for each action")
	cmd.Flags().IntVar(&filter.Limit, "limit", 0, "list only the newest `N` actions (default: all)")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		return filter.read(cmd, true, func(s review.Selection, _ func()) error {
			if *asJSON {
				return review.ExportJSON(cmd.Context(), cmd.OutOrStdout(), s)
			}
			return review.List(cmd.Context(), cmd.OutOrStdout(), s)
		})
	}
	return cmd
}

func auditShowCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "show ID", Short: "Tell one action's whole story", Args: arguments(1, 1)}
	asJSON := cmd.Flags().Bool("json", false, "print it as a JSON line")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		id, err := actionID(args[0])
		if err != nil {
			return err
		}
		return readAudit(cmd, func(log *audit.Chain) error {
			entry, err := review.Find(cmd.Context(), log, id)
			if err != nil {
				return err
			}
			copies := review.ReadCopies(cmd.Context(), auditCopies(cmd))
			if !*asJSON {
				return review.Show(cmd.Context(), cmd.OutOrStdout(), log, copies, entry)
			}
			line, err := copies.JSON(entry)
			if err != nil {
				return err
			}
			return printJSON(cmd.OutOrStdout(), line)
		})
	}
	return cmd
}

func auditStatsCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "stats", Short: "Sum up what was done, what prompted, and where the endpoint was wrong", Args: arguments(0, 0)}
	filter := addAuditFilter(cmd)
	asJSON := cmd.Flags().Bool("json", false, "print one JSON object")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		return filter.read(cmd, false, func(s review.Selection, quiet func()) error {
			stats, err := review.Count(cmd.Context(), s)
			if quiet(); err != nil {
				return err
			} else if *asJSON {
				return printJSON(cmd.OutOrStdout(), stats)
			}
			return review.Summarise(cmd.Context(), cmd.OutOrStdout(), s, stats)
		})
	}
	return cmd
}

func auditExportCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "export", Short: "Write actions as JSON Lines or CSV", Args: arguments(0, 0)}
	filter := addAuditFilter(cmd)
	format := cmd.Flags().String("format", "", "`FORMAT` is jsonl or csv (default: jsonl, or csv for a .csv file)")
	output := cmd.Flags().StringP("output", "o", "", "write to `FILE` (default: standard output)")
	cmd.Flags().IntVar(&filter.Limit, "limit", 0, "export only the newest `N` actions (default: all)")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		export := review.ExportJSON
		switch name := strings.ToLower(*format); {
		case name == "csv" || name == "" && strings.EqualFold(filepath.Ext(*output), ".csv"):
			export = review.ExportCSV
		case name != "" && name != "jsonl" && name != "json" && name != "ndjson":
			return action.Invalid("--format: %.40q is neither jsonl nor csv", *format)
		}
		return filter.read(cmd, cmp.Or(*output, "-") == "-", func(s review.Selection, _ func()) error {
			return writeAudit(cmd, *output, func(out io.Writer) error { return export(cmd.Context(), out, s) })
		})
	}
	return cmd
}

func auditReportCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "report", Short: "Write one HTML page, with the destructive actions first and a timeline of each run", Args: arguments(0, 0)}
	filter := addAuditFilter(cmd)
	var report review.Report
	output := cmd.Flags().StringP("output", "o", "", "write to `FILE` (default: standard output, or guard-report.html if that is a terminal)")
	cmd.Flags().IntVar(&report.Room, "limit", 5000, "list the newest `N` destructive, N other notable and N everyday actions; 0 lists all")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if report.Room < 0 {
			return action.Invalid("--limit cannot be negative")
		}
		if *output == "" && onTerminal(os.Stdout) {
			*output = "guard-report.html"
		}
		report.Source, report.Scope = auditScope(cmd)
		report.Loss = checkNoLoss(cmd)
		return filter.read(cmd, false, func(s review.Selection, quiet func()) error {
			var fault error
			report.Selection, report.Copies = s, review.ReadCopies(cmd.Context(), auditCopies(cmd))
			err := writeAudit(cmd, *output, func(out io.Writer) (err error) {
				fault, err = report.Write(cmd.Context(), out)
				return err
			})
			if quiet(); err == nil && cmp.Or(*output, "-") != "-" {
				_, err = fmt.Fprintln(cmd.OutOrStdout(), "Wrote", *output)
			}
			return cmp.Or(err, fault)
		})
	}
	return cmd
}

// auditScope names the log, and the filters that were given.
func auditScope(cmd *cobra.Command) (source, filters string) {
	source, _ = os.Hostname() // the report can do without
	cmd.Flags().Visit(func(flag *pflag.Flag) {
		switch flag.Name {
		case "db":
			source = filepath.Base(flag.Value.String())
		case "output", "limit":
		default:
			filters += fmt.Sprintf(" --%s %s", flag.Name, strings.Trim(flag.Value.String(), "[]"))
		}
	})
	return source, filters
}
