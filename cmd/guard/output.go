package main

import (
	"io"

	"guard/action"
	"guard/audit/review"
)

func describeStatus(status action.Status, reason action.Reason) string {
	return review.Status(status, reason)
}

func describeTarget(target action.Label, app string) string { return review.Target(target, app) }

func printJSON(out io.Writer, value any) error { return review.WriteJSON(out, value) }
