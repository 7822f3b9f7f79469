//go:build portable

package portabletest

import (
	"fmt"
	"io"
	"path/filepath"
	"strings"
	"testing"

	"guard/action"
	"guard/internal/testdesk"
)

func TestADialogThatChangedMeanwhileIsRefused(t *testing.T) {
	s := newSession(t)
	zenity := s.desk.Command("zenity", "--progress", "--title", "Confirm", "--text", "Delete 1 file?", "--cancel-label", "Delete")
	updates, err := zenity.StdinPipe()
	s.must(err)
	program, err := s.desk.Launch(zenity)
	s.must(err)
	s.awaitFocus("Confirm")
	button, err := s.desk.Find(testdesk.Wanted{Role: "push button", Name: "Delete"})
	s.must(err)

	r := s.propose("click", button.Centre())
	p := r.prompts()
	_, err = io.WriteString(updates, "# Delete 7 files?\n")
	s.must(err)
	_, err = s.desk.Find(testdesk.Wanted{Role: "label", Name: "7 files"})
	s.must(err)
	p.allowByKey()
	r.refused(action.ScreenChanged)
	if program.Ended() {
		t.Error("the dialog was answered")
	}
}

func TestAFocusStolenMeanwhileIsRefusedAndLeftAlone(t *testing.T) {
	for name, steal := range map[string]func(earlier *dialog) *dialog{
		"by a new window": func(earlier *dialog) *dialog { return earlier.question("Thief").moveAside() },
		"by an earlier window": func(earlier *dialog) *dialog {
			earlier.tool("xdotool", "windowactivate", "--sync", fmt.Sprint(earlier.window.ID))
			earlier.findDelete()
			return earlier
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := newSession(t)
			earlier := s.question("Earlier").moveAside()
			d := s.question("Confirm")
			r := s.propose("key", "Return")
			p := r.prompts()
			thief := steal(earlier)
			p.allowByMouse()
			r.refused(action.WindowChanged)
			s.awaitFocus(thief.window.Title)
			thief.expectUntouched()
			d.expectUntouched()
		})
	}
}

func TestAnotherGuardCannotAimAtThePrompt(t *testing.T) {
	d := newSession(t).question("Confirm").moveAside()
	r := d.propose("click", d.delete)
	p := r.prompts().live()
	otherHome := "GUARD_HOME=" + filepath.Join(d.desk.Home, "other")
	for _, args := range [][]any{{"click", p.allowButton()}, {"key", "alt+a"}, {"type", "a"}, {"drag", d.delete, p.allowButton()}} {
		if got := d.prepare(args...).with(otherHome).start().refused(action.PolicyForbids); !strings.Contains(got.Message, "guard's own prompt") {
			t.Errorf("%v: got %q", args, got.Message)
		}
	}
	p.press("Escape")
	r.refused(action.UserDenied)
	d.expectUntouched()
}
