package proc

import (
	"fmt"
	"strings"
	"testing"
)

// A program chooses its own name, which must not shift the fields after it.
func FuzzStat(f *testing.F) {
	for _, name := range []string{"bash", "tmux: client", ") S 1 1 1 1 1 (", "a\nb"} {
		f.Add(name)
	}
	f.Fuzz(func(t *testing.T, name string) {
		parseStat([]byte(name))
		got, ok := parseStat(fmt.Appendf(nil, "9 (%s) R 2 3 4 34816 -1 %s4 8 0\n", name, strings.Repeat("0 ", 23)))
		if want := (Process{Parent: 2, Group: 3, Session: 4, Device: 34816, Foreground: -1, state: 'R', blockedSignals: 4, ignoredSignals: 8}); !ok || got != want {
			t.Errorf("got %+v, %t", got, ok)
		}
	})
}
