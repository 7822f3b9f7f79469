package atspi

import (
	"context"
	"errors"
	"slices"
)

// These calls name their element, so they cannot land on another, and none of them presses anything.

// operate runs f on the element with a handle.
func (b *Bus) operate(ctx context.Context, handle string, f func(*reader, *node) bool) (bool, error) {
	address, ok := parseHandle(handle)
	if !ok {
		return false, errors.New("the element's handle is malformed")
	}
	r, done := b.read(ctx)
	defer done()
	succeeded := f(r, r.node(address))
	return succeeded, r.err
}

func (r *reader) ask(n *node, method string, args ...any) (succeeded bool) {
	r.call(n.ref, method, &succeeded, args...)
	r.wait()
	return succeeded
}

// CanSetText reports whether SetText would work; it does not in Chromium.
func (b *Bus) CanSetText(ctx context.Context, handle string) (bool, error) {
	return b.operate(ctx, handle, func(r *reader, n *node) bool {
		var interfaces []string
		r.call(n.ref, "Accessible.GetInterfaces", &interfaces)
		r.wait()
		return slices.Contains(interfaces, "org.a11y.atspi.EditableText")
	})
}

// SetText replaces a field's text, and reports whether it then reads back the same.
func (b *Bus) SetText(ctx context.Context, handle, text string) (readBack bool, err error) {
	taken, err := b.operate(ctx, handle, func(r *reader, n *node) bool {
		taken := r.ask(n, "EditableText.SetTextContents", text)
		if r.load(role, n); !n.is("password text") {
			now := text + "?"
			r.askText(n.ref, &now)
			r.wait()
			readBack = now == text
		}
		return taken
	})
	if err == nil && !taken {
		err = errors.New("the field did not take the text")
	}
	return readBack, err
}

// Focus asks for an element to get the keyboard within its window.
func (b *Bus) Focus(ctx context.Context, handle string) (bool, error) {
	return b.operate(ctx, handle, func(r *reader, n *node) bool {
		if r.load(state, n); n.has(stateFocused) && !n.has(stateEditable) {
			return true
		}
		succeeded := r.ask(n, "Component.GrabFocus")
		// GTK selects a one-line field's text as it takes the focus, and typing would replace it.
		if n.editable() && !n.has(stateMultiline) {
			r.ask(n, "Text.SetCaretOffset", r.number(n.ref, "Text", "CharacterCount"))
		}
		return succeeded
	})
}

// Reveal asks for an element to be scrolled wholly into view.
func (b *Bus) Reveal(ctx context.Context, handle string) (bool, error) {
	const anywhere = uint32(6)
	return b.operate(ctx, handle, func(r *reader, n *node) bool { return r.ask(n, "Component.ScrollTo", anywhere) })
}
