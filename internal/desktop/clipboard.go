package desktop

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"strings"
	"time"

	"guard/action"
	"guard/gate"
	"guard/screenstate"
)

// X11 keeps no clipboard: some program has to stay and serve it, and xclip does.

const clipboardDeadline = 5 * time.Second

// Clipboard reads the clipboard's text; ok is false if it holds none.
func Clipboard(ctx context.Context) (text string, ok bool, err error) {
	ctx, cancel := context.WithTimeout(ctx, clipboardDeadline)
	defer cancel()
	out, err := exec.CommandContext(ctx, "xclip", "-selection", "clipboard", "-out").Output()
	if _, declined := errors.AsType[*exec.ExitError](err); declined && ctx.Err() == nil {
		return "", false, nil
	}
	if err != nil {
		return "", false, fmt.Errorf("cannot read the clipboard with xclip: %w", err)
	}
	return string(out), true, nil
}

// clipboardScene implements gate.Scene for replacing the clipboard's text.
type clipboardScene struct{ text string }

func lookAtClipboard(a action.Action) (gate.Scene, error) {
	if a.Verb != "clipboard-set" && a.Verb != "clipboard-clear" {
		return nil, fmt.Errorf("%w: X11 has no command %.40q", action.ErrInvalid, a.Verb)
	}
	return clipboardScene{a.Text}, nil
}

func (clipboardScene) Target() action.Target {
	return action.Target{Control: action.Control{Role: "clipboard"}}
}

func (clipboardScene) SecondClick() bool { return false }

// Capture binds nothing, since the effect does not depend on the screen.
func (clipboardScene) Capture(context.Context) (screenstate.State, error) {
	return screenstate.State{}, nil
}

func (s clipboardScene) Send(ctx context.Context, _ *screenstate.State, commit func() error) (action.Delivery, error) {
	// Its output streams stay closed, or the caller would wait for the process that it leaves behind.
	server := exec.Command("xclip", "-selection", "clipboard", "-in")
	server.Stdin = strings.NewReader(s.text)
	if err := errors.Join(server.Err, commit()); err != nil {
		return action.NotDelivered, err
	}
	if err := server.Run(); err != nil {
		return action.DeliveryUncertain, fmt.Errorf("cannot set the clipboard with xclip: %w", err)
	}
	for giveUp := time.Now().Add(time.Second); time.Now().Before(giveUp) && pause(ctx, pollInterval) == nil; {
		if text, _, err := Clipboard(ctx); err == nil && text == s.text {
			return action.DeliveredVerified, nil
		}
	}
	return action.DeliveredUnverified, nil
}
