package agentdesktop

import (
	"errors"
	"strings"
	"testing"

	"guard/action"
)

var entrySpellings = map[string]string{
	`{"command":"click","args":{"ref_id":"@e1","snapshot_id":"s1","timeout_ms":10}}`:   "click --headed --snapshot=s1 --timeout-ms=10 -- @e1",
	`{"command":"type","args":{"ref_id":"@s1:e1","text":"--trace=x"},"session":"two"}`: "type --headed --session=two -- @s1:e1 --trace=x",
	`{"command":"launch","args":{"app":"Notes","args":["-a","b"],"activate":false}}`:   "launch --headed --arg=-a --arg=b -- Notes",
	`{"command":"session","args":{"action":"gc","ended":true,"older_than":null}}`:      "session gc --ended --headed",
	`{"command":"skills","args":{"name":"desktop"}}`:                                   "skills get --headed -- desktop",
	`{"command":"version"}`: "version --headed",
}

func batchOf(entries string) Command {
	return Command{Name: "batch", Args: []string{entries}, Flags: map[string]string{"headed": "", "timeout-ms": "5"}}
}

func TestEntriesAreCommandLines(t *testing.T) {
	for entry, want := range entrySpellings {
		entries, err := batchOf("[" + entry + "]").Entries()
		if err != nil || len(entries) != 1 || strings.Join(entries[0].Argv(), " ") != want {
			t.Errorf("%s: got %+v, %v; want %q", entry, entries, err, want)
		}
	}
}

func TestBadBatchesAreRefusedWhole(t *testing.T) {
	for _, entries := range []string{
		`hunter2`, `null`, `[] []`, `[{"command":"version"},{"command":"explode"}]`, `[{"command":"version","hunter2":1}]`,
		`[{"command":"click","args":{"ref_id":"@e1","ref_id":"@e2"}}]`,
		`[{"command":"batch","args":{"commands_json":"[]"}}]`, `[{"command":"version","args":{"trace":"hunter2"}}]`,
		`[{"command":"type","args":{"text":"hunter2"}}]`, `[{"command":"clipboard-set"}]`,
		`[{"command":"type","args":{"ref_id":"@s1:e1","text":["hunter2"]}}]`,
		`[{"command":"click","args":{"ref_id":"@e1","snapshot":"a","snapshot_id":"b"}}]`,
		"[" + strings.Repeat(`{"command":"version"},`, maxEntries) + `{"command":"version"}]`,
		"[" + strings.Repeat(" ", maxBatchBytes) + "]",
	} {
		got, err := batchOf(entries).Entries()
		if got != nil || !errors.Is(err, action.ErrInvalid) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%.80s: got %v, %v", entries, got, err)
		}
	}
}

func FuzzEntries(f *testing.F) {
	for entry := range entrySpellings {
		f.Add("[" + entry + "]")
	}
	f.Fuzz(func(t *testing.T, text string) {
		entries, err := batchOf(text).Entries()
		if err != nil && !errors.Is(err, action.ErrInvalid) {
			t.Fatal(err)
		}
		for _, c := range entries {
			if c.Name == "batch" || c.Has("trace") {
				t.Fatalf("an entry gained %+v", c)
			}
			requireRoundTrip(t, c)
		}
	})
}
