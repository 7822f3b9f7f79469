package main

import (
	"context"
	"fmt"
	"image"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"guard/action"
	"guard/screenstate"
)

func screenDiffCommand() *cobra.Command {
	var window, caret box
	var facts string
	cmd := &cobra.Command{
		Use:   "diff --window X,Y,W,H [--caret X,Y,W,H] [--facts FILE] BEFORE.png AFTER.png",
		Short: "Say whether an approval of one screenshot would hold for another",
		Long:  "Say whether an approval of one screenshot would hold for another.\n\nExit status: 0 same, 3 changed, 2 bad input.",
		Args:  arguments(2, 2), DisableFlagsInUseLine: true,
	}
	cmd.Flags().Var(&window, "window", "the window's client area")
	cmd.Flags().Var(&caret, "caret", "the text caret, which may blink")
	cmd.Flags().StringVar(&facts, "facts", "", "a JSON `file` of the window's facts before and after")
	return withBody(cmd, func(_ context.Context, args []string) error {
		if !cmd.Flags().Changed("window") {
			return action.Invalid("--window X,Y,W,H is required")
		}
		pair := screenstate.Pair{Before: args[0], After: args[1], Facts: facts, Window: window.Rectangle, Caret: caret.Rectangle}
		before, after, err := pair.Load()
		if err != nil {
			return err
		}
		if change := screenstate.Compare(before, after); change != nil {
			fmt.Println("changed:", change)
			return reported(exitRefused)
		}
		return say("same")
	})
}

// box is a flag of the form X,Y,W,H.
type box struct{ image.Rectangle }

func (*box) Type() string { return "X,Y,W,H" }

func (*box) String() string { return "" }

func (b *box) Set(text string) error {
	fields := strings.Split(text, ",")
	if len(fields) != 4 {
		return fmt.Errorf("want four numbers, got %d", len(fields))
	}
	var n [4]int
	for i, field := range fields {
		value, err := strconv.ParseInt(strings.TrimSpace(field), 10, 24)
		if err != nil {
			return fmt.Errorf("%q is not a whole number of pixels", field)
		}
		n[i] = int(value)
	}
	if n[2] < 0 || n[3] <= 0 {
		return fmt.Errorf("the size %dx%d is not positive", n[2], n[3])
	}
	// AT-SPI gives a caret no width.
	b.Rectangle = image.Rect(n[0], n[1], n[0]+max(n[2], 1), n[1]+n[3])
	return nil
}
