package agentdesktop

import (
	"errors"
	"reflect"
	"strings"
	"testing"

	"guard/action"
)

var spellings = map[string]string{
	"snapshot --app Notes -i --compact --skeleton": "snapshot --app=Notes --compact --interactive-only --skeleton",
	"--headed double-click @s1:e1":                 "double-click --headed -- @s1:e1",
	"click @e1 --snapshot=s1 -w button:OK":         "click --snapshot=s1 --wait-for=button:OK -- @e1",
	"set-value @s1:e1 --headed":                    "set-value -- @s1:e1 --headed",
	"set-value @s1:e1 --trace=/tmp/x":              "set-value -- @s1:e1 --trace=/tmp/x",
	"set-value @s1:e1 --":                          "set-value -- @s1:e1 --",
	"type @s1:e1 -5 --headed":                      "type --headed -- @s1:e1 -5",
	"type @e1 --snapshot s1 hello":                 "type --snapshot=s1 -- @e1 hello",
	"clipboard-set --image=a.png":                  "clipboard-set -- --image=a.png",
	"clipboard-set --image a.png":                  "clipboard-set --image=a.png --",
	"session start --name jev --cursor":            "session start --cursor --name=jev",
	"session end s1":                               "session end -- s1",
	"launch Notes --cdp --arg -b --arg a":          "launch --cdp=0 --arg=-b --arg=a -- Notes",
	"mouse-wheel --x 1 --y 2 --dy -3":              "mouse-wheel --dy=-3 --x=1 --y=2",
	"press cmd+v --app Notes --window-id w-1":      "press --app=Notes --window-id=w-1 -- cmd+v",
	"skills": "skills",
}

func TestParseGivesOneReading(t *testing.T) {
	for line, want := range spellings {
		c, err := Parse(strings.Fields(line))
		if got := strings.Join(c.Argv(), " "); err != nil || got != want {
			t.Errorf("%s: got %q, %v; want %q", line, got, err, want)
		}
	}
}

func TestParseRefusesWithoutQuotingText(t *testing.T) {
	for _, line := range []string{
		"", "--headed", "explode @s1:e1 hunter2", "click", "click @s1:e1 --force", "click @s1:e1 hunter2", "click @s1:e1 --headed=1",
		"type @s1:e1 a --hunter2", "type @s1:e1 a hunter2", "type @s1:e1", "type @s1:e1 hunter2\x00", "clipboard-set", "session",
		"session hunter2", "session list --ended", "snapshot --app", "snapshot --app a --app b", "--app Notes snapshot",
	} {
		_, err := Parse(strings.Fields(line))
		if !errors.Is(err, action.ErrInvalid) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%q: got %v", line, err)
		}
	}
}

func requireRoundTrip(t *testing.T, c Command) {
	t.Helper()
	if again, err := Parse(c.Argv()); err != nil || !reflect.DeepEqual(again, c) {
		t.Fatalf("%+v was spelt %q and read back as %+v, %v", c, c.Argv(), again, err)
	}
}

func FuzzParse(f *testing.F) {
	for line := range spellings {
		f.Add(line)
	}
	f.Fuzz(func(t *testing.T, line string) {
		c, err := Parse(strings.Split(line, " "))
		if err == nil {
			requireRoundTrip(t, c)
		} else if !errors.Is(err, action.ErrInvalid) {
			t.Fatal(err)
		}
	})
}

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
