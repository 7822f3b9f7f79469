package desktop

import (
	"os"
	"path/filepath"
	"testing"
	"time"
)

func TestWhatStaysKnown(t *testing.T) {
	k := Known(filepath.Join(t.TempDir(), "known"))
	expect := func(content byte, want bool) {
		t.Helper()
		if k.Holds(Sum{content}) != want {
			t.Errorf("content %d is known: %t", content, !want)
		}
	}
	k.Allowed("CLIPBOARD", Sum{1})
	k.Filled("CLIPBOARD", Sum{2})
	for content := range byte(40) {
		k.Filled("PRIMARY", Sum{10 + content})
		k.Served(Sum{100 + content})
	}
	k.note("SECONDARY", 1, Sum{3}, -time.Second)
	for content, want := range map[byte]bool{1: false, 2: true, 3: false, 48: false, 49: true, 107: false, 108: true, 139: true} {
		expect(content, want)
	}
	if err := os.WriteFile(string(k), []byte("{"), 0o600); err != nil {
		t.Fatal(err)
	}
	expect(2, false)
}
