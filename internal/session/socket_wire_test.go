package session

import (
	"encoding/json"
	"errors"
	"fmt"
	"image"
	"reflect"
	"testing"
	"time"

	"guard/action"
	"guard/gate"
	"guard/policy"
)

// overTheWire is what the host makes of a client's actions.
func overTheWire(actions []action.Action) ([]action.Action, error) {
	sent, err := actionsToWire(actions)
	if err != nil {
		return nil, err
	}
	line, err := json.Marshal(request{Version: version, Call: "do", Actions: sent})
	if err != nil {
		return nil, err
	}
	r, err := parseRequest(line)
	if err != nil {
		return nil, err
	}
	return actionsFromWire(r.Actions, "agent")
}

func TestActionsArriveAsTheyLeft(t *testing.T) {
	at := image.Pt(3, 4)
	actions := []action.Action{
		{Op: action.TripleClick, At: at, Held: action.Ctrl | action.Shift, Viewer: "agent"},
		{Op: action.Move},
		{Op: action.Drag, At: at, To: image.Pt(5, 6), Via: &[]image.Point{{7, 8}}},
		{Op: action.Scroll, At: at, Notches: image.Pt(-1, 2)},
		{Op: action.Key, Chord: action.Chord{Mods: action.Ctrl, Key: "+"}, Hold: time.Second},
		{Op: action.Key, Chord: action.Chord{Mods: action.Super}},
		{Op: action.Type, Text: "<ü>\r\n😀", Claim: action.Claim{Confidence: new(0.0), Harmless: true, Label: "l", Warning: "w"}},
		{Op: action.Launch, App: "mousepad"},
	}
	if got, err := overTheWire(actions); err != nil || !reflect.DeepEqual(got, actions) {
		t.Errorf("got %+v, %v", got, err)
	}
	for _, a := range []action.Action{{Op: action.Type, Text: "\xff"}, {Op: action.Click, Verb: "Look"}, {Op: action.Click, Begun: true}, {Op: action.Shell, Text: "true"}} {
		if _, err := overTheWire([]action.Action{a}); !errors.Is(err, action.ErrInvalid) {
			t.Errorf("%+v gives %v", a, err)
		}
	}
}

func TestKeysTakeNoPointerFields(t *testing.T) {
	for _, w := range []wireAction{{Op: "key", Key: "q", Held: "ctrl"}, {Op: "type", Text: "a", At: pointToWire(image.Pt(1, 2))}} {
		if a, err := w.action(); !errors.Is(err, action.ErrInvalid) {
			t.Errorf("%+v arrives as %+v, %v", w, a, err)
		}
	}
}

func TestErrorsKeepTheirKind(t *testing.T) {
	kinds := []error{gate.ErrRefused, action.ErrInvalid, policy.ErrInvalid}
	for _, kind := range append(kinds, errors.New("broken")) {
		sent := fmt.Errorf("%w: why", kind)
		got := errorToWire(sent)
		for _, other := range kinds {
			if errors.Is(got, other) != errors.Is(sent, other) || got.Error() != sent.Error() {
				t.Errorf("%v arrives as %+v", sent, *got)
			}
		}
	}
}

// FuzzRequest checks that whatever the host accepts is a valid action that survives another trip.
func FuzzRequest(f *testing.F) {
	for _, seed := range []string{
		`{"version":1,"call":"do","execute":true,"actions":[{"op":"drag","at":[1,2],"to":[3,4],"via":[[5,6]],"held":"ctrl","view":true}]}`,
		`{"version":1,"call":"do","actions":[{"op":"key","key":"ALT + F4","hold_ms":5},{"op":"type","text":"a\n","confidence":1}]}`,
		`{"version":1,"call":"do","timeout_ms":-1,"actions":[{"op":"scroll","at":[1,null],"notches":[0,1e99]}]}`,
		`{"version":2}`, "\ufeff{\"version\":1,\"call\":\"status\"}\r\n", `[[[[`,
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, line []byte) {
		r, err := parseRequest(line)
		var actions []action.Action
		if err == nil {
			actions, err = actionsFromWire(r.Actions, "agent")
		}
		if err != nil {
			if kind := errorToWire(err).Kind; kind != "bad_input" && kind != "version" {
				t.Errorf("an error of the kind %s: %v", kind, err)
			}
			return
		}
		if again, err := overTheWire(actions); err != nil || !reflect.DeepEqual(again, actions) {
			t.Errorf("%+v comes back as %+v, %v", actions, again, err)
		}
	})
}
