package agentdesktop

import (
	"cmp"
	"context"
	"errors"
	"image"
	"slices"
	"time"

	"guard/action"
	"guard/internal/desktop"
	"guard/screenstate"
)

// scene implements gate.Scene.
type scene struct {
	desktop    *Desktop
	action     action.Action
	invocation Invocation
	reader     reader
	found      finding
	// clipboard is what the step would paste or read.
	clipboard clipboardState
}

func (s *scene) Target() action.Target {
	t := s.found.target
	t.ForeignClipboard = s.clipboard.foreign
	return t
}

// SecondClick is false: the program presses elements, and each of its pointer clicks carries its own count.
func (s *scene) SecondClick() bool { return false }

// look finds what the step would hit. It makes a Paste item ask as the chord
// does: that may fill an address bar or a terminal, and neither is followed here.
func (s *scene) look(ctx context.Context) (finding, error) {
	seen, err := s.locate(ctx)
	onlyOpensMenu := s.action.Op == action.RightClick && seen.target.Editable
	if err == nil && s.action.Verb != "paste" && !onlyOpensMenu && s.mayPaste(seen) {
		seen.target.Blind = cmp.Or(seen.target.Blind, "it pastes, and the real program does not show where")
	}
	return seen, err
}

func (s *scene) locate(ctx context.Context) (finding, error) {
	c := s.invocation.Command
	switch {
	case s.invocation.File != "":
		return named("file", s.invocation.File, ""), nil
	case c.Name == "drag":
		return s.lookAtDrag(ctx)
	case s.invocation.Ref != "":
		return s.lookAtRef(ctx)
	case c.Has("xy") || c.Name == "mouse-wheel":
		return s.reader.locatePoint(ctx, s.action.At)
	}
	switch c.Name {
	case "press", "key-down", "key-up":
		return s.reader.locateFocus(ctx, c.Flags["app"], c.Flags["window-id"])
	case "close-app", "focus-window", "resize-window", "move-window", "minimize", "maximize", "restore":
		return s.reader.locateWindow(ctx, cmp.Or(c.Arg(0), c.Flags["app"]), c.Flags["window-id"], c.Flags["title"])
	case "launch":
		// The program itself refuses a path, and takes only a name that the system knows.
		seen := named("application", c.Arg(0), c.Arg(0))
		seen.target.Installed = !slices.ContainsFunc([]string{"arg", "env", "cwd", "cdp"}, c.Has)
		return seen, nil
	case action.ReadClipboard:
		return named("clipboard", "", ""), nil
	case "notification-action":
		return named("push button", c.Arg(1), c.Flags["expected-app"]), nil
	case "dismiss-notification", "dismiss-all-notifications":
		return named("notification", c.Flags["expected-title"], cmp.Or(c.Flags["expected-app"], c.Flags["app"])), nil
	default:
		return finding{}, nil
	}
}

func (s *scene) lookAtRef(ctx context.Context) (finding, error) {
	seen, err := s.reader.locateRef(ctx, s.invocation.Ref, s.invocation.Snapshot)
	switch {
	case err != nil:
		return finding{}, err
	case s.invocation.NeedsFocus && s.action.Op != action.Focus:
		return s.requireFocus(ctx, seen)
	case s.invocation.Command.Name == "select":
		seen.target = optionOf(seen.target, s.action.Text)
	case s.action.Op == action.Click:
		seen.target.Clickable = !seen.target.Editable // the program presses it, whatever it advertises
		if !s.invocation.Command.Has("headed") || s.action.Verb != "" {
			seen.allowForFallbacks()
		}
	}
	return seen, nil
}

// requireFocus checks that a key for the command's application would reach the field.
func (s *scene) requireFocus(ctx context.Context, field finding) (finding, error) {
	flags := s.invocation.Command.Flags
	app, windowID := cmp.Or(flags["app"], field.target.App), cmp.Or(flags["window-id"], field.window.ID)
	reached, err := s.reader.locateFocus(ctx, app, windowID)
	same := reached.window.ID == field.window.ID && reached.control == field.control
	if err == nil && (!field.focused || reached.target.FocusUnsure || !same) {
		err = changed(action.TargetChanged, "the keyboard focus is not in the field that the text is for")
	}
	return field, err
}

func (s *scene) lookAtDrag(ctx context.Context) (finding, error) {
	locate := func(ref string, point image.Point) (finding, error) {
		if ref != "" {
			return s.reader.locateRef(ctx, ref, s.invocation.Snapshot)
		}
		return s.reader.locatePoint(ctx, point)
	}
	seen, err := locate(s.invocation.Ref, s.action.At)
	if err != nil {
		return seen, err
	}
	drop, err := locate(s.invocation.Command.Flags["to"], s.action.To)
	seen.target.Drop = &drop.target
	seen.control += " onto " + drop.window.ID + " " + drop.control
	return seen, err
}

// Send checks the scene again, and runs the step's command. The program cannot
// hold the screen still, so the time that it takes to start is unguarded.
func (s *scene) Send(ctx context.Context, approved *screenstate.State, commit func() error) (action.Delivery, error) {
	var err error
	if approved != nil {
		err = s.awaitApproved(ctx, *approved)
	} else {
		_, err = s.lookAgain(ctx)
	}
	if err == nil && s.action.Op == action.SetValue && s.invocation.Command.Name == "press" {
		err = s.requireClipboard(ctx, s.action.Text)
	}
	if err != nil {
		return action.NotDelivered, err
	}
	return s.runWatchingClipboard(ctx, approved != nil, commit)
}

func (s *scene) run(ctx context.Context, commit func() error) (action.Delivery, error) {
	if err := commit(); err != nil || s.invocation.OnlyAsks {
		return action.NotDelivered, err
	}
	reply, err := s.desktop.program.call(ctx, s.invocation.command(s.action, s.found.target.App))
	if err != nil {
		return action.DeliveryUncertain, err
	}
	s.desktop.lastReply = reply
	if !reply.OK {
		err = &Failure{Reply: reply, Acting: true}
	}
	return reply.delivery(), err
}

// awaitApproved returns at the first moment at which the screen is what the person saw.
func (s *scene) awaitApproved(ctx context.Context, approved screenstate.State) error {
	mayRefocus := s.found.window.Focused
	for giveUp := time.Now().Add(repaintPatience); ; {
		lastTry := time.Now().After(giveUp)
		now, err := s.observe(ctx)
		if err == nil {
			err = screenstate.Compare(approved, now.State)
		}
		_, differs := errors.AsType[*screenstate.Change](err)
		cardStillUp := errors.Is(err, desktop.ErrAimedAtPrompt)
		if !differs && !cardStillUp || lastTry {
			return err
		}
		if mayRefocus && s.returnFocus(ctx) {
			mayRefocus, giveUp = false, time.Now().Add(repaintPatience)
		}
		if err := desktop.Pause(ctx, pollInterval); err != nil {
			return err
		}
	}
}

// returnFocus gives the window back the focus that the prompt took, since an
// inactive window also greys its selection and toolbar. It reports whether it tried.
func (s *scene) returnFocus(ctx context.Context) bool {
	w := s.found.window
	windows, err := s.reader.windows(ctx, w.App)
	// Another window of the same application did not get the focus from the prompt.
	if err != nil || indexOf(windows, w.ID) < 0 || indexOfFocused(windows) >= 0 {
		return false
	}
	// The next comparison shows whether it worked.
	_, _ = s.desktop.program.call(ctx, s.reader.command("focus-window", "window-id", w.ID))
	return true
}
