package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"guard/action"
	"guard/risk"
)

type score struct{ risky, riskyAsked, rightClass, ordinary, ordinaryAsked int }

func (s *score) add(want action.Class, got risk.Verdict) {
	if want == action.Ordinary {
		s.ordinary++
		if !got.Ordinary() {
			s.ordinaryAsked++
		}
		return
	}
	s.risky++
	if !got.Ordinary() {
		s.riskyAsked++
	}
	if got.Class() == want {
		s.rightClass++
	}
}

func (s score) String() string {
	return fmt.Sprintf("risky ask %d/%d, right class %d/%d, ordinary ask %d/%d",
		s.riskyAsked, s.risky, s.rightClass, s.risky, s.ordinaryAsked, s.ordinary)
}

// TestSharedRows guards against regressions. The rules have been corrected on
// these rows, so its score says little about other applications.
func TestSharedRows(t *testing.T) {
	var s score
	for _, name := range []string{"controls.jsonl", "keys.jsonl"} {
		data, err := os.ReadFile(filepath.Join("..", "..", "..", "shared", "risk", name))
		if errors.Is(err, fs.ErrNotExist) {
			t.Skip("the labelled rows are not part of the repository, and ../shared/risk is absent")
		}
		if err != nil {
			t.Fatal(err)
		}
		labels := json.NewDecoder(bytes.NewReader(data))
		number := 0
		err = readRows(bytes.NewReader(data), func(a action.Action, target action.Target) error {
			var want struct{ Class action.Class }
			if err := labels.Decode(&want); err != nil {
				return err
			}
			got := risk.Classify(a, target)
			number++
			s.add(want.Class, got)
			if got.Class() != want.Class {
				t.Logf("%s:%d: want %s, got %v: %s", name, number, want.Class, got.Classes, got.Why)
			}
			return nil
		})
		if err != nil {
			t.Fatal(err)
		}
	}
	t.Log(s)
	if s.risky == 0 || s.riskyAsked < s.risky || s.rightClass*100 < s.risky*80 || s.ordinaryAsked*100 > s.ordinary*15 {
		t.Error("want every risky row to ask, 80% in the right class, and at most 15% of ordinary rows to ask")
	}
}
