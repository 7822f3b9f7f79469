package main

import (
	"cmp"
	"io"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"guard/action"
	"guard/audit"
	"guard/audit/review"
	"guard/internal/kept"
	"guard/internal/safetext"
	"guard/internal/store"
)

var errNegativeLimit = action.Invalid("--limit cannot be negative")

// auditDatabase is the file that --db names, which must exist, or else this user's log.
func auditDatabase(cmd *cobra.Command) (string, error) {
	if named := cmd.Flag("db"); named.Changed {
		if _, err := os.Stat(named.Value.String()); err != nil {
			return "", action.Invalid("--db: %v", err)
		}
		return named.Value.String(), nil
	}
	paths, err := store.Locate("")
	return paths.Database, err
}

// auditCopies is nil if --db names another log than this user's.
func auditCopies(cmd *cobra.Command) *kept.Store {
	own, err := store.Locate("")
	if named := cmd.Flag("db"); err != nil || named.Changed && !sameFile(named.Value.String(), own.Database) {
		return nil
	}
	return kept.Open(own.StateDir)
}

func sameFile(one, other string) bool {
	a, _ := os.Stat(one) // a file that is not there is the same as no other
	b, _ := os.Stat(other)
	return os.SameFile(a, b)
}

// readAudit runs work on the log, which it neither creates nor changes.
func readAudit(cmd *cobra.Command, work func(*audit.Chain) error) error {
	path, err := auditDatabase(cmd)
	if err != nil {
		return err
	}
	log, err := audit.OpenChainToRead(path)
	if err != nil {
		return err
	}
	defer log.Close()
	return work(log)
}

// auditFilter is the flags that select actions.
type auditFilter struct {
	audit.Filter
	since, until                           string
	classes, statuses, reasons, deliveries []string
}

func addAuditFilter(cmd *cobra.Command) *auditFilter {
	f, flags := &auditFilter{}, cmd.Flags()
	f.addSinceAndRun(flags)
	flags.StringVar(&f.until, "until", "", "only before `TIME`; a day counts whole")
	flags.StringArrayVar(&f.Agents, "agent", nil, "only this agent's `NAME`")
	flags.StringArrayVar(&f.Apps, "app", nil, "only in the application `NAME`")
	flags.StringSliceVar(&f.classes, "class", nil,
		"only with one of these `CLASSES`; destructive is all but ordinary and unknown")
	flags.StringSliceVar(&f.statuses, "status", nil,
		"only with one of these `STATUSES`: executed, allowed, dry_run, refused, failed")
	flags.StringSliceVar(&f.reasons, "reason", nil, "only refused for one of these `REASONS`, such as user_denied")
	flags.StringSliceVar(&f.deliveries, "delivery", nil, "only with one of these `DELIVERIES`, such as delivery_uncertain")
	return f
}

func (f *auditFilter) addSinceAndRun(flags *pflag.FlagSet) {
	flags.StringVar(&f.since, "since", "", "only from `TIME` on: 2h, 30d, yesterday, 14:30, 2026-03-01, or RFC 3339")
	flags.StringArrayVar(&f.Runs, "run", nil, "only this `RUN`")
}

func (f *auditFilter) parse() error {
	if f.Limit < 0 {
		return errNegativeLimit
	}
	for _, names := range [][]string{f.Agents, f.Runs, f.Apps} {
		for i, name := range names {
			names[i] = safetext.Line(name, len(name)) // as it was stored
		}
	}
	now := time.Now()
	var faults [6]error
	f.Since, faults[0] = parseTime("since", f.since, now, review.Since)
	f.Until, faults[1] = parseTime("until", f.until, now, review.Until)
	f.Classes, faults[2] = parseChoices("class", f.classes, append(action.Classes(), "destructive")...)
	f.Statuses, faults[3] = parseChoices("status", f.statuses,
		action.Executed, action.Allowed, action.DryRun, action.Refused, action.Failed)
	f.Reasons, faults[4] = parseChoices("reason", f.reasons,
		action.UserDenied, action.PromptTimeout, action.NoPrompter, action.ApprovalNeeded, action.PolicyForbids,
		action.ModeOff, action.Halted, action.WindowChanged, action.TargetChanged, action.ScreenChanged,
		action.ApprovalExpired, action.AuthorityChanged, action.RecentlyDenied, action.RateLimited, action.ScreenLocked,
		action.PersonActive, action.OverLimit, action.AuditUnavailable, action.Skipped)
	f.Deliveries, faults[5] = parseChoices("delivery", f.deliveries,
		action.NotDelivered, action.DeliveredUnverified, action.DeliveredVerified, action.DeliveryUncertain, action.LeftToAgent)
	if slices.Contains(f.Classes, "destructive") {
		f.Classes = append(f.Classes, review.Destructive()...)
	}
	if !f.Until.IsZero() && f.Since.After(f.Until) {
		return action.Invalid("--since %s is after --until %s", f.since, f.until)
	}
	return cmp.Or(faults[:]...)
}

// read runs work on the selected actions. Progress shows unless work streams to the terminal; endProgress ends it.
func (f *auditFilter) read(cmd *cobra.Command, streams bool, work func(s review.Selection, endProgress func()) error) error {
	if err := f.parse(); err != nil {
		return err
	}
	return readAudit(cmd, func(log *audit.Chain) error {
		progress, endProgress := showProgress(streams && mayReachTerminal(os.Stdout))
		defer endProgress()
		return work(review.Selection{Log: log, Filter: f.Filter, Progress: progress}, endProgress)
	})
}

func parseTime(flag, text string, now time.Time, read func(string, time.Time) (time.Time, error)) (moment time.Time, err error) {
	if text == "" {
		return moment, nil
	}
	if moment, err = read(text, now); err != nil {
		err = action.Invalid("--%s: %v", flag, err)
	}
	return moment, err
}

// parseChoices refuses a misspelt value, which would read as "nothing happened".
func parseChoices[Choice ~string](flag string, given []string, known ...Choice) (chosen []Choice, err error) {
	for _, text := range given {
		choice := Choice(strings.ReplaceAll(strings.ToLower(strings.TrimSpace(text)), "-", "_"))
		if !slices.Contains(known, choice) {
			return nil, action.Invalid("--%s: %.40q is not one of %s", flag, text, known)
		}
		chosen = append(chosen, choice)
	}
	return chosen, nil
}

// showProgress shows progress on a terminal, unless results may be arriving there too.
func showProgress(contested bool) (audit.Progress, func()) {
	if contested || !onTerminal(os.Stderr) {
		return audit.Quietly, func() {}
	}
	return review.ShowProgress(os.Stderr)
}

// writeAudit writes to the named file, or to standard output, but never over one of the log's files.
func writeAudit(cmd *cobra.Command, path string, write func(io.Writer) error) error {
	if path == "" || path == "-" {
		return write(os.Stdout)
	}
	if err := checkNotPartOfLog(cmd, path); err != nil {
		return err
	}
	return review.Replace(path, write)
}

func checkNotPartOfLog(cmd *cobra.Command, path string) error {
	database, err := auditDatabase(cmd)
	if err != nil {
		return err
	}
	own, _ := store.Locate("") // with --db, there need be no home
	for _, db := range []string{database, own.Database} {
		for _, precious := range []string{db, db + "-wal", db + "-shm", audit.CheckpointPath(db)} {
			if sameFile(path, precious) {
				return action.Invalid("%s is part of the log", path)
			}
		}
	}
	return nil
}
