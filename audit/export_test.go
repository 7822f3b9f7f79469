package audit

import (
	"testing"
	"time"
)

// PruneInBatchesOf makes a short log take several writes to prune.
func PruneInBatchesOf(t *testing.T, rows int64) {
	usual := pruneBatch
	pruneBatch = rows
	t.Cleanup(func() { pruneBatch = usual })
}

// CountFor changes how long an action takes in its repeats.
func CountFor(t *testing.T, span time.Duration) {
	usual := countingTime
	countingTime = span
	t.Cleanup(func() { countingTime = usual })
}

// ScanInBatchesOf makes a short log take several queries.
func ScanInBatchesOf(t *testing.T, actions int64) {
	usual := scanSize
	scanSize = actions
	t.Cleanup(func() { scanSize = usual })
}
