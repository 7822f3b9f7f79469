package main

import (
	"cmp"
	"context"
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

func auditCommand() *cobra.Command {
	cmd := group("audit", "Review what agents did",
		auditListCommand(), auditShowCommand(), auditStatsCommand(), auditReportCommand(),
		auditExportCommand(), auditTailCommand(), auditVerifyCommand(), auditAcknowledgeCommand(), auditPruneCommand())
	cmd.PersistentFlags().String("db", "", "use the log in `FILE`, such as a copy from another desktop")
	return cmd
}

func auditListCommand() *cobra.Command {
	cmd := command("list", "List logged actions, oldest first")
	filter := addAuditFilter(cmd)
	asJSON := cmd.Flags().Bool("json", false, "print a JSON line for each action")
	cmd.Flags().IntVar(&filter.Limit, "limit", 0, "list only the newest `N` actions (default: all)")
	return withBody(cmd, func(ctx context.Context, _ []string) error {
		return filter.read(cmd, true, func(s review.Selection, _ func()) error {
			if *asJSON {
				return review.ExportJSON(ctx, os.Stdout, s)
			}
			return review.List(ctx, os.Stdout, s)
		})
	})
}

func auditShowCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "show ID", Short: "Tell one action's whole story", Args: arguments(1, 1)}
	asJSON := cmd.Flags().Bool("json", false, "print it as a JSON line")
	return withBody(cmd, func(ctx context.Context, args []string) error {
		id, err := actionID(args[0])
		if err != nil {
			return err
		}
		return readAudit(cmd, func(log *audit.Chain) error {
			entry, err := review.Find(ctx, log, id)
			if err != nil {
				return err
			}
			copies := review.ReadCopies(ctx, auditCopies(cmd))
			if !*asJSON {
				return review.Show(ctx, os.Stdout, log, copies, entry)
			}
			line, err := copies.JSON(entry)
			if err != nil {
				return err
			}
			return printJSON(line)
		})
	})
}

func auditStatsCommand() *cobra.Command {
	cmd := command("stats", "Sum up what was done, what prompted, and where the endpoint was wrong")
	filter := addAuditFilter(cmd)
	asJSON := cmd.Flags().Bool("json", false, "print one JSON object")
	return withBody(cmd, func(ctx context.Context, _ []string) error {
		return filter.read(cmd, false, func(s review.Selection, endProgress func()) error {
			stats, err := review.Count(ctx, s)
			endProgress()
			if err != nil {
				return err
			}
			if *asJSON {
				return printJSON(stats)
			}
			return review.Summarise(ctx, os.Stdout, s, stats)
		})
	})
}

func auditExportCommand() *cobra.Command {
	cmd := command("export", "Write actions as JSON Lines or CSV")
	filter := addAuditFilter(cmd)
	format := cmd.Flags().String("format", "", "`FORMAT` is jsonl or csv (default: jsonl, or csv for a .csv file)")
	output := cmd.Flags().StringP("output", "o", "", "write to `FILE` (default: standard output)")
	cmd.Flags().IntVar(&filter.Limit, "limit", 0, "export only the newest `N` actions (default: all)")
	return withBody(cmd, func(ctx context.Context, _ []string) error {
		export := review.ExportJSON
		switch name := strings.ToLower(*format); {
		case name == "csv" || name == "" && strings.EqualFold(filepath.Ext(*output), ".csv"):
			export = review.ExportCSV
		case name != "" && name != "jsonl" && name != "json" && name != "ndjson":
			return action.Invalid("--format: %.40q is neither jsonl nor csv", *format)
		}
		return filter.read(cmd, cmp.Or(*output, "-") == "-", func(s review.Selection, _ func()) error {
			return writeAudit(cmd, *output, func(out io.Writer) error { return export(ctx, out, s) })
		})
	})
}

func auditReportCommand() *cobra.Command {
	cmd := command("report", "Write one HTML page, with the destructive actions first and a timeline of each run")
	filter := addAuditFilter(cmd)
	var report review.Report
	output := cmd.Flags().StringP("output", "o", "",
		"write to `FILE` (default: standard output, or guard-report.html if that is a terminal)")
	cmd.Flags().IntVar(&report.Room, "limit", 5000,
		"list the newest `N` destructive, N other notable and N everyday actions; 0 lists all")
	return withBody(cmd, func(ctx context.Context, _ []string) error {
		if report.Room < 0 {
			return errNegativeLimit
		}
		if *output == "" && onTerminal(os.Stdout) {
			*output = "guard-report.html"
		}
		report.Source, report.Scope = auditScope(cmd)
		report.Loss = checkNoLoss(cmd)
		return filter.read(cmd, false, func(s review.Selection, endProgress func()) error {
			var fault error
			report.Selection, report.Copies = s, review.ReadCopies(ctx, auditCopies(cmd))
			err := writeAudit(cmd, *output, func(out io.Writer) (err error) {
				fault, err = report.Write(ctx, out)
				return err
			})
			endProgress()
			if err == nil && cmp.Or(*output, "-") != "-" {
				err = say("Wrote %s", *output)
			}
			return cmp.Or(err, fault)
		})
	})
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
