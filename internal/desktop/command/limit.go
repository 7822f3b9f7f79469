package command

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"guard/action"
	"guard/internal/safetext"
	"guard/risk/shell"
)

// Limit names something of which a command that runs unasked may use only so much.
type Limit string

// The limits. Time is in seconds, Processes a number, and the others are in bytes.
const (
	Memory    Limit = "memory"
	Time      Limit = "time"
	Processes Limit = "processes"
	Temporary Limit = "temporary_files"
	Output    Limit = "output"
)

// Excess is the error of a command that was ended at a limit.
type Excess struct {
	Limit  Limit `json:"limit,omitempty"`
	Amount int64 `json:"amount,omitempty"`
}

// amount is empty for a limit that there is not.
func (e Excess) amount() string {
	switch e.Limit {
	case Time:
		return safetext.Duration(time.Duration(e.Amount) * time.Second)
	case Processes:
		return fmt.Sprint(e.Amount)
	case Memory, Temporary, Output:
		return humanize.IBytes(uint64(e.Amount))
	default:
		return ""
	}
}

// Valid is true if e names a limit.
func (e Excess) Valid() bool { return e.Amount >= 0 && e.amount() != "" }

func (e Excess) Error() string {
	return fmt.Sprintf("the command was ended at its limit of %s (%s), since it ran unasked; "+
		"to have a person approve it with no limits, begin it with %s=off",
		strings.ReplaceAll(string(e.Limit), "_", " "), e.amount(), shell.LimitsVariable)
}

func (e Excess) Unwrap() error {
	return &action.Refusal{Reason: action.OverLimit, Message: e.Error()}
}

// ErrUnstarted is the error of a command that ended with a status that shells keep for this.
var ErrUnstarted = errors.New("a program of the command could not be found or started, by its exit status of 126 or 127")
