//go:build !linux

package authority

import "context"

// sleep returns at once, so polling goes on. kqueue will not do: it opens and
// closes each file of a folder, which would drop SQLite's locks.
func sleep(context.Context, []string, func() bool) {}
