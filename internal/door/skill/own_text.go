package skill

import (
	"context"
	"strings"
	"unicode"

	"guard/action"
	"guard/internal/desktop"
)

// enter gives a field the keyboard, unless it has it.
func (w *work) enter(ctx context.Context, t target) error {
	switch {
	case !desktop.IsField(t.element):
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
	if !desktop.IsField(t.element) {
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
	var readable bool
	err = w.await(ctx, t, func(e *desktop.Element) bool {
		readable = !strings.Contains(e.Value, desktop.EmbeddedObject)
		// An emptied rich-text editor keeps a line break.
		return !readable || lineEnds.Replace(e.Value) == lineEnds.Replace(text) || text == "" && e.Value == "\n"
	}, "the text was entered, but the field now holds something else")
	w.verified = w.verified && readable
	return err
}

var lineEnds = strings.NewReplacer("\r\n", "\n")

// retype replaces a field's text by keys, where its toolkit offers no other way.
func (w *work) retype(ctx context.Context, t target, text string) error {
	isKey := func(r rune) bool { return unicode.IsControl(r) && (!t.element.Multiline || r != '\n' && r != '\r') }
	if strings.ContainsFunc(text, isKey) {
		return fail("INVALID_ARGS", "this field is filled by typing, where a tab or line break would act as a key")
	}
	selectAll := action.Action{Op: action.Key, Chord: action.Chord{Mods: action.Ctrl, Key: "a"}, Element: t.address().String()}
	replacement := action.Action{Op: action.Key, Chord: action.Chord{Key: "BackSpace"}, Element: t.address().String()}
	if text != "" {
		replacement = action.Action{Op: action.Type, Text: text, Element: t.address().String()}
	}
	if err := w.gate.Check(replacement); err != nil {
		return err
	}
	if err := w.enter(ctx, t); err != nil {
		return err
	}
	return w.do(ctx, selectAll, replacement)
}
