package review

import (
	"path/filepath"
	"strings"
	"testing"
	"time"

	"guard/internal/testlog"
)

type writes []string

func (w *writes) Write(text []byte) (int, error) {
	*w = append(*w, string(text))
	return len(text), nil
}

func TestTailWritesOnlyWholeLines(t *testing.T) {
	database := filepath.Join(t.TempDir(), "audit.db")
	must(t, testlog.Write(database, testlog.Busy(200, time.Now())))
	var out writes
	must(t, Tail{Database: database, JSON: true, Out: &out}.Run(t.Context()))
	if len(out) < 2 {
		t.Fatalf("%d writes prove nothing", len(out))
	}
	for _, text := range out {
		if !strings.HasSuffix(text, "\n") {
			t.Errorf("a write ends in %q", text[len(text)-20:])
		}
	}
}
