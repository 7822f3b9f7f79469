package main

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"golang.org/x/term"

	"guard"
	"guard/action"
	"guard/audit/review"
	"guard/internal/safetext"
	"guard/policy"
)

const (
	exitFailure  = 1
	exitBadInput = 2
	exitRefused  = 3
)

// reported is an exit status whose cause is already printed.
type reported int

func (r reported) Error() string { return fmt.Sprintf("exit status %d", int(r)) }

// exitWith passes on the status of a program that guard ran.
func exitWith(status int, err error) error {
	if err == nil && status != 0 {
		return reported(status)
	}
	return err
}

func exitStatus(err error) int {
	switch {
	case err == nil:
		return 0
	case errors.Is(err, guard.ErrRefused):
		return exitRefused
	case errors.Is(err, action.ErrInvalid), errors.Is(err, policy.ErrInvalid):
		return exitBadInput
	default:
		return exitFailure
	}
}

// say prints a line of results.
func say(format string, args ...any) error {
	_, err := fmt.Printf(format+"\n", args...)
	return err
}

func printJSON(value any) error { return review.WriteJSON(os.Stdout, value) }

// complain prints a line of diagnostics.
func complain(err error) { fmt.Fprintln(os.Stderr, "guard:", safetext.Line(err.Error(), 1000)) }

func describeOutcome(o action.Outcome) string {
	step := strings.Join(strings.Fields(string(o.Operation)+" "+review.Target(o.Target, o.App)), " ")
	return fmt.Sprintf("%s: %s [%s]: %s", review.Status(o.Status, o.Reason), step, o.Class, safetext.Line(o.Message, 500))
}

func onTerminal(file *os.File) bool { return term.IsTerminal(int(file.Fd())) }

// mayReachTerminal counts a pipe, since a pager may be at its end.
func mayReachTerminal(file *os.File) bool {
	info, err := file.Stat()
	return err != nil || info.Mode()&(os.ModeNamedPipe|os.ModeSocket) != 0 || onTerminal(file)
}
