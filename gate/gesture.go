package gate

import (
	"context"

	"guard/action"
)

// Live is the rest of a gesture: the keys of a text, or the second click of a double click.
type Live interface {
	// Whole waits for the gesture to end, and gives it from its beginning.
	Whole(context.Context) action.Action
	// More waits for further characters of a text. It gives none once the text has ended.
	More(context.Context) string
}
