package linux

import (
	"context"
	"strings"
	"unicode"

	"guard/action"
	"guard/internal/desktop/atspi"
)

// enter gives a field the keyboard, unless it has it.
func (w *work) enter(ctx context.Context, t target) error {
	switch {
	case !isField(t.element):
		return fail("ACTION_NOT_SUPPORTED", "the element takes no text")
	case t.element.Focused && t.window.Focused:
		return nil
	default:
		return w.do(ctx, action.Action{Op: action.Focus, Element: t.address().String()})
	}
}

func (w *work) typeInto(ctx context.Context, t target) error {
	typing := action.Action{Op: action.Type, Text: w.command.Arg(1), Element: t.address().String()}
	if err := w.gate.Check(typing); err != nil {
		return err
	}
	if err := w.enter(ctx, t); err != nil {
		return err
	}
	err := w.do(ctx, typing)
	w.verified = len(typing.Steps()) == 1 && w.lastVerified()
	return err
}

func (w *work) setValue(ctx context.Context, t target) error {
	text := w.command.Arg(1)
	if !isField(t.element) {
		return fail("ACTION_NOT_SUPPORTED", "the element takes no text")
	}
	direct, err := w.desktop.CanSetValue(ctx, t.address())
	if err != nil {
		return err
	}
	if direct {
		err = w.do(ctx, action.Action{Op: action.SetValue, Verb: w.command.Name, Text: text, Element: t.address().String()})
	} else {
		err = w.retype(ctx, t, text)
	}
	if err != nil || t.element.Secret {
		return err
	}
	text = strings.ReplaceAll(text, "\r\n", "\n")
	return w.await(ctx, t, func(e *atspi.Element) bool { return strings.ReplaceAll(e.Value, "\r\n", "\n") == text },
		"the text was entered, but the field now holds something else")
}

// retype replaces a field's text by keys, where its toolkit offers no other way.
func (w *work) retype(ctx context.Context, t target, text string) error {
	isKey := func(r rune) bool { return unicode.IsControl(r) && (!t.element.Multiline || r != '\n' && r != '\r') }
	if strings.ContainsFunc(text, isKey) {
		return fail("INVALID_ARGS", "this field is filled by typing, where a tab or line break would act as a key")
	}
	replacement := key(0, "BackSpace", t.address())
	if text != "" {
		replacement = action.Action{Op: action.Type, Text: text, Element: t.address().String()}
	}
	if err := w.gate.Check(replacement); err != nil {
		return err
	}
	if err := w.enter(ctx, t); err != nil {
		return err
	}
	return w.do(ctx, key(action.Ctrl, "a", t.address()), replacement)
}
