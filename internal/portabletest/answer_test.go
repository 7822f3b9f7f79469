//go:build portable

package portabletest

import (
	"fmt"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"guard/action"
)

func TestAnAllowedActionIsSentAlthoughThePromptTookTheFocus(t *testing.T) {
	for hand, allow := range map[string]func(*prompt){"key": (*prompt).allowByKey, "mouse": (*prompt).allowByMouse} {
		t.Run("a click, by "+hand, func(t *testing.T) {
			d := newSession(t).question("Confirm")
			r := d.propose("click", d.delete)
			allow(r.prompts())
			r.exits(0)
			d.expectDeleted()
		})
		t.Run("Return, by "+hand, func(t *testing.T) {
			d := newSession(t).question("Confirm")
			r := d.propose("key", "Return")
			allow(r.prompts())
			r.exits(0)
			d.expectDeleted()
		})
	}
}

func TestADeniedActionIsNotSent(t *testing.T) {
	for name, deny := range map[string]func(*prompt){
		"Esc":                  func(p *prompt) { p.press("Escape") },
		"the button":           func(p *prompt) { p.click(p.denyButton()) },
		"closing the window":   func(p *prompt) { p.tool("wmctrl", "-c", promptName) },
		"Esc after other keys": func(p *prompt) { p.live().press("Return", "space", "a", "ctrl+alt+a", "Escape") },
		"Esc after a click that only ends on Allow": func(p *prompt) {
			p.must(p.live().person.Drag(p.denyButton(), p.allowButton()))
			p.press("Escape")
		},
	} {
		t.Run(name, func(t *testing.T) {
			d := newSession(t).question("Confirm")
			r := d.propose("click", d.delete)
			deny(r.prompts())
			r.refused(action.UserDenied)
			d.expectUntouched()
		})
	}
}

func TestAChordHeldFromBeforeAllowsNothing(t *testing.T) {
	d := newSession(t).question("Confirm")
	release, err := d.person.Hold("alt+a")
	d.must(err)
	r := d.propose("click", d.delete)
	time.Sleep(2 * time.Second) // longer than a rest; an absence has no event to wait for
	if d.person.PromptShowing() {
		t.Error("the prompt did not wait for the keys to come up")
	}
	d.must(release())
	r.prompts().live().press("Escape")
	r.refused(action.UserDenied)
	d.expectUntouched()
}

func TestSilenceRefuses(t *testing.T) {
	d := newSession(t).question("Confirm")
	d.write(filepath.Join(d.desk.Getenv("GUARD_HOME"), "policy.toml"), `prompt_timeout = "1s"`)
	d.propose("click", d.delete).refused(action.PromptTimeout)
	d.expectUntouched()
}

func TestOneProcessAsksTwice(t *testing.T) {
	s := newSession(t)
	kept := s.question("Second").moveAside()
	deleted := s.question("First")
	r := s.prepare("--format", "guard")
	const click = `{"op":"click","x":%d,"y":%d}` + "\n"
	r.command.Stdin = strings.NewReader(fmt.Sprintf(click+click, deleted.delete.X, deleted.delete.Y, kept.delete.X, kept.delete.Y))
	r.start().prompts().allowByKey()
	deleted.expectDeleted()
	r.prompts().press("Escape")
	r.refused(action.UserDenied)
	kept.expectUntouched()
}

func TestAnInterruptWithdrawsThePrompt(t *testing.T) {
	d := newSession(t).question("Confirm")
	r := d.propose("click", d.delete)
	p := r.prompts()
	d.must(syscall.Kill(r.program.PID, syscall.SIGINT))
	if got := r.exits(1); got.Delivery != action.NotDelivered || !p.isGone() {
		t.Errorf("got %+v; the prompt is gone: %v", got, p.isGone())
	}
	d.expectUntouched()
}

func TestThePromptDoesNotOutliveGuard(t *testing.T) {
	d := newSession(t).question("Confirm")
	r := d.propose("click", d.delete)
	p := r.prompts()
	d.must(syscall.Kill(r.program.PID, syscall.SIGKILL))
	d.await("the prompt to go", p.isGone)
	d.expectUntouched()
}

func TestAWindowThatDiesAllowsNothing(t *testing.T) {
	d := newSession(t).question("Confirm")
	r := d.propose("click", d.delete)
	d.must(syscall.Kill(r.prompts().live().window.PID, syscall.SIGKILL))
	r.refused(action.NoPrompter)
	d.expectUntouched()
}

func TestWithoutOpenGLNobodyCanBeAsked(t *testing.T) {
	d := newSession(t).question("Confirm")
	got := d.prepare("click", d.delete).with("LIBGL_DRIVERS_PATH=" + t.TempDir()).with("GALLIUM_DRIVER=none").start().refused(action.NoPrompter)
	if !strings.Contains(got.Message, "GLX") {
		t.Errorf("got %q", got.Message)
	}
	d.expectUntouched()
}
