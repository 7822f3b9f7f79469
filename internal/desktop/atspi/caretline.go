package atspi

import (
	"context"
	"strings"
)

// CaretLine gives the line of a text that holds its caret, with the rows that it was wrapped into.
func (b *Bus) CaretLine(ctx context.Context, handle string) (string, error) {
	const reach = 8192 // characters
	address, ok := parseHandle(handle)
	if !ok {
		return "", nil
	}
	r, done := b.read(ctx)
	defer done()
	caret, length := r.number(address, "Text", "CaretOffset"), r.number(address, "Text", "CharacterCount")
	if caret < 0 || caret > length {
		return "", r.err
	}
	var before, after string
	r.call(address, "Text.GetText", &before, max(0, caret-reach), caret)
	r.call(address, "Text.GetText", &after, caret, min(length, caret+reach))
	r.wait()
	after, _, _ = strings.Cut(after, "\n")
	return strings.TrimRight(before[strings.LastIndex(before, "\n")+1:]+after, " "), r.err
}
