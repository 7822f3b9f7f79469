package skill

import (
	"cmp"
	"context"
	"errors"
	"image"
	"strconv"
	"time"

	"guard/action"
	"guard/internal/desktop"
)

const (
	effectPatience = 1500 * time.Millisecond
	effectPoll     = 30 * time.Millisecond
)

func (w *work) aim(ctx context.Context, t target, a action.Action) error {
	box := t.element.Bounds
	if box.Empty() {
		return fail("ACTION_FAILED", "the element is out of view; scroll to it first")
	}
	a.At, a.Element = box.Min.Add(box.Max).Div(2), t.address().String()
	err := w.expose(ctx, t.window, a)
	if err == nil {
		a.At, err = w.desktop.Aim(ctx, a.Op, t.address(), box)
	}
	if err != nil {
		return err
	}
	return w.do(ctx, a)
}

func (w *work) click(ctx context.Context, t target) error {
	return w.aim(ctx, t, action.Action{Op: action.Click, Verb: w.command.Name})
}

func (w *work) pointer(op action.Op) func(context.Context, target) error {
	return func(ctx context.Context, t target) error { return w.aim(ctx, t, action.Action{Op: op}) }
}

func (w *work) scroll(ctx context.Context, t target) error {
	directions := map[string]image.Point{"up": {Y: -1}, "down": {Y: 1}, "left": {X: -1}, "right": {X: 1}}
	direction, known := directions[cmp.Or(w.command.Flags["direction"], "down")]
	amount, err := strconv.Atoi(cmp.Or(w.command.Flags["amount"], "3"))
	if !known || err != nil || amount < 1 {
		return fail("INVALID_ARGS", "--direction is up, down, left or right, and --amount a number above 0")
	}
	return w.aim(ctx, t, action.Action{Op: action.Scroll, Notches: direction.Mul(amount)})
}

// await reads the element back until it is as wanted.
func (w *work) await(ctx context.Context, t target, wanted func(*desktop.Element) bool, complaint string) error {
	for giveUp := time.Now().Add(effectPatience); time.Now().Before(giveUp); time.Sleep(effectPoll) {
		now, err := w.revive(ctx, t.entry)
		// A menu's item goes with its menu, and then nothing can be said either way.
		if _, gone := errors.AsType[*failure](err); gone {
			return nil
		}
		if w.verified = err == nil && wanted(now.element); err != nil || w.verified {
			return err
		}
	}
	return fail("ACTION_FAILED", "%s", complaint)
}

func (w *work) setToggle(ctx context.Context, t target) error {
	if !desktop.Toggles(t.element) {
		return fail("ACTION_NOT_SUPPORTED", "the element has no on and off")
	}
	wanted := w.command.Name == "check" || w.command.Name == "toggle" && !desktop.IsOn(t.element)
	if desktop.IsOn(t.element) == wanted {
		return nil
	}
	if err := w.click(ctx, t); err != nil {
		return err
	}
	return w.await(ctx, t, func(e *desktop.Element) bool { return desktop.IsOn(e) == wanted }, "the element was clicked, but its state did not change")
}

func (w *work) setOpen(ctx context.Context, t target) error {
	e, wanted := t.element, w.command.Name == "expand"
	switch {
	case !e.Expandable && !desktop.OpensMenu(e):
		return fail("ACTION_NOT_SUPPORTED", "the element does not expand")
	case desktop.IsOpen(e) == wanted:
		return nil
	}
	var err error
	switch isRow := e.Role == "table cell" || e.Role == "tree item"; {
	case isRow:
		err = w.openRow(ctx, t, wanted)
	case !wanted && (desktop.OpensMenu(e) || e.Role == "combo box"):
		err = w.pressIn(ctx, t.window, action.Chord{Key: "Escape"})
	default:
		err = w.click(ctx, t)
	}
	if err != nil {
		return err
	}
	return w.await(ctx, t, func(e *desktop.Element) bool { return desktop.IsOpen(e) == wanted }, "the element did not "+w.command.Name)
}

// openRow uses the arrow keys, since a click on a tree's row only selects it.
func (w *work) openRow(ctx context.Context, t target, open bool) error {
	if err := w.click(ctx, t); err != nil {
		return err
	}
	arrow := action.Chord{Key: "Left"}
	if open {
		arrow.Key = "Right"
	}
	if t.element.Role == "table cell" {
		arrow.Mods = action.Shift // GTK's trees
	}
	return w.pressIn(ctx, t.window, arrow)
}

func (w *work) focus(ctx context.Context, t target) error {
	err := w.do(ctx, action.Action{Op: action.Focus, Verb: w.command.Name, Element: t.address().String()})
	w.verified = w.lastVerified()
	return err
}

func (w *work) press(ctx context.Context) error {
	chord, err := action.ParseChord(w.command.Arg(0))
	if err != nil {
		return err
	}
	// The scripts are written for macOS, whose Command does what Control does here.
	if chord.Mods&action.Cmd != 0 {
		chord.Mods = chord.Mods&^action.Cmd | action.Ctrl
	}
	main, sheet, err := w.scope(w.command)
	if err != nil {
		return err
	}
	return w.pressIn(ctx, *cmp.Or(sheet, &main), chord)
}
