package screenstate

import "testing"

const sample = `{"before":{"xid":"7","nodes":[["label","a","a",["SHOWING","SENSITIVE"]],["page tab","1 MB","",[]]]},` + "\r\n" +
	`"after":{"xid":7,"nodes":[["label","a","a",["sensitive","showing"]],["page tab","2 MB","",[]]]}}`

func TestSpellingAndHiddenNodesAreNoChange(t *testing.T) {
	var before, after State
	if err := applyFacts([]byte("\ufeff"+sample), &before, &after); err != nil || len(before.Controls) != 1 {
		t.Fatalf("got %q, %v", before.Controls, err)
	}
	if change := Compare(before, after); change != nil {
		t.Error(change)
	}
}

func FuzzApplyFacts(f *testing.F) {
	f.Add([]byte(sample))
	f.Add([]byte(`{"before":{"nodes":[null,[1]]}}`))
	f.Fuzz(func(t *testing.T, data []byte) {
		var before, after State
		if applyFacts(data, &before, &after) == nil && Compare(before, before) != nil {
			t.Fatal("a state differs from itself")
		}
	})
}
