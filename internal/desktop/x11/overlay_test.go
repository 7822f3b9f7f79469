//go:build linux

package x11_test

import (
	"bytes"
	"context"
	"errors"
	"image"
	"image/color"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/jezek/xgb/xproto"

	"guard/action"
	"guard/confirm"
	"guard/internal/desktop/x11"
	"guard/internal/testdesk"
)

const keyboard, mouse = "Xvfb keyboard", "Xvfb mouse"

func TestAPersonAnswersAndTheDesktopIsAsItWas(t *testing.T) {
	for name, c := range map[string]struct {
		class    action.Class
		answer   func(*testdesk.Person, context.Context) error
		decision confirm.Decision
		device   string
	}{
		"Alt+A":               {action.Send, (*testdesk.Person).Allow, confirm.Allowed, keyboard},
		"click":               {action.Send, (*testdesk.Person).ClickAllow, confirm.Allowed, mouse},
		"Esc":                 {action.Send, (*testdesk.Person).Deny, confirm.Denied, keyboard},
		"purchase by keys":    {action.Purchase, (*testdesk.Person).Allow, confirm.Allowed, keyboard},
		"permission by mouse": {action.Permission, (*testdesk.Person).ClickAllow, confirm.Allowed, mouse},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			d := newDesk(t)
			before, pointer := d.screenshot(), d.pointer()
			a := d.ask(request(c.class))
			d.must(c.answer(d.Person, d.ctx))
			a.want(c.decision, c.device)
			if !bytes.Equal(before.Pix, d.screenshot().Pix) {
				t.Error("the screen differs")
			}
			d.wantUndisturbed()
			d.wantKeyboardBack()
			if now := d.pointer(); now != pointer {
				t.Errorf("the pointer went from %v to %v", pointer, now)
			}
		})
	}
}

func TestSilenceTimesOut(t *testing.T) {
	d, r := newDesk(t), request()
	r.Timeout = 100 * time.Millisecond
	d.ask(r).want(confirm.TimedOut, "")
	d.wantKeyboardBack()
}

func TestCancellingWithdrawsThePrompt(t *testing.T) {
	d := newDesk(t)
	a := d.ask(request())
	_, err := d.AwaitPrompt(d.ctx)
	d.must(err)
	a.cancel()
	if <-a.done; !errors.Is(a.err, context.Canceled) || a.answer != (confirm.Answer{}) || d.PromptShowing() {
		t.Errorf("got %v, %v; showing: %v", a.answer, a.err, d.PromptShowing())
	}
	d.wantKeyboardBack()
}

func (d *desk) clickAllowWithXdotool() {
	at, err := d.AllowButton()
	d.must(err)
	d.run("xdotool", "mousemove", strconv.Itoa(at.X), strconv.Itoa(at.Y), "click", "1")
}

func TestSyntheticInputApprovesNothing(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	a, _ := d.askLive(request())
	d.clickAllowWithXdotool()
	d.must(d.Click()) // the person's own cursor has not been moved on to Allow
	d.wantUndisturbed()
	d.run("xdotool", "key", "alt+a")
	for _, window := range d.stack()[1:] {
		id := strconv.Itoa(int(window)) // --window makes xdotool use SendEvent
		d.run("xdotool", "key", "--window", id, "alt+a", "click", "--window", id, "1")
	}
	a.wantStillOpen()
}

func TestSyntheticInputAnswersWhenAccepted(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	d.prompter.AcceptSynthetic = true
	a, _ := d.askLive(request())
	d.run("xdotool", "key", "alt+a")
	a.want(confirm.Allowed, "Virtual core XTEST keyboard")
	a, _ = d.askLive(request())
	d.clickAllowWithXdotool()
	a.want(confirm.Allowed, "Virtual core XTEST pointer")
	d.wantUndisturbed()
}

func TestOtherKeysAndHalfClicksNeverAllow(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	a, card := d.askLive(request())
	for _, chord := range []string{"Return", "space", "Tab", "Return", "space", "a", "alt+Return", "ctrl+alt+a", "alt+y"} {
		d.must(d.Press(chord))
	}
	allow, err := d.AllowButton()
	d.must(err)
	d.must(d.Drag(card.Min, allow))
	d.must(d.Drag(allow, card.Min))
	d.must(d.Drag(image.Pt(1, 1), image.Pt(1, 1)))
	a.wantStillOpen()
	d.wantUndisturbed()
}

func TestAPurchaseNeedsItsSecondStep(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	a, _ := d.askLive(request(action.Purchase))
	allow, err := d.AllowButton()
	d.must(err)
	d.must(d.Press("alt+a"))
	d.must(d.Drag(allow, allow))
	a.wantStillOpen()
}

func TestAnEarlyPressDoesNotCountEvenWhenHeld(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	for {
		a := d.ask(request())
		// The card is mapped after the last look that missed it.
		missed := time.Now()
		d.await("the prompt", func() bool {
			looked := time.Now()
			if d.PromptShowing() {
				return true
			}
			missed = looked
			return false
		})
		release, err := d.Hold("alt+a")
		d.must(err)
		if time.Since(missed) > 600*time.Millisecond { // too slow to be early: try again
			d.must(release())
			a.cancel()
			<-a.done
			continue
		}
		d.must(d.AwaitLive(d.ctx))
		d.awaitCountdown()
		d.must(release())
		a.wantStillOpen()
		return
	}
}

// awaitCountdown waits for the card to change, as it does each second.
func (d *desk) awaitCountdown() {
	before := d.screenshot()
	d.await("the countdown", func() bool { return !bytes.Equal(before.Pix, d.screenshot().Pix) })
}

func TestKeysHeldBeforeThePromptNeitherAllowNorStick(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	release, err := d.Hold("alt+a")
	d.must(err)
	a, _ := d.askLive(request())
	d.received()
	d.awaitCountdown()
	d.must(release())
	a.wantStillOpen()
	d.wantUndisturbed()
	d.wantKeyboardBack()
}

func TestAnAnswerHeldDownEndsAndLeaksNothing(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	a, _ := d.askLive(request())
	release, err := d.Hold("alt+a")
	d.must(err)
	a.want(confirm.Allowed, keyboard)
	time.Sleep(200 * time.Millisecond) // several repeats' worth; an absence has no event to wait for
	d.must(release())
	d.wantUndisturbed()
	d.wantKeyboardBack()
}

func TestThePromptWaitsForADragToEnd(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	d.run("xdotool", "mousedown", "1")
	a := d.ask(request())
	d.await("the card to be made", func() bool { return len(d.stack()) > 2 })
	time.Sleep(4 * x11.Tick)
	if d.PromptShowing() {
		t.Error("the prompt interrupted a drag")
	}
	d.run("xdotool", "mouseup", "1")
	d.must(d.Deny(d.ctx))
	a.want(confirm.Denied, keyboard)
}

// setLayout changes the person's keyboard alone; XTEST's stays American.
func (d *desk) setLayout(layout string) {
	id, err := d.command("xinput", "list", "--id-only", keyboard).Output()
	d.must(err)
	d.run("setxkbmap", "-device", strings.TrimSpace(string(id)), layout)
}

func TestAltAWorksInEveryLayout(t *testing.T) {
	for _, layout := range []string{"ru", "ru,us", "fr"} {
		t.Run(layout, func(t *testing.T) {
			t.Parallel()
			d := newDesk(t)
			d.setLayout(layout)
			a := d.ask(request(action.Purchase))
			d.must(d.Allow(d.ctx))
			a.want(confirm.Allowed, keyboard)
		})
	}
}

func TestRemappingUnderAnOpenPromptChangesNothing(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	a, _ := d.askLive(request())
	d.setLayout("fr") // moves A to where Q was
	d.must(d.Press("alt+a"))
	a.wantStillOpen()
}

func TestACoveredCardRisesAndIgnoresAllowMeanwhile(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	a, card := d.askLive(request())
	// The person's own connection presses during the grab, so the prompt
	// cannot rise in between.
	d.must(d.WhileFrozen(func(x *x11.InputConn) error {
		id, err := xproto.NewWindowId(x.X)
		d.must(err)
		xproto.CreateWindow(x.X, 0, id, d.root, int16(card.Min.X), int16(card.Min.Y), 300, 100, 0, xproto.WindowClassInputOutput, 0, 0, nil)
		xproto.MapWindow(x.X, id)
		return d.Press("alt+a")
	}))
	cover := d.mapWindow(d.screen)
	d.await("the card to rise", func() bool { stack := d.stack(); return stack[len(stack)-1] != cover })
	a.wantStillOpen()

	a, _ = d.askLive(request())
	d.mapWindow(d.screen)
	d.must(d.Allow(d.ctx))
	a.want(confirm.Allowed, keyboard)
}

func TestTheDrawnCursorFollowsTheMouseOffTheCard(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	a, _ := d.askLive(request())
	black := color.RGBA{A: 0xff}
	if d.screenshot().RGBAAt(3, 3) == black {
		t.Error("a cursor is drawn before the mouse has moved")
	}
	d.must(d.MoveMouse(image.Pt(1200, 700)))
	d.await("the cursor", func() bool { return d.screenshot().RGBAAt(1200, 700) == black })
	if at := d.pointer(); at != image.Pt(3, 3) {
		t.Errorf("the real pointer went to %v", at)
	}
	a.wantStillOpen()
	// A click with no movement shows where the mouse itself thinks that it is.
	d.must(d.Click())
	if at := d.pointer(); at != image.Pt(3, 3) {
		t.Errorf("the mouse's next use took the pointer to %v", at)
	}
}

func TestAContextMenuStaysOpen(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	editor := d.command("zenity", "--text-info", "--editable", "--title", "editor", "--width", "600", "--height", "400")
	d.must(editor.Start())
	t.Cleanup(func() { _ = editor.Process.Kill(); _ = editor.Wait() })
	d.run("xdotool", "search", "--sync", "--onlyvisible", "--name", "^editor$", "mousemove", "--window", "%1", "100", "100", "click", "3")
	menu := func() xproto.Window {
		for _, window := range d.stack()[1:] {
			if w, err := xproto.GetWindowAttributes(d.x, window).Reply(); err == nil &&
				w.OverrideRedirect && w.MapState == xproto.MapStateViewable && w.Class == xproto.WindowClassInputOutput {
				return window
			}
		}
		return 0
	}
	d.await("the menu", func() bool { return menu() != 0 })
	opened := menu()
	for _, answer := range []func(context.Context) error{d.Deny, d.ClickAllow, d.Allow} {
		a := d.ask(request())
		d.must(answer(d.ctx))
		<-a.done
		d.must(a.err)
		if menu() != opened {
			t.Fatalf("the menu closed after %v", a.answer)
		}
	}
}

func TestADeviceHeldByAnotherProgramIsAnError(t *testing.T) {
	d := newDesk(t)
	other, err := x11.DialInput(d.ctx, d.prompter.Display)
	d.must(err)
	defer other.Close()
	devices, err := other.Devices()
	d.must(err)
	held := devices[slices.IndexFunc(devices, func(d x11.Device) bool { return d.Name == keyboard })]
	d.must(other.Grab(held))
	if _, err := d.prompter.Ask(d.ctx, request()); err == nil || !strings.Contains(err.Error(), `cannot grab "Xvfb keyboard"`) {
		t.Errorf("got %v", err)
	}
	if d.must(d.MoveMouse(image.Pt(9, 9))); d.pointer() != image.Pt(9, 9) {
		t.Error("the mouse was not given back")
	}
	if err := other.Grab(x11.Device{ID: 99}); err == nil {
		t.Error("grabbed a device that does not exist")
	}
}

func TestDevicesMayComeAndGo(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	if names, err := x11.PhysicalDevices(d.prompter.Display); err != nil || !slices.Equal(names, []string{mouse, keyboard}) {
		t.Errorf("Devices gave %q, %v", names, err)
	}
	d.run("xinput", "disable", keyboard)
	a, _ := d.askLive(request())
	d.run("xinput", "enable", keyboard)
	d.await("the keyboard to be grabbed", func() bool {
		listing, _ := d.command("xinput", "list", "--short", keyboard).Output()
		return bytes.Contains(listing, []byte("floating"))
	})
	a.wantStillOpen()

	d.run("xinput", "disable", keyboard)
	d.run("xinput", "disable", mouse)
	if _, err := d.prompter.Ask(d.ctx, request()); err == nil || !strings.Contains(err.Error(), "no physical keyboard or pointer") {
		t.Errorf("with no devices, got %v", err)
	}
}

func TestLosingTheWindowOrTheConnectionIsAnError(t *testing.T) {
	d := newDesk(t)
	for _, remove := range []func(xproto.Window){
		func(card xproto.Window) { xproto.DestroyWindow(d.x, card) },
		func(card xproto.Window) { xproto.KillClient(d.x, uint32(card)) },
	} {
		a := d.ask(request())
		d.await("the prompt", d.PromptShowing)
		stack := d.stack()
		remove(stack[len(stack)-1])
		if <-a.done; a.err == nil || d.ctx.Err() != nil {
			t.Errorf("got %v, %v", a.answer, a.err)
		}
		d.wantKeyboardBack()
	}
}

func BenchmarkAskUntilVisible(b *testing.B) {
	d := newDesk(b)
	for b.Loop() {
		a := d.ask(request())
		d.await("the prompt", d.PromptShowing)
		b.StopTimer()
		a.cancel()
		<-a.done
		b.StartTimer()
	}
}
