//go:build linux

package x11_test

import (
	"errors"
	"image"
	"os/exec"
	"testing"

	"guard/action"
	"guard/internal/desktop/x11"
	"guard/internal/testdesk"
)

// Check refuses whatever Await would wait for, so this shows what costs no wait.
func TestOnlyAPersonsWorkDisturbsASeat(t *testing.T) {
	type place struct {
		person *testdesk.Person
		seat   *x11.Seat
		run    func(...string)
	}
	press := func(p place) { _ = p.person.Press("x") }
	synthesise := func(p place) { p.run("xdotool", "key", "x", "click", "1") }
	reset := func(p place) { p.run("xset", "s", "reset") }
	sent := func(p place) { p.seat.NoteSent() }
	answered := func(p place) { p.seat.NotePrompt(true) }
	unanswered := func(p place) { p.seat.NotePrompt(false) }
	aMomentLater := func(p place) { p.run("sleep", "0.02") }
	move := func(p place) { _ = p.person.MoveMouse(image.Pt(9, 9)) }
	for name, c := range map[string]struct {
		events            []func(place)
		remote, disturbed bool
	}{
		"a new server":                  {},
		"a key":                         {events: []func(place){press}, disturbed: true},
		"the mouse":                     {events: []func(place){move}, disturbed: true},
		"XTEST":                         {events: []func(place){synthesise}},
		"a video player":                {events: []func(place){reset, synthesise}},
		"a key during a video":          {events: []func(place){reset, aMomentLater, press}, disturbed: true},
		"an answer":                     {events: []func(place){press, move, answered}},
		"a key after an answer":         {events: []func(place){answered, aMomentLater, press}, disturbed: true},
		"a key that brought no answer":  {events: []func(place){press, unanswered}, disturbed: true},
		"VNC":                           {events: []func(place){synthesise}, remote: true, disturbed: true},
		"guard's own input, beside VNC": {events: []func(place){synthesise, sent}, remote: true},
	} {
		t.Run(name, func(t *testing.T) {
			must := func(err error) {
				t.Helper()
				if err != nil {
					t.Fatal(err)
				}
			}
			testdesk.SkipIfQuick(t)
			server, err := testdesk.StartServer(image.Pt(64, 64))
			must(err)
			defer server.Close()
			p := place{run: func(words ...string) {
				must(exec.Command("env", append([]string{"DISPLAY=" + server.Display}, words...)...).Run())
			}}
			p.person, err = testdesk.NewPerson(server.Display)
			must(err)
			defer p.person.Close()
			display, err := x11.Open(server.Display)
			must(err)
			defer display.Close()
			p.seat, err = x11.FindSeat(display, c.remote)
			must(err)
			aMomentLater(p)
			for _, event := range c.events {
				event(p)
			}
			err = p.seat.Check()
			if refusal, _ := errors.AsType[*action.Refusal](err); (err != nil) != c.disturbed || err != nil && refusal.Reason != action.PersonActive {
				t.Errorf("got %v", err)
			}
		})
	}
}
