//go:build linux

package x11_test

import (
	"testing"

	"guard/action"
	"guard/confirm"
)

func TestTheFurtherAnswersByKey(t *testing.T) {
	for _, c := range []struct {
		hotkey, pressed string
		want            confirm.Answer
	}{
		{"ctrl+alt+Escape", "alt+s", confirm.Answer{Decision: confirm.Denied, Stop: true}},
		{"ctrl+alt+Escape", "alt+m", confirm.Answer{Decision: confirm.Allowed, Mandate: true}},
		{"ctrl+alt+Escape", "ctrl+alt+Escape", confirm.Answer{Decision: confirm.Denied, Halt: true}},
		{"ctrl+alt+Escape", "ctrl+Escape", confirm.Answer{Decision: confirm.Denied}},
		{"super+Return", "super+Return", confirm.Answer{Decision: confirm.Denied, Halt: true}},
		{"alt+a", "alt+a", confirm.Answer{Decision: confirm.Denied, Halt: true}},
	} {
		t.Run(c.pressed, func(t *testing.T) {
			t.Parallel()
			d, r := newDesk(t), request()
			hotkey, err := action.ParseChord(c.hotkey)
			d.must(err)
			r.CanStop, r.Mandate, r.HaltHotkey = true, "it delete", hotkey
			a, _ := d.askLive(r)
			d.run("xdotool", "key", "alt+m")
			d.must(d.Press(c.pressed))
			<-a.done
			if c.want.Device = keyboard; a.err != nil || a.answer != c.want {
				t.Errorf("got %+v, %v", a.answer, a.err)
			}
		})
	}
}
