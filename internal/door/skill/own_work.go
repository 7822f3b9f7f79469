package skill

import (
	"context"
	"errors"
	"slices"

	"guard/action"
	"guard/internal/desktop"
	"guard/internal/desktop/agentdesktop"
)

// errObserved ends a command whose step was judged but, by the policy's mode, not sent.
var errObserved = errors.New("not sent")

// work is one acting command, which may take several trips through the gate.
type work struct {
	*Own
	command  agentdesktop.Command
	outcomes []action.Outcome
	// verified is set when the command's own effect was read back.
	verified bool
}

func (w *work) run(ctx context.Context) error {
	c := w.command
	switch c.Name {
	case "press":
		return w.press(ctx)
	case "clipboard-set", "clipboard-clear":
		if len(c.Args) == 0 && c.Name == "clipboard-set" {
			return unsupported("a clipboard of anything but text")
		}
		err := w.do(ctx, action.Action{Op: action.Command, Verb: c.Name, Text: w.command.Arg(0)})
		w.verified = w.lastVerified()
		return err
	}
	verb, known := map[string]func(context.Context, target) error{
		"click": w.pointer(action.Click), "double-click": w.pointer(action.DoubleClick),
		"right-click": w.pointer(action.RightClick), "hover": w.pointer(action.Move), "scroll": w.scroll,
		"check": w.setToggle, "uncheck": w.setToggle, "toggle": w.setToggle, "expand": w.setOpen, "collapse": w.setOpen,
		"focus": w.focus, "scroll-to": w.focus, "select": w.choose, "type": w.typeInto, "set-value": w.setValue, "clear": w.setValue,
	}[c.Name]
	if !known {
		return unsupported("the command " + c.Name)
	}
	t, err := w.resolve(ctx, c)
	if err != nil {
		return err
	}
	if t.element.Disabled && !slices.Contains([]string{"hover", "scroll-to"}, c.Name) {
		return fail("ACTION_FAILED", "the element is disabled")
	}
	return verb(ctx, t)
}

func (w *work) do(ctx context.Context, actions ...action.Action) error {
	outcomes, err := w.gate.Do(ctx, actions...)
	w.outcomes = append(w.outcomes, outcomes...)
	if err == nil && slices.ContainsFunc(outcomes, func(o action.Outcome) bool { return o.Status == action.DryRun }) {
		return errObserved
	}
	return err
}

func (w *work) lastVerified() bool {
	return len(w.outcomes) > 0 && w.outcomes[len(w.outcomes)-1].Delivery == action.DeliveredVerified
}

// substance leaves out the steps that only made way for the command, unless one of them stopped it.
func (w *work) substance() []action.Outcome {
	return slices.DeleteFunc(slices.Clone(w.outcomes), func(o action.Outcome) bool {
		return o.Status == action.Executed && (o.Operation == raise || o.Operation == action.Focus && w.command.Name != "focus")
	})
}

func (w *work) delivered() bool {
	return slices.ContainsFunc(w.substance(), func(o action.Outcome) bool { return o.Delivery != action.NotDelivered })
}

func (w *work) reply(err error) agentdesktop.Reply {
	outcomes := w.substance()
	if len(outcomes) == 0 && err == nil {
		return agentdesktop.SuccessReply(w.command.Name, map[string]any{"disposition": map[string]string{"delivery": string(action.NotDelivered), "retry": "safe"}})
	}
	for i, o := range outcomes {
		if o.Status == action.Executed {
			if outcomes[i].Delivery = action.DeliveredUnverified; w.verified {
				outcomes[i].Delivery = action.DeliveredVerified
			}
		}
	}
	if f, own := errors.AsType[*failure](err); own {
		outcomes = append(outcomes, action.Outcome{Status: action.Failed, Operation: action.Op(w.command.Name), Delivery: action.NotDelivered, Message: f.message})
	} else if errors.Is(err, errObserved) {
		err = nil
	}
	return FromOutcomes(w.command.Name, outcomes, err)
}

const raise = "focus-window"

// expose brings the window forward if the action would not reach it.
func (w *work) expose(ctx context.Context, window desktop.AppWindow, a action.Action) error {
	if exposed, err := w.desktop.Exposed(window.Window, a); err != nil || exposed {
		return err
	}
	return w.do(ctx, action.Action{Op: action.Focus, Verb: raise, Element: desktop.Address{Window: window.ID}.String()})
}

// pressIn sends a chord to whatever has the focus in a window.
func (w *work) pressIn(ctx context.Context, window desktop.AppWindow, chord action.Chord) error {
	a := action.Action{Op: action.Key, Chord: chord, Element: desktop.Address{Window: window.ID}.String()}
	if err := w.expose(ctx, window, a); err != nil {
		return err
	}
	return w.do(ctx, a)
}
