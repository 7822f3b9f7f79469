package atspi

import (
	"context"

	"guard/internal/desktop"
)

// textField is an editable control, watched while text is typed into it.
type textField struct {
	bus     *Bus
	address ref
	secret  bool
}

// State reads the field as it is now.
func (f *textField) State(ctx context.Context) (desktop.FieldState, error) {
	r, done := f.bus.read(ctx)
	defer done()
	var length, caret, selections, selectionStart int32
	var previous string
	r.get(f.address, "Text", "CharacterCount", &length)
	r.get(f.address, "Text", "CaretOffset", &caret)
	r.call(f.address, "Text.GetNSelections", &selections)
	// The state is read last: a handler that moves the focus runs after the text changes.
	n := r.node(f.address)
	r.load(state, n)
	if selections > 0 {
		r.call(f.address, "Text.GetSelection", &selectionStart, int32(0))
		r.wait()
		caret = selectionStart
	}
	if caret > 0 && !f.secret {
		r.call(f.address, "Text.GetText", &previous, caret-1, caret)
		r.wait()
	}
	return desktop.FieldState{Focused: n.has(stateFocused), Length: int(length), Caret: int(caret), Previous: previous}, r.err
}

// Secret is true of a password box, whose text cannot be read.
func (f *textField) Secret() bool { return f.secret }

// Around reads the text within some characters of the caret.
func (f *textField) Around(ctx context.Context, now desktop.FieldState, reach int) (text string, err error) {
	r, done := f.bus.read(ctx)
	defer done()
	r.call(f.address, "Text.GetText", &text, int32(max(0, now.Caret-reach)), int32(min(now.Length, now.Caret+reach)))
	r.wait()
	return text, r.err
}
