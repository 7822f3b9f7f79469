package main

import (
	"errors"
	"io"
	"reflect"
	"strings"
	"testing"
	"testing/iotest"

	"guard/action"
)

type step struct {
	action action.Action
	target action.Target
}

func readAll(r io.Reader) ([]step, error) {
	var steps []step
	err := readRows(r, func(a action.Action, t action.Target) error {
		steps = append(steps, step{a, t})
		return nil
	})
	return steps, err
}

const (
	goodRow    = `{"role":"link","name":"Home"}` + "\n"
	bothShapes = "\ufeff" + `{"app":"notes","role":"push button","name":"OK","window":"Notes","dialogText":"Erase?","extra":[1]}` +
		"\r\n\r\n{\n  \"focus_role\": \"text\",\n  \"keys\": \"CTRL+s\"\n}\n" + `{"focus_role":"entry","focus_name":"Find","keys":"enter"}`
)

func TestReadTranslatesBothShapes(t *testing.T) {
	got, err := readAll(iotest.OneByteReader(strings.NewReader(bothShapes)))
	want := []step{
		{action.Action{Op: action.Click}, action.Target{
			Control: action.Control{Role: "push button", Name: "OK"}, App: "notes", Window: "Notes", InDialog: true, DialogText: "Erase?",
		}},
		{action.Action{Op: action.Key, Chord: action.Chord{Mods: action.Ctrl, Key: "s"}}, action.Target{
			Control: action.Control{Role: "text", Editable: true, Multiline: true},
		}},
		{action.Action{Op: action.Key, Chord: action.Chord{Key: "Return"}}, action.Target{
			Control: action.Control{Role: "entry", Name: "Find", Editable: true},
		}},
	}
	if err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, %v\nwant %+v", got, err, want)
	}
}

func TestReadNamesTheBadRow(t *testing.T) {
	for bad, cause := range map[string]string{
		`{"name":`:                                      "ends in the middle",
		`name`:                                          "not JSON",
		`[]`:                                            "must be a JSON object",
		`null`:                                          `needs "role"`,
		`{"app":"notes"}`:                               `needs "role"`,
		`{"name":3}`:                                    `"name" must be a string`,
		`{"keys":"ctrl+Zork"}`:                          "Zork",
		`{"name":"OK","dialog_txt":"Erase?"}`:           `the nearest is "dialog_text"`,
		`{"name":"OK","dialog":"Erase?"}`:               `the nearest is "dialog_text"`,
		`{"name":"Delete","Name":"OK"}`:                 "given twice",
		`{"name":"a.txt","key":"Delete"}`:               `the nearest is "keys"`,
		`{"role":"terminal","keys":"Return"}`:           "mixes them",
		`{"name":"a.sh","op":"double-click"}`:           "a plain click",
		`{"name":"a.sh","count":2}`:                     "cannot be honoured",
		`{"target":{"dialog_txt":"Erase?"}}`:            "dialog_txt",
		`{"target":{"name":"Erase","name":"OK"}}`:       "given twice",
		`{"target":{},"op":"click","keys":"a"}`:         "only for a key",
		`{"target":{},"op":"zork"}`:                     "unknown operation",
		`{"target":{"files":[{"use":"Saved"}]}}`:        "must be one of",
		`{"keys":""}`:                                   "lacks a key",
		`{"name":"` + strings.Repeat("a", 1<<20) + `"}`: "past the limit",
	} {
		steps, err := readAll(strings.NewReader(goodRow + bad))
		if len(steps) != 1 || !errors.Is(err, action.ErrInvalid) || !strings.HasPrefix(err.Error(), "row 2: ") || !strings.Contains(err.Error(), cause) {
			t.Errorf("%.30s: got %d rows and %v, want 1 row and %q", bad, len(steps), err, cause)
		}
	}
}

func TestTheLimitIsPerRow(t *testing.T) {
	const count = 50000
	if steps, err := readAll(strings.NewReader(strings.Repeat(goodRow, count))); err != nil || len(steps) != count {
		t.Errorf("got %d rows and %v", len(steps), err)
	}
}

func TestOtherFailuresAreNotBadInput(t *testing.T) {
	failure := errors.New("broken")
	_, fromReader := readAll(iotest.ErrReader(failure))
	fromCaller := readRows(strings.NewReader(goodRow), func(action.Action, action.Target) error { return failure })
	for _, err := range []error{fromReader, fromCaller} {
		if !errors.Is(err, failure) || errors.Is(err, action.ErrInvalid) {
			t.Errorf("got %v", err)
		}
	}
}

func FuzzRows(f *testing.F) {
	for _, seed := range []string{"", goodRow, bothShapes, `{"keys":"+"}`, `{"op":"drag","target":{"drop":{}}}`, `{"name":"\ud800"}[`} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, input string) {
		steps, err := readAll(strings.NewReader(input))
		if err != nil && !errors.Is(err, action.ErrInvalid) {
			t.Errorf("the error does not blame the input: %v", err)
		}
		for _, s := range steps {
			if err := s.action.Validate(); err != nil {
				t.Errorf("a row gave an invalid action: %v", err)
			}
		}
	})
}

func TestARowMayHoldAWholeTarget(t *testing.T) {
	const row = `{"keys":"Return","class":"send","target":{"app":"firefox","origin":"https://a.example","role":"entry","editable":true,
		"ancestors":[{"role":"form"}],"reaches":[{"role":"push button","name":"Send","submits":true}],"form":{"text":"Hi"}}}`
	got, err := readAll(strings.NewReader(row))
	want := action.Target{
		Control: action.Control{Role: "entry", Editable: true}, App: "firefox", Origin: "https://a.example", Form: &action.Form{Text: "Hi"},
		Ancestors: []action.Control{{Role: "form"}}, Reaches: []action.Control{{Role: "push button", Name: "Send", Submits: true}},
	}
	if err != nil || len(got) != 1 || got[0].action.Chord.Key != "Return" || !reflect.DeepEqual(got[0].target, want) {
		t.Errorf("got %+v, %v", got, err)
	}
}
