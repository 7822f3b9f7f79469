package atspi

import (
	"context"
	"errors"

	"guard/internal/desktop"
)

// Entry reads the field that has a handle.
func (b *Bus) Entry(ctx context.Context, handle string) (desktop.Entry, error) {
	field, ok := parseHandle(handle)
	if !ok {
		return desktop.Entry{}, errors.New("the field is not known")
	}
	r, done := b.read(ctx)
	defer done()
	var text string
	length, selections := int32(-1), int32(0)
	r.askText(field, &text)
	r.get(field, "Text", "CharacterCount", &length)
	r.call(field, "Text.GetNSelections", &selections)
	n := r.node(field)
	r.load(state, n)
	if r.wait(); r.err != nil || length < 0 {
		return desktop.Entry{}, errors.Join(r.err, errors.New("the field cannot be read"))
	}
	var start, end int32
	if selections > 0 {
		r.call(field, "Text.GetSelection", []any{&start, &end}, int32(0))
		r.wait()
	}
	inUse := n.has(stateFocused) || n.has(stateExpanded)
	return desktop.Entry{Text: text, Unselected: int(length - max(end-start, start-end)), InUse: inUse}, r.err
}

// Addresses lists those of the pages that a browser's window shows.
func (b *Bus) Addresses(ctx context.Context, q desktop.Query) (all []string) {
	_ = b.readWindow(ctx, q, func(r *reader, window surface) {
		if r.toolkit != browser {
			return
		}
		for _, page := range r.pages(window) {
			all = append(all, r.addressOf(page)...)
		}
	})
	return all
}
