// Package quietxgb keeps xgb off standard error, once imported. xgb logs there
// what it also returns as an error, and a missing Xauthority file, which is none.
package quietxgb

import (
	"io"

	"github.com/jezek/xgb"
)

func init() { xgb.Logger.SetOutput(io.Discard) }
